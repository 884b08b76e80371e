"""Which column colours a map, and how. Plots and ParaView's views both follow this."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.tables import Columns, column_named, is_text
from morse_atlas.core.units import with_unit

Colour = tuple[float, ...]

# Okabe and Ito's colours, which stay apart for colour-blind readers, then Paul Tol's muted ones.
_PALETTE = "0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99 661100 555555"
CATEGORIES = [tuple(part / 255 for part in bytes.fromhex(code)) for code in _PALETTE.split()]
NO_VALUE = (0.7, 0.7, 0.7)

MAX_CATEGORIES = 64
_MAX_NUMBERED_LABELS = 24  # More whole numbers than this are taken for a quantity.
_POSITION = re.compile(r"MemberId|Field|Base|Slice|Crop[XY]")  # Numbers whose order counts.
_TURNS = re.compile(r"Angle\d*|Phase")  # Measures that go round from 0 to 1.
_DATE_TICKS = 4


@dataclass(frozen=True)
class Colouring:
    """The colours of one column.

    values: the categories, or the two ends of the scale. colours: theirs, or even steps.
    ticks: texts to show at some values of a scale in the place of numbers, such as dates.
    unit: that of the column's numbers, if it is known.
    """

    column: str
    kind: Literal["categorical", "cyclic", "sequential"]
    values: np.ndarray
    colours: list[Colour]
    ticks: dict[float, str] = field(default_factory=dict)
    unit: str = ""

    @property
    def title(self) -> str:
        if self.ticks and self.kind == "cyclic":
            return f"{self.column}, with the dates of the first cycle"
        return "Date" if self.ticks else with_unit(self.column, self.unit)


def category_colours(count: int) -> list[Colour]:
    """Past the palette, each is the colour that looks least like all before it (Glasbey's way)."""
    colours, grid = CATEGORIES[:count], np.indices((12, 12, 12)).reshape(3, -1).T / 11
    looks = _oklab(grid)
    room = np.linalg.norm(
        looks[:, np.newaxis] - _oklab(np.array([*CATEGORIES, NO_VALUE])), axis=2
    ).min(axis=1)
    room[(looks[:, 0] < 0.3) | (looks[:, 0] > 0.87)] = 0  # These look like text, or like the paper.
    while len(colours) < min(count, MAX_CATEGORIES * 4):
        colours.append(tuple(grid[best := room.argmax()].tolist()))
        room = np.minimum(room, np.linalg.norm(looks - looks[best], axis=1))
    return [colours[k % len(colours)] for k in range(count)]


def _oklab(colours: np.ndarray) -> np.ndarray:
    """Return Ottosson's coordinates, in which equal distances look about equally large."""
    cones = [(0.412, 0.536, 0.051), (0.212, 0.681, 0.107), (0.088, 0.282, 0.630)]
    opposed = [(0.210, 0.794, -0.004), (1.978, -2.429, 0.451), (0.026, 0.783, -0.809)]
    return np.cbrt(colours**2.2 @ np.transpose(cones)) @ np.transpose(opposed)


def cyclic_columns(columns: Columns) -> list[str]:
    """Return the columns of angles around a significant loop, then the phase in a period."""
    return sorted(filter(_TURNS.fullmatch, MemberTable(columns).named("measure")))


def varies(column: np.ndarray) -> bool:
    return column.ndim == 1 and len(np.unique(column)) > 1


def default_colour_column(columns: Columns) -> str:
    """Choose the user's own labels if there are any, else what best tells the members apart."""
    table = MemberTable(columns)
    places, turns = table.named(*PLACE), cyclic_columns(table)
    ranked = [
        *table.named("label"),
        *(name for name in turns if name != "Phase"),
        *(name for name in places if not _POSITION.fullmatch(name)),
        *turns,
        *(name for name in table.named("time") if not is_text(table[name])),
        *("Cluster", "Cells", "Slice"),
    ]
    for name in ranked:
        if name in table and varies(table[name]):
            is_nominal = is_text(table[name]) or name == "Crop"
            most = len(CATEGORIES) if name == "Crop" else MAX_CATEGORIES
            if not is_nominal or len(np.unique(table[name])) <= min(most, _max_categories(table)):
                return name
    return "MemberId"


def _max_categories(table: MemberTable) -> int:
    """A colour for every member tells nothing, unless they are very few."""
    return max(len(table["MemberId"]) // 2, len(CATEGORIES))


def _is_nominal(table: MemberTable, name: str, values: np.ndarray) -> bool:
    """Tell whether the numbers in a column are ids, such as those of runs or clusters."""
    role = table.roles[name]
    if _POSITION.fullmatch(name) or values.dtype.kind not in "biu":
        return False
    if role in ("measure", "time"):
        return name in ("Cluster", "Typical", "NoData", "NoFeatures")
    return len(values) <= (_MAX_NUMBERED_LABELS if role == "label" else MAX_CATEGORIES)


def colouring(columns: Columns, name: str, unit: str = "") -> Colouring:
    from matplotlib import colormaps

    table = MemberTable(columns)
    column = column_named(table, name, "to colour by")
    values = np.unique(column if is_text(column) else column[np.isfinite(column)])
    if is_text(column) or _is_nominal(table, name, values):
        return Colouring(name, "categorical", values, category_colours(len(values)))
    steps = np.linspace(0, 1, 33)
    if name in cyclic_columns(table):
        # A circle of hues at even lightness. The usual cyclic maps pass through white.
        wheel = 0.55 + 0.36 * np.cos(2 * np.pi * (steps[:, np.newaxis] - [0, 1 / 3, 2 / 3]))
        ticks = _phase_ticks(table) if name == "Phase" else {}
        hues = [*map(tuple, wheel * [1, 0.8, 1])]
        return Colouring(name, "cyclic", np.array([0.0, 1.0]), hues, ticks, unit)
    low, high = (values[0], values[-1]) if len(values) else (0, 1)
    colours = [*map(tuple, colormaps["viridis"](0.92 * steps)[:, :3])]
    ticks = date_ticks(table) if name == "Time" else {}
    ends = np.array([low, high], float)
    ends[1] += max(1, np.spacing(abs(ends[1]))) * (ends[0] == ends[1])
    return Colouring(name, "sequential", ends, colours, ticks, unit)


def date_ticks(columns: Columns, count: int = _DATE_TICKS) -> dict[float, str]:
    """Return a few evenly spread values of Time with their dates, if there are dates."""
    if not {"Time", "Date"} <= columns.keys() or is_text(time := columns["Time"]):
        return {}
    if not len(known := np.flatnonzero(np.isfinite(time))):
        return {}
    wanted = np.linspace(time[known].min(), time[known].max(), count)
    return _dates_near(wanted, time[known], columns["Date"][known])


def _phase_ticks(columns: Columns) -> dict[float, str]:
    """Return the dates of the quarters of the first cycle."""
    if not {"Time", "Date", "PeriodTime"} <= columns.keys():
        return {}
    rows = np.flatnonzero(np.isfinite(columns["Phase"]))
    rows = rows[np.unique(columns["Time"][rows], return_index=True)[1]]
    rows = rows[columns["Time"][rows] - columns["Time"][rows[:1]] < columns["PeriodTime"][rows]]
    quarters = np.arange(4 if len(rows) else 0) / 4
    return _dates_near(quarters, columns["Phase"][rows], columns["Date"][rows])


def _dates_near(wanted: np.ndarray, values: np.ndarray, texts: np.ndarray) -> dict[float, str]:
    """Return the nearest dates, without the time of day if the days differ."""
    rows = [np.argmin(np.abs(values - value)) for value in wanted]
    dates = {float(values[row]): str(texts[row]) for row in rows}
    days = {value: re.split(r"[T ](?=\d\d:)", date)[0] for value, date in dates.items()}
    return days if len({*days.values()}) == len(dates) else dates


def point_size(count: int) -> float:
    """Return the diameter of each of so many points, in pixels."""
    return float(np.clip(np.round(40 / max(count, 1) ** 0.25), 3, 12))
