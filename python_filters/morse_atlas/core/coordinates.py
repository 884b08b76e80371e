"""Which columns of a table hold coordinates."""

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


def coordinates(columns: Columns, chosen: Sequence[str] = ()) -> np.ndarray:
    """The chosen columns as (row, dimension); by default, those that can only be coordinates."""
    names = list(chosen) or coordinate_names(columns)
    numeric = [name for name, column in columns.items() if not is_text(column)]
    for name in names:
        if name not in numeric:
            raise AtlasError(
                f"There is no numeric column {name!r}. Choose from {listing(numeric)}."
            )
    only = columns[names[0]]
    return (
        only if len(names) == 1 and only.ndim == 2 else np.column_stack([columns[n] for n in names])
    )


def coordinate_names(columns: Columns) -> list[str]:
    if "Latent" in columns:
        return ["Latent"]
    if {"MemberId", "X", "Y"} <= columns.keys():
        return [axis for axis in "XYZ" if axis in columns]
    numeric = [name for name, column in columns.items() if not is_text(column)]
    names = [name for name in numeric if not _is_identifier(name, columns[name])]
    if not names:
        raise AtlasError(f"No column holds coordinates. The columns are {listing(columns)}.")
    whole = [name for name in names if _are_whole(columns[name]) and not _AXIS.fullmatch(name)]
    all_distinct = [name for name in whole[:1] if _are_sorted_and_distinct(columns[name])]
    if doubtful := (whole if len(whole) < len(names) else all_distinct):
        raise AtlasError(
            f"Column {doubtful[0]!r} holds whole numbers, so it may be an id, a label or a"
            f" coordinate. Name the columns to use, from {listing(numeric)}."
        )
    if len(names) < len(columns):
        log.info(f"Coordinates are the columns {listing(names)}; the others are ids or labels.")
    return names


def _is_identifier(name: str, column: np.ndarray) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().split()
    counts_rows = column.ndim == 1 and len(column) > 2 and np.all(np.diff(column) == 1)
    named_so = not words or words[-1] in _IDENTIFIER_WORDS or words[0] in ("id", "vtk", "unnamed")
    return bool(named_so or (counts_rows and not _AXIS.fullmatch(name)))


def _are_whole(column: np.ndarray) -> bool:
    known = column[np.isfinite(column)]
    return column.ndim == 1 and bool(np.all(known % 1 == 0)) and len(np.unique(known)) > 1


def _are_sorted_and_distinct(column: np.ndarray) -> bool:
    return len(column) > 9 and bool(np.all(np.diff(column) > 0))
