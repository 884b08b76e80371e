"""CSV and TSV files as people and spreadsheets save them: where the table is, and its cells."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from statistics import mode, multimode

import numpy as np

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.tables import Columns
from morse_atlas.readers.cells import are_numbers, is_number, typed
from morse_atlas.readers.file_errors import errors_naming

MAX_BYTES = 2**30

_SAMPLE_ROWS = 200
_DELIMITERS = "\t; ,|"

Rows = list[list[str]]


def read_table(path: Path, has_header: bool | None = None) -> Columns:
    """Return columns of numbers or text. Without a header they are column1, column2 and so on."""
    return typed(read_cells(path, has_header))


def read_cells(path: Path, has_header: bool | None = None) -> Columns:
    """Return the same columns, all as text."""
    with errors_naming(path):
        if path.stat().st_size > MAX_BYTES:
            raise AtlasError("It is over the limit of 1 GiB for text. Save it as .npy.")
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise AtlasError("It is not UTF-8 text. Save it as CSV UTF-8.") from error
        delimiter = _delimiter(text)
        if not (sample := _sample(text, delimiter)):
            raise AtlasError("It is empty.")
        starts, rows = list(sample), list(sample.values())
        names, first = _header(rows, has_header)
        if first == len(rows):
            raise AtlasError("It has a header but no rows.")
        cells = _parsed(text.split("\n", starts[first])[-1], delimiter, names, not has_header)
        columns: Columns = {}
        for number, (name, column) in enumerate(zip(names, cells.T, strict=True), 1):
            if name or any(column):
                name = name or f"unnamed{number}"
                columns[f"{name}_{number}" if name in columns else name] = column
        return columns


def _parsed(body: str, delimiter: str, names: list[str], is_strict: bool) -> np.ndarray:
    """Return the cells as (row, column). If strict, it skips comments and refuses short rows."""
    pandas = require("pandas", "Reading a table")
    body, width = re.sub("\n# .*", "", body) if is_strict else body, len(names)
    try:
        cells = pandas.read_csv(
            io.StringIO(body.replace("\N{NO-BREAK SPACE}", " ")),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(max(width, *map(len, _sample(body, delimiter).values()))),
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
        ).to_numpy()
    except pandas.errors.ParserError as error:
        _check_widths(body, delimiter, 0, width)
        raise AtlasError("A quote is never closed, or a row is too long. Mend it.") from error
    cells = np.frompyfunc(str.strip, 1, 1)(cells)
    cells = cells[(cells != "").any(axis=1)]
    least = max((k for k, name in enumerate(names, 1) if name and is_strict), default=0)
    if any(cells[:, width:].flat) or (is_strict and not all(cells[:, least - 1])):
        _check_widths(body, delimiter, least, width)
    return cells[:, :width]


def _check_widths(body: str, delimiter: str, least: int, most: int) -> None:
    for row in _sample(body, delimiter, None).values():
        if len(row) < least or any(row[most:]):
            raise AtlasError(
                f"The row {' | '.join(row)!r:.60} has {len(row)} cells where the others have"
                f" {most}. Mend or remove it."
            )


def _sample(text: str, delimiter: str, lines: int | None = _SAMPLE_ROWS) -> dict[int, list[str]]:
    """Return the first rows that are not blank, by the line on which they start."""
    head = (line.strip(" \n") + "\n" for line in islice(text.split("\n", lines or -1), lines))
    reader, rows, start = csv.reader(head, delimiter=delimiter, skipinitialspace=True), {}, 0
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            rows[start] = cells
        start = reader.line_num
    return rows


def _delimiter(text: str) -> str:
    """Return the delimiter that gives the most rows of one width."""

    def fit(delimiter: str) -> int:
        rows = [row for row in _sample(text, delimiter).values() if not row[0].startswith("# ")]
        widths = [len(row) for row in rows if len(row) > 1]
        if not widths or 2 * len(widths) < len(rows):
            return 0
        is_words = delimiter == " " and 2 * sum(are_numbers([c]) for c in rows[-1]) <= len(rows[-1])
        is_decimal = len(rows[0]) == 1 and all(is_number(delimiter.join(r)) for r in rows[1:])
        return 0 if is_words or is_decimal else widths.count(mode(widths))

    return max(_DELIMITERS, key=fit)


def _header(rows: Rows, has_header: bool | None) -> tuple[list[str], int]:
    """Return the columns' names, and which of the rows is the first below them."""
    width = max(multimode(map(len, rows[len(rows) // 2 :])))
    top = next((k for k in range(len(rows) - 1) if not _is_title(rows[k:], width)), len(rows) - 1)
    names = rows[top]
    above = re.sub(r"^#\s*", "", "\n".join(rows[top - 1])).split("\n")
    if top and rows[top - 1][0][:1] == "#" and len(above) == width and any(map(is_number, names)):
        return above, top  # As NumPy writes a header.
    if not (_is_header(names, rows[top + 1 :]) if has_header is None else has_header):
        return [f"column{k + 1}" for k in range(width)], top
    if len(names) == width - 1 and all(any(row[width - 1 :]) for row in rows[top + 1 :]):
        names = ["", *names]  # R leaves out the header of its row names.
    return names, top + 1


def _is_title(rows: Rows, width: int) -> bool:
    """Tell whether the first row is a comment, a title, or group names above the header."""
    row, after = rows[:2]
    filled = [sum(map(bool, row)) for row in rows]
    if are_numbers(row):
        return False
    is_sparse = row[0] and 2 * filled[0] <= max(multimode(filled[1:]))
    is_above_names = any(map(is_number, rows[-1])) and not any(map(is_number, after))
    is_misfit = filled[0] < filled[1] or any(row[width:])
    is_comment = row[0].startswith("# ") or (row[0] == "#" and len(row) != width)
    return bool(is_comment or is_sparse or (is_above_names and is_misfit))


def _is_header(first: list[str], below: Rows) -> bool:
    counting = [str(k) for k in range(len(first))]
    if len(first) > 1 and first in (["", *counting[:-1]], ["", *counting[1:]], counting):
        # As pandas and R head columns that have no names.
        return not first[0] or any(re.search("[.,]", cell) for row in below for cell in row)
    numeric = [cell for cell, *column in zip(first, *below, strict=False) if are_numbers(column)]
    return not are_numbers(numeric or first)
