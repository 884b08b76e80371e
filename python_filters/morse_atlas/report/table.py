"""The member table as the page takes it: each column with its colours, and the time steps."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import is_text, rows_with
from morse_atlas.core.time.series import places_of
from morse_atlas.figures.colours import colouring, date_ticks, varies
from morse_atlas.figures.looks import times_of

_MEASURE_DIGITS = 5
_NUMBER_TICKS = 4


def css_colour(colour: Iterable[float]) -> str:
    return "#" + bytes(round(255 * part) for part in colour).hex()


def columns_of(table: MemberTable) -> list[dict[str, Any]]:
    return [_column(table, name) for name, column in table.items() if column.ndim == 1]


def _column(table: MemberTable, name: str) -> dict[str, Any]:
    """Categories are numbers in `values`, which stand for the texts in `names`."""
    column, scale = table[name], colouring(table, name)
    entry: dict[str, Any] = {"name": name, "title": scale.title, "varies": varies(column)}
    entry["colours"] = [*map(css_colour, dict.fromkeys(scale.colours))]
    if name == "Date" and date_ticks(table):
        entry["colouredAs"] = "Time"
    if scale.kind == "categorical":
        names, codes = np.unique(column, return_inverse=True)
        return entry | {"names": names.astype(str).tolist(), "values": codes.tolist()}
    low, high = scale.values.tolist()
    ticks = [(value - low) / (high - low) for value in scale.ticks], scale.ticks.values()
    return entry | {
        "values": _numbers(column, table.roles[name] == "measure"),
        "colours": [*map(css_colour, scale.colours)],
        "ends": [low, high],
        "ticks": [*zip(*ticks, strict=True)] or _number_ticks(low, high, column.dtype.kind != "f"),
    }


def _numbers(column: np.ndarray, is_measure: bool) -> list[Any]:
    """The user's own numbers keep all their digits. JSON has no NaN."""
    if column.dtype.kind != "f":
        return (column + 0).tolist()
    texts = [f"{v:.{_MEASURE_DIGITS}g}" for v in column.tolist()] if is_measure else column
    values = np.array(texts).astype(str).astype(float)
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()


def _number_ticks(low: float, high: float, are_whole: bool) -> list[tuple[float, str]]:
    """Round values, each at its share of the scale."""
    from matplotlib.ticker import MaxNLocator

    values = MaxNLocator(_NUMBER_TICKS, integer=are_whole).tick_values(low, high)
    shares = (values - low) / (high - low)
    return [
        (share, f"{value + 0.0:.10g}")
        for share, value in zip(shares.tolist(), values, strict=True)
        if -1e-9 <= share <= 1 + 1e-9
    ]


def steps_of(table: MemberTable) -> dict[str, Any] | None:
    """For the slider: each step's name, and each member's step (or -1) and series."""
    if not len(times := times_of(table)):
        return None
    names = [f"Time {time:.10g}" for time in times]
    if "Date" in table and is_text(table["Date"]):
        dates = table["Date"][rows_with(table["Time"], times)]
        names = [str(date) or name for date, name in zip(dates, names, strict=True)]
    return {
        "names": names,
        "of": rows_with(times, table["Time"]).tolist(),
        "series": places_of(table, table["Time"]).tolist(),
    }
