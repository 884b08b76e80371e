"""Tables as CSV in which text stays text."""

import csv
from pathlib import Path

from morse_atlas.core.tables import Columns, is_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def write_table(path: Path, columns: Columns) -> None:
    """A column of several components becomes NAME_0, NAME_1..."""
    flat: Columns = {}
    for name, column in columns.items():
        parts = (
            {name: column}
            if column.ndim == 1
            else {f"{name}_{k}": c for k, c in enumerate(column.T)}
        )
        flat |= parts
    texts = [
        map(_as_cell, c.tolist()) if is_text(c) else c.astype(str).tolist() for c in flat.values()
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_as_cell, flat))
        writer.writerows(zip(*texts, strict=True))
