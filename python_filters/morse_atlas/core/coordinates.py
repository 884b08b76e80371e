"""Which columns of a table hold coordinates, and which holds the time."""

import re
from collections.abc import Sequence

import numpy as np

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, is_text

_AXIS = re.compile(r"[xyz]\d*", re.IGNORECASE)
_IDENTIFIER_WORDS = {
    *("id", "ids", "idx", "index", "key", "no", "nr", "row"),
    *("category", "class", "cluster", "group", "label"),
}
_TIME = re.compile(r"(pseudo|date)?time(s|stamp|step|point|value)?s?|date|zeit|temps|tiempo")
# These name a time only when they are the whole name: "t (ms)" does, "t-SNE 1" and "step size" not.
_CLOCK = re.compile(
    r"t|(step|frame|iter|iteration|epoch|sec|second|minute|hour|day|week|month|year)s?|elapsed"
)
_TIME_UNIT = re.compile(r"[mnpfuµ]?s|msec|min|hr?|d|yr|in|utc|value|stamp|point|number")


def coordinates(columns: Columns, chosen: Sequence[str] = ()) -> np.ndarray:
    """Return the chosen columns as (row, dimension), or those that can only be coordinates."""
    names = list(chosen) or coordinate_names(columns)
    if not chosen and names != ["Latent"]:
        report_columns(columns, names)
    check_numeric(columns, names)
    only = columns[names[0]]
    return (
        only if len(names) == 1 and only.ndim == 2 else np.column_stack([columns[n] for n in names])
    )


def check_numeric(columns: Columns, names: Sequence[str]) -> None:
    numeric = [name for name, column in columns.items() if not is_text(column)]
    for name in names:
        if name not in numeric:
            raise AtlasError(
                f"There is no numeric column {name!r}. Choose from {listing(numeric)}."
            )


def report_columns(columns: Columns, names: Sequence[str], time: str = "") -> None:
    others = [name for name in columns if name not in (*names, time)]
    log.info(
        f"The coordinates are {listing(names, most=50)}."
        + f" The time is {time!r}." * bool(time)
        + f" Not used as coordinates: {listing(others)}." * bool(others)
    )


def coordinate_names(columns: Columns) -> list[str]:
    """Return the numeric columns that are no ids, labels or times. Doubtful ones are refused.

    >>> coordinate_names({name: np.array([0.5, 0.2]) for name in ("Time (s)", "x", "y", "id")})
    ['x', 'y']
    """
    if "Latent" in columns:
        return ["Latent"]
    if {"MemberId", "X", "Y"} <= columns.keys():
        return [axis for axis in "XYZ" if axis in columns]
    numeric = [name for name, column in columns.items() if not is_text(column)]
    names = [name for name in numeric if not _is_id_or_time(name, columns[name])]
    if not names:
        raise AtlasError(f"No column holds coordinates. The columns are {listing(columns)}.")
    unsure = [name for name in names if not _AXIS.fullmatch(name)]
    whole = [name for name in unsure if _are_whole(columns[name])]
    all_distinct = [name for name in whole[:1] if _rises(columns[name])]
    if doubtful := (whole if len(whole) < len(names) else all_distinct):
        cause = "holds whole numbers, so it may be an id, a label"
    elif doubtful := [name for name in unsure if _rises_evenly(columns[name])]:
        cause = "rises in equal steps, so it may be a time"
    else:
        return names
    raise AtlasError(
        f"Column {doubtful[0]!r} {cause} or a coordinate. Set columns to those to use, from"
        f" {listing(numeric)}."
    )


def time_name(columns: Columns) -> str:
    """Return the column that says when each row is, however it is spelled, or nothing."""
    # One that only mentions time, such as "reaction time", must rise to be the rows' own.
    names = [
        name
        for name, column in columns.items()
        if is_time(name, column) and (_is_only_time(name) or _rises(column))
    ]
    return min(
        names, key=lambda n: (n != "Time", is_text(columns[n]), not _has_time_word(n)), default=""
    )


def _words(name: str) -> list[str]:
    """Return the words of a name, without a unit in brackets."""
    name = re.sub(r"(?<=\S)\s*[(\[].*", "", name)
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().split()


def _has_time_word(name: str) -> bool:
    return any(map(_TIME.fullmatch, _words(name)))


def _is_only_time(name: str) -> bool:
    first, *rest = _words(name) or [""]
    patterns = _TIME, _CLOCK, _TIME_UNIT
    return bool(_TIME.fullmatch(first) or _CLOCK.fullmatch(first)) and all(
        any(pattern.fullmatch(word) for pattern in patterns) for word in rest
    )


def is_time(name: str, column: np.ndarray) -> bool:
    if column.ndim > 1 or re.search(r"\d$", name):  # time_1, time_2... are the axes of a profile.
        return False
    if re.match(r"T\b", name):  # Or a temperature.
        return not is_text(column) and bool(np.all(column[1:] >= column[:-1]))
    return _has_time_word(name) or _is_only_time(name)


def _is_id_or_time(name: str, column: np.ndarray) -> bool:
    words = _words(name)
    counts_rows = column.ndim == 1 and len(column) > 2 and np.all(np.diff(column) == 1)
    named_so = not words or words[-1] in _IDENTIFIER_WORDS or words[0] in ("id", "vtk", "unnamed")
    return bool(
        named_so
        or name == "unnamed1"
        or is_time(name, column)
        or (counts_rows and not _AXIS.fullmatch(name))
    )


def _are_whole(column: np.ndarray) -> bool:
    known = column[np.isfinite(column)]
    return column.ndim == 1 and bool(np.all(known % 1 == 0)) and len(np.unique(known)) > 1


def _rises(column: np.ndarray) -> bool:
    return column.ndim == 1 and len(column) > 9 and bool(np.all(column[1:] > column[:-1]))


def _rises_evenly(column: np.ndarray) -> bool:
    return _rises(column) and bool(np.ptp(np.diff(column)) < 0.1 * np.diff(column).mean())
