"""Tables as plain dictionaries of equally long arrays."""

from collections.abc import Mapping, Sequence

import numpy as np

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
