"""Tables as plain dictionaries of equally long arrays."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from morse_atlas.core.errors import AtlasError, listing

Columns = dict[str, np.ndarray]


def is_text(column: np.ndarray) -> bool:
    return column.dtype.kind in "OUS"


def take_rows(columns: Columns, rows: np.ndarray | slice) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def join_rows(tables: Sequence[Mapping[str, np.ndarray]], lengths: Sequence[int]) -> Columns:
    """One table below the other. Where a column is missing, it is empty text or NaN."""
    joined = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        text = any(is_text(table[name]) for table in tables if name in table)
        parts = [
            table[name] if name in table else np.full(length, "" if text else np.nan)
            for table, length in zip(tables, lengths, strict=True)
        ]
        joined[name] = np.concatenate([part.astype(str) if text else part for part in parts])
    return joined


def stacked(tables: Sequence[Mapping[str, np.ndarray]]) -> Columns:
    """Tables with the same columns, one below the other."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def gathered(parts: Iterable[tuple[slice | np.ndarray, Columns]], count: int) -> Columns:
    """One table of `count` rows, filled from parts that say which rows they are."""
    whole: Columns = {}
    for rows, part in parts:
        fill_rows(whole, rows, part, count)
    return whole


def fill_rows(whole: Columns, rows: slice | np.ndarray, part: Columns, count: int) -> None:
    """Columns that `whole` lacks are made first, with `count` rows."""
    for name, values in part.items():
        if name not in whole:
            whole[name] = np.empty((count, *values.shape[1:]), values.dtype)
        whole[name][rows] = values


def numbered(columns: Columns, count: int) -> Columns:
    """With MemberId first: the ids that the members came with if those are whole, else 0, 1..."""
    ids = columns.get("MemberId", np.arange(count))
    if ids.dtype.kind not in "iu" or len(np.unique(ids)) < count:
        ids = np.arange(count)
    return {"MemberId": ids} | {name: columns[name] for name in columns if name != "MemberId"}


def column_named(columns: Columns, name: str, purpose: str = "") -> np.ndarray:
    """A column of single values. purpose: for the error, such as "to group by"."""
    usable = [other for other, column in columns.items() if column.ndim == 1]
    if name not in usable:
        wanted = f"{name!r} {purpose}".strip()
        raise AtlasError(f"There is no column {wanted}. Choose from {listing(usable)}.")
    return columns[name]


def rows_with(column: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each wanted value, the first row that has it, or -1."""
    order = np.argsort(column, kind="stable")
    rows = order[np.searchsorted(column, wanted, sorter=order).clip(max=len(column) - 1)]
    return np.where(column[rows] == wanted, rows, -1)


def rows_with_ids(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    rows = rows_with(ids, wanted)
    if len(unknown := np.asarray(wanted)[rows < 0]):
        raise AtlasError(
            f"There is no member {unknown[0]}. Ids run from {ids.min()} to {ids.max()}."
        )
    return rows


def beside(ours: Columns, theirs: Columns, reserved: Sequence[str] = ()) -> Columns:
    """Both tables' columns. One of `theirs` whose name is taken gets an underscore after it."""
    joined = dict(ours)
    for name, column in theirs.items():
        while name in joined or name in reserved:
            name += "_"
        joined[name] = column
    return joined


def table_arrays(columns: Columns, name: str = "columns") -> dict[str, np.ndarray]:
    """A table as arrays for `np.savez`, whose keys cannot be just any text."""
    return {name: np.array([*columns], str)} | {
        f"{name}_{k}": c for k, c in enumerate(columns.values())
    }


def table_from(arrays: Mapping[str, np.ndarray], name: str = "columns") -> Columns:
    return {str(column): arrays[f"{name}_{k}"] for k, column in enumerate(arrays[name])}
