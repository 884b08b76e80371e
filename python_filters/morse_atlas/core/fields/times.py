"""The Time and Date of members."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.members import MemberTable

# For dates that come without units of their own.
DAYS = "days since 1970-01-01"
START = "ForecastStart"  # This column is kept only where it tells forecasts apart.

# A day, with or without marks and a time of day, or else a month.
_YEAR = r"(?<!\d)(1[89]\d\d|2[01]\d\d|\d{4}(?=-\d\d-))"
_CLOCK = r"(?:[T_ -]?(\d\d)(?:[-:_h]?(\d\d)(?:[-:_m]?(\d\d))?)?)?"
DATE = re.compile(rf"{_YEAR}(?:([-_.]?)(\d\d)\2(\d\d){_CLOCK}|[-_]?(\d\d))(?!\d)")
_ZONE = re.compile(r"(:[\d.]+) *([-+])(\d\d?):?(\d\d)? *$")  # cftime ignores one that is short.


def days_of(dates: Any) -> np.ndarray:
    """Convert anything that NumPy takes for dates into `DAYS`."""
    return (np.asarray(dates, "datetime64[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def days_in(texts: Sequence[str], whole: bool = False) -> list[float]:
    """Return the first date in each text, in `DAYS`; none unless all have one.

    whole: each text must start with it, and it must name a day.
    """
    dates = []
    for text in texts:
        if not (match := DATE.search(text)) or (whole and (match.start() or not match[4])):
            return []
        year, _, month, day, *clock, only_month = match.groups()
        time = ":".join(part or "00" for part in clock)
        dates.append(f"{year}-{month or only_month}-{day or '01'}T{time}")
    try:
        return list(days_of(dates).tolist())
    except ValueError:
        return []


def synchronise(stacks: Sequence[Stack]) -> None:
    """Give the stacks whose times are dates a Date column, and Time on the first one's clock."""
    on_clock: dict[tuple[str, str], list[Stack]] = {}
    for stack in stacks:
        if stack.clock and " since " in stack.clock[0]:
            on_clock.setdefault(stack.clock, []).append(stack)
    if not on_clock:
        return
    import cftime

    common, found = None, []
    for clock, group in on_clock.items():
        times = np.concatenate([stack.columns["Time"] for stack in group])
        units, calendar, factor = _for_cftime(*clock)
        known = np.isfinite(times)
        try:
            dates = cftime.num2date(times[known] * factor, units, calendar)
            own = dates[0].calendar.replace("proleptic_gregorian", "standard")
        except (ValueError, OverflowError, IndexError):
            continue  # Units that no calendar knows leave plain numbers.
        if (common := common or clock) != clock:
            units, calendar, factor = _for_cftime(*common)
            times = np.full(len(times), np.nan)
            times[known] = cftime.date2num(_in_calendar(dates, calendar), units, calendar) / factor
        texts = np.full(len(times), "", "U26")
        texts[known] = [_to_the_second(date).isoformat(" ", "seconds") for date in dates]
        found.append((group, times, texts, (common[0], own)))
    ends = {text[-9:] for _, _, texts, _ in found for text in texts.tolist() if text}
    cut = 9 if ends == {" 00:00:00"} else 3 if all(end[-2:] == "00" for end in ends) else 0
    for group, times, texts, clock in found:
        texts, start = np.array([text[: -cut or None] for text in texts.tolist()]), 0
        for stack in group:
            rows = slice(start, start := start + stack.shape[0])
            stack.columns |= {"Time": times[rows], "Date": texts[rows]}
            stack.clock = clock


def date_texts(times: np.ndarray, units: str, calendar: str) -> np.ndarray:
    """Return CF times as text, which is equal for equal dates in any units."""
    import cftime

    units, calendar, factor = _for_cftime(units, calendar)
    with suppress(ValueError, OverflowError):
        times = cftime.num2date(times * factor, units, calendar)
    return np.asarray(times).astype(str)


def _in_calendar(dates: np.ndarray, calendar: str) -> np.ndarray:
    """Return the same dates. Those that it lacks, such as 30 February, fall between two."""
    import cftime

    if dates[0].calendar == cftime.datetime(1, 1, 1, calendar=calendar).calendar:
        return dates
    months = np.array([12 * date.year + date.month - 1 for date in dates])
    days = np.array([d.day - 1 + (d.hour + d.minute / 60 + d.second / 3600) / 24 for d in dates])
    firsts = np.unique([months, months + 1])
    starts = [cftime.datetime(m // 12, m % 12 + 1, 1, calendar=calendar) for m in firsts.tolist()]
    numbers, at = cftime.date2num(starts, DAYS, calendar), np.searchsorted(firsts, months)
    exist = days < numbers[at + 1] - numbers[at]
    knots, order = np.unique(np.append(32 * firsts, (32 * months + days)[exist]), return_index=True)
    values = np.append(numbers, (numbers[at] + days)[exist])[order]
    return np.asarray(cftime.num2date(np.interp(32 * months + days, knots, values), DAYS, calendar))


def _to_the_second(date: Any) -> Any:
    """Days as floats miss a whole second by microseconds, on either side."""
    return date + timedelta(seconds=0.5) if date.microsecond else date


def _for_cftime(units: str, calendar: str) -> tuple[str, str, float]:
    """Return units and a calendar that cftime takes, and the factor to those units."""
    units = _ZONE.sub(lambda zone: f"{zone[1]} {zone[2]}{zone[3]:0>2}:{zone[4] or '00'}", units)
    unit, _, start = units.partition(" since ")
    unit = unit.strip().lower().rstrip("s")
    if unit in ("month", "year"):  # Only in this calendar do they have a length.
        return f"months since {start}", "360_day", 12 if unit == "year" else 1
    calendar = calendar.lower().replace("360_day", "360").replace("360", "360_day") or "standard"
    if unit == "nanosecond":
        return f"microseconds since {start}", calendar, 1e-3
    return units, calendar, 1


def slices_as_time(collection: Collection, settings: FieldSettings) -> Collection:
    """Add the Time column that the settings ask for, if any."""
    columns = collection.columns
    if not settings.slices_are_time or "Time" in columns:
        return collection
    parts = [*columns.named("level", "channel"), *columns.keys() & {"Block"}, "MemberId"]
    along = "Slice" if "Slice" in columns else parts[0]
    times = columns[along if columns[along].dtype.kind in "iuf" else "MemberId"]
    # As a level, it would give each step a series of its own.
    return collection.with_columns(MemberTable({"Time": times}, {along: "identity"}))
