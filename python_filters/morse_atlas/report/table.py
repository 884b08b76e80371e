"""The member table as the page takes it: each column with its colours, and the time steps."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from morse_atlas.core.members import MemberTable
from morse_atlas.core.names import EXACT_WHOLE, number_text
from morse_atlas.core.records import to_json
from morse_atlas.core.tables import Columns, rows_with
from morse_atlas.core.time.series import places_of
from morse_atlas.core.units import with_unit
from morse_atlas.figures.colours import colouring, date_ticks, varies
from morse_atlas.figures.looks import times_of

_MEASURE_DIGITS = 5
_NUMBER_TICKS = 4


def css_colour(colour: Iterable[float]) -> str:
    return "#" + bytes(round(255 * part) for part in colour).hex()


def as_script(data: Any) -> str:
    """Return JSON that cannot end the element that holds it."""
    return to_json(data).replace("<", "\\u003c")


def packed(numbers: np.ndarray, kind: str) -> str:
    """Return numbers as bytes of this type in Base64, which is shorter and quicker than JSON."""
    return base64.b64encode(numbers.astype(f"<{kind}").tobytes()).decode()


def columns_of(table: MemberTable, units: Mapping[str, str]) -> list[dict[str, Any]]:
    names = [name for name, column in table.items() if column.ndim == 1]
    return [_column(table, name, units.get(name, "")) for name in names]


def _column(table: MemberTable, name: str, unit: str) -> dict[str, Any]:
    """Return a column with its colours. A category's value is its place among the `names`."""
    column, scale = table[name], colouring(table, name, unit)
    entry: dict[str, Any] = {"name": name, "label": with_unit(name, unit), "title": scale.title}
    entry |= {"varies": varies(column), "colours": [*map(css_colour, scale.colours)]}
    if name == "Date" and date_ticks(table):
        entry["colouredAs"] = "Time"
    if scale.kind == "categorical":
        names, codes = np.unique(column, return_inverse=True)
        entry["colours"] = [*dict.fromkeys(entry["colours"])]
        return entry | {"names": names.astype(str).tolist(), "values": codes.tolist()}
    if column.dtype.kind in "iu" and max(-int(column.min()), int(column.max())) > EXACT_WHOLE:
        return entry | _long_integers(column)
    low, high = scale.values.tolist()
    ticks = [((value - low) / (high - low), text) for value, text in scale.ticks.items()]
    return entry | {
        "values": numbers_of(column, table.roles[name] == "measure"),
        "ends": [low, high],
        "ticks": ticks or _number_ticks(low, high, column.dtype.kind != "f"),
    }


def _long_integers(column: np.ndarray) -> dict[str, Any]:
    """JavaScript would round these, so it gets their texts, and their distances from the least."""
    low, high = int(column.min()), int(column.max())
    return {
        "texts": column.astype(str).tolist(),
        "values": [value - low for value in column.tolist()],
        "ends": [0, max(high - low, 1)],
        "ticks": [(0, str(low)), (1, str(high))],
    }


def numbers_of(column: np.ndarray, is_measure: bool = True) -> list[Any]:
    """Round measures, but keep all digits of the user's own numbers. JSON has no NaN."""
    if column.dtype.kind != "f":
        return list((column + 0).tolist())
    texts = [number_text(v, _MEASURE_DIGITS) for v in column.tolist()] if is_measure else column
    values = np.array(texts).astype(str).astype(float)
    return list(np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist())


def _number_ticks(low: float, high: float, are_whole: bool) -> list[tuple[float, str]]:
    """Return at least two round values, each with its share of the scale."""
    from matplotlib.ticker import MaxNLocator

    values = MaxNLocator(_NUMBER_TICKS, integer=are_whole).tick_values(low, high)
    shares = (values - low) / (high - low)
    return [
        (share, number_text(value, 10))
        for share, value in zip(shares.tolist(), values, strict=True)
        if -1e-9 <= share <= 1 + 1e-9
    ]


def moments_of(table: Columns) -> list[str]:
    """Return each row's date, or else its time."""
    dates = table["Date"].tolist() if "Date" in table else [""] * len(table["Time"])
    times = table["Time"].tolist()
    return [str(d) or f"Time {number_text(t, 10)}" for d, t in zip(dates, times, strict=True)]


def steps_of(table: MemberTable) -> dict[str, Any] | None:
    """Return for the slider each step's name, and each member's step (or -1) and series."""
    if not len(times := times_of(table)):
        return None
    series = places_of(table, table["Time"])
    return {
        "names": moments_of(table.take(rows_with(table["Time"], times))),
        "of": rows_with(times, table["Time"]).tolist(),
        "series": series.tolist(),
        "hasSeveral": bool(series.any()),
    }
