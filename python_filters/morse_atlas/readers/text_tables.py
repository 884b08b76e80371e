"""CSV and TSV files as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.tables import Columns, is_text
from morse_atlas.readers.blame import blaming

MAX_BYTES = 2**30

_DELIMITERS = "\t;,| "
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_CODE = re.compile(r"0\d+")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_table(path: Path, has_header: bool | None = None) -> Columns:
    """Columns of numbers or of text. Without a header they are named column1, column2..."""
    with blaming(path):
        if path.stat().st_size > MAX_BYTES:
            raise AtlasError("It is over the limit of 1 GiB for text. Save it as .npy.")
        try:
            lines = path.read_text("utf-8-sig").splitlines(keepends=True)
        except UnicodeDecodeError as error:
            raise AtlasError("It is not UTF-8 text. Save it as CSV UTF-8.") from error
        rows = _body(_split(lines, _delimiter(lines)))
        if has_header is None:
            has_header = _starts_with_header(rows)
        names = rows.pop(0) if has_header else [f"column{k + 1}" for k in range(len(rows[0]))]
        if not rows:
            raise AtlasError("It has a header but no rows.")
        cells = dict(zip(_distinct(names), zip(*rows, strict=True), strict=True))
        return _typed({name: column for name, column in cells.items() if any(column)})


def _split(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    lines = [line.strip() + "\n" for line in lines] if delimiter == " " else lines
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The most common number of cells, and how many rows have it."""
    widths = Counter(map(len, rows))
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _delimiter(lines: list[str]) -> str:
    for delimiter in _DELIMITERS:
        rows = _split(lines[:200], delimiter)
        width, count = _usual_width(rows)
        # Spaces part numbers, never words.
        if width > 1 and 2 * count >= len(rows) and (delimiter != " " or _is_numeric(rows[-1])):
            return delimiter
    return "\t"


def _is_numeric(cells: Sequence[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) or cell.lower() in _MISSING for cell in cells)


def _body(rows: list[list[str]]) -> list[list[str]]:
    """The rows without titles and comments, all equally wide."""
    width, _ = _usual_width(rows)
    filled = max((sum(map(bool, row)) for row in rows[:200]), default=0)
    while len(rows) > 1 and not _is_numeric(rows[0]):
        first, after = rows[0], rows[1]
        is_title = (filled > 1 and not any(first[1:])) or (
            width == 1 and not _is_numeric(after) and _is_numeric(rows[-1])
        )
        if not (
            is_title
            or (len(first) != width and not _is_numeric(after))
            or first[0].startswith("# ")
        ):
            break
        rows = rows[1:]
    if not rows:
        raise AtlasError("It is empty.")
    if len(rows[0]) == width - 1 and not _is_numeric(rows[0]) and any(row[-1] for row in rows[1:]):
        rows[0] = ["", *rows[0]]  # R leaves out the header of its row names.
    for row in rows:
        if len(row) != width:
            if any(row[width:]) or (
                len(row) < width and any(other[-1] for other in rows if len(other) == width)
            ):
                raise AtlasError(
                    f"The row {' | '.join(row)!r:.60} has {len(row)} cells where the others have"
                    f" {width}. Mend or remove it."
                )
            row[:] = (row + [""] * width)[:width]
    return rows


def _starts_with_header(rows: list[list[str]]) -> bool:
    first, numeric = rows[0], [_is_numeric(column) for column in zip(*rows[1:50], strict=True)]
    counts_columns = [cell for cell in first if cell] == [*map(str, range(sum(map(bool, first))))]
    if counts_columns and any(re.search("[.,]", cell) for row in rows[1:50] for cell in row):
        return len(first) > 1  # As pandas heads columns that have no names.
    if not any(numeric):
        return not _is_numeric(first)
    return not _is_numeric(
        [cell for cell, is_number in zip(first, numeric, strict=True) if is_number]
    )


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: list[str] = []
    for number, name in enumerate(names, 1):
        name = name or f"unnamed{number}"
        distinct.append(f"{name}_{number}" if name in distinct else name)
    return distinct


def _typed(cells: dict[str, tuple[str, ...]]) -> Columns:
    columns: Columns = {}
    with_commas = []
    for name, texts in cells.items():
        try:
            columns[name] = np.array(texts, np.float64)
        except ValueError:
            plain = [text.replace("\N{MINUS SIGN}", "-") for text in texts]
            if not _is_numeric(plain):
                columns[name] = np.array(texts)
                continue
            with_commas += [text for text in plain if "," in text]
            pointed = ["nan" if t.lower() in _MISSING else t.replace(",", ".") for t in plain]
            columns[name] = np.array(pointed, np.float64)
        if all(text.lstrip("-").isdigit() for text in texts):
            is_code = any(map(_CODE.fullmatch, texts)) or max(map(len, texts)) > 18
            columns[name] = np.array(texts) if is_code else np.array(texts, np.int64)
    if with_commas and all(map(_MAYBE_THOUSANDS.fullmatch, with_commas)):
        raise AtlasError(
            f"{with_commas[0]!r} may have a decimal comma or a thousands separator."
            " Save the numbers with a decimal point and no separator."
        )
    return columns


def check_not_mistyped(columns: Columns) -> None:
    """A column that is mostly numbers is not a label, and must not be passed over as one."""
    for name, column in columns.items():
        if is_text(column):
            strays = [text for text in column.tolist() if not _is_numeric([text])]
            looks_numeric = sum(bool(re.match(r"[-+(]?[\d.,' ]*\d[.,]\d", t)) for t in column)
            if strays and 2 * max(looks_numeric, len(column) - len(strays)) > len(column):
                raise AtlasError(
                    f"Column {name!r} holds numbers, but also {strays[0]!r:.40}. Mend that cell,"
                    " or name the columns to use."
                )


def _as_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def write_table(path: Path, columns: Columns) -> None:
    """A column of several components becomes NAME_0, NAME_1..."""
    flat = {}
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
