"""The Time and Date of members."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.members import PLACE, MemberTable

# For dates that come without units of their own.
DAYS = "days since 1970-01-01"

_NOT_SLICES = ("Source", "Run", "Crop", "CropX", "CropY")


def days_of(dates: Any) -> np.ndarray:
    """Anything that NumPy takes for dates, in `DAYS`."""
    return (np.asarray(dates, "datetime64[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def synchronise(stacks: Sequence[Stack]) -> None:
    """Give the stacks whose times are dates a Date column, and Time in the first one's units."""
    dated = [stack for stack in stacks if stack.clock and " since " in stack.clock[0]]
    if not dated:
        return
    import cftime

    on_clock: dict[Any, list[Stack]] = {}
    for stack in dated:
        on_clock.setdefault(stack.clock, []).append(stack)
    common, found = "", []
    for clock, group in on_clock.items():
        times = np.concatenate([stack.columns["Time"] for stack in group])
        units, calendar, factor = _for_cftime(*clock)
        known = np.isfinite(times)
        try:
            dates = cftime.num2date(times[known] * factor, units, calendar)
        except (ValueError, OverflowError):
            continue  # Units that no calendar knows leave plain numbers.
        if (common := common or clock[0]) != clock[0]:
            units, calendar, factor = _for_cftime(common, calendar)
            times = np.full(len(times), np.nan)
            times[known] = cftime.date2num(dates, units, calendar) / factor
        texts = np.full(len(times), "", "U26")
        texts[known] = [_to_the_second(date).isoformat(" ", "seconds") for date in dates]
        found.append((group, times, texts))
    ends = {text[-9:] for *_, texts in found for text in texts.tolist() if text}
    cut = 9 if ends == {" 00:00:00"} else 3 if all(end[-2:] == "00" for end in ends) else 0
    for group, times, texts in found:
        texts = np.array([text[: -cut or None] for text in texts.tolist()])
        start = 0
        for stack in group:
            rows = slice(start, start := start + stack.shape[0])
            stack.columns |= {"Time": times[rows], "Date": texts[rows]}
            stack.clock = common, stack.clock[1]  # type: ignore[index]


def _to_the_second(date: Any) -> Any:
    """Days as floats miss a whole second by microseconds, on either side."""
    return date + timedelta(seconds=0.5) if date.microsecond else date


def _for_cftime(units: str, calendar: str) -> tuple[str, str, float]:
    """Units and a calendar that cftime takes, and how many of those units make one of these."""
    unit, _, start = units.partition(" since ")
    unit = unit.strip().lower().rstrip("s")
    if unit in ("month", "year"):  # Only in this calendar do they have a length.
        return f"months since {start}", "360_day", 12 if unit == "year" else 1
    calendar = calendar.lower().replace("360_day", "360").replace("360", "360_day") or "standard"
    if unit == "nanosecond":
        return f"microseconds since {start}", calendar, 1e-3
    return units, calendar, 1


def slices_as_time(collection: Collection, settings: FieldSettings) -> Collection:
    """With the Time column that the settings ask for, if any."""
    columns = collection.columns
    if not settings.slices_are_time or "Time" in columns:
        return collection
    places = [name for name in columns.named(*PLACE) if name not in _NOT_SLICES]
    along = "Slice" if "Slice" in columns else places[0] if places else "MemberId"
    times = columns[along if columns[along].dtype.kind in "iuf" else "MemberId"]
    # As a place, it would give each step a track of its own.
    return collection.with_columns(MemberTable({"Time": times}, {along: "identity"}))
