"""Tables as CSV in which text stays text."""

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.tables import Columns, beside, is_text

# Text that has apostrophes before a formula gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*[-=+@\t\r]")


def write_table(path: Path, columns: Columns) -> None:
    """A column of several components becomes NAME_0, NAME_1..."""
    flat: Columns = {}
    for name, column in columns.items():
        parts = {name: column} if column.ndim == 1 else _components(name, column)
        flat = beside(flat, parts)
    header, cells = [*map(_guarded, flat)], [*map(_cells, flat.values())]
    texts = [
        header,
        *(c for c, column in zip(cells, flat.values(), strict=True) if is_text(column)),
    ]
    # Excel needs a byte-order mark to see UTF-8, but to Python's csv it is part of the first name.
    encoding = "utf-8" if all("".join(text).isascii() for text in texts) else "utf-8-sig"
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(zip(*cells, strict=True))


def _components(name: str, column: np.ndarray) -> Columns:
    return {f"{name}_{k}": component for k, component in enumerate(column.T)}


def _cells(column: np.ndarray) -> list[Any]:
    if column.dtype.kind in "iu" or column.dtype == np.float64:
        return column.tolist()  # Python prints these just as NumPy does, and sooner.
    texts = column.astype(str).tolist()
    return [*map(_guarded, texts)] if is_text(column) else texts


def _guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if _FORMULA.match(text) else text
