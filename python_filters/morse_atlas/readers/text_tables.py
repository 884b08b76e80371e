"""CSV and TSV files as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.tables import Columns, is_text
from morse_atlas.readers.blame import blaming

MAX_BYTES = 2**30

_SAMPLE_ROWS = 200
_DELIMITERS = "\t;,| "
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_CODE = re.compile(r"0\d+")


def read_table(path: Path, has_header: bool | None = None) -> Columns:
    """Columns of numbers or of text. Without a header they are named column1, column2..."""
    with blaming(path):
        if path.stat().st_size > MAX_BYTES:
            raise AtlasError("It is over the limit of 1 GiB for text. Save it as .npy.")
        try:
            with path.open(encoding="utf-8-sig") as file:
                lines = file.readlines()
        except UnicodeDecodeError as error:
            raise AtlasError("It is not UTF-8 text. Save it as CSV UTF-8.") from error
        rows = _split(lines, _delimiter(lines))
        width, _ = _usual_width(rows)
        if not (rows := _without_comments(rows, width)):
            raise AtlasError("It is empty.")
        rows = _evened(_without_titles(rows, width, has_header), width)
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
        rows = _split(lines[:_SAMPLE_ROWS], delimiter)
        width, count = _usual_width(rows)
        # Spaces part numbers, never words.
        if width > 1 and 2 * count >= len(rows) and (delimiter != " " or _is_numeric(rows[-1])):
            return delimiter
    return "\t"


def _is_numeric(cells: Sequence[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) or cell.lower() in _MISSING for cell in cells)


def _without_comments(rows: list[list[str]], width: int) -> list[list[str]]:
    """A comment just above the numbers that names them all is their header, as NumPy writes it."""
    is_comment = [row[0].startswith("# ") or (row[0] == "#" and len(row) != width) for row in rows]
    kept = [row for row, skipped in zip(rows, is_comment, strict=True) if not skipped]
    if kept and is_comment[0] and _is_numeric(kept[0]):
        first, *others = rows[is_comment.index(False) - 1]
        header = [*filter(None, [first[1:].strip()]), *others]
        return [header] * (len(header) == width and not _is_numeric(header)) + kept
    return kept


def _without_titles(rows: list[list[str]], width: int, has_header: bool | None) -> list[list[str]]:
    fills_several = any(sum(map(bool, row)) > 1 for row in rows[:_SAMPLE_ROWS])
    is_one_series = width == 1 and not has_header and _is_numeric(rows[-1])
    for number, (row, after) in enumerate(pairwise(rows)):
        stands_alone = fills_several and not any(row[1:])
        is_above_header = (len(row) != width or is_one_series) and not _is_numeric(after)
        if _is_numeric(row) or not (stands_alone or is_above_header):
            return rows[number:]
    return rows[-1:]


def _evened(rows: list[list[str]], width: int) -> list[list[str]]:
    """Rows may differ in their empty cells at the end, and in nothing else."""
    needed = width if any(row[-1] for row in rows if len(row) == width) else width - 1
    if len(rows[0]) == needed - 1 and not _is_numeric(rows[0]):
        rows[0] = ["", *rows[0]]  # R leaves out the header of its row names.
    for row in rows:
        if len(row) < needed or any(row[width:]):
            raise AtlasError(
                f"The row {' | '.join(row)!r:.60} has {len(row)} cells where the others have"
                f" {width}. Mend or remove it."
            )
    return [row if len(row) == width else [*row, ""][:width] for row in rows]


def _starts_with_header(rows: list[list[str]]) -> bool:
    first, numeric = (
        rows[0],
        [_is_numeric(column) for column in zip(*rows[1:_SAMPLE_ROWS], strict=True)],
    )
    counts_columns = [cell for cell in first if cell] == [*map(str, range(sum(map(bool, first))))]
    if counts_columns and any(
        re.search("[.,]", cell) for row in rows[1:_SAMPLE_ROWS] for cell in row
    ):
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
