"""Which columns of text are numbers, and which only look like them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.tables import Columns

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_NUMBER = re.compile(r"[-+−]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+−]?\d+)?|inf(inity)?)", re.IGNORECASE)  # noqa: RUF001
_CODE = re.compile(r"^([-+]?0\d|\d+E\d+$|\d{19,}$)", re.MULTILINE)  # 007, 3E5, 19 digits
_GUARDED_FORMULA = re.compile(r"^'(?='*[-=+@\t\r])")

# For each decimal mark, the numbers that are written with it, perhaps with groups of thousands.
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?i)[-+−]?(((\d+|[1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)"  # noqa: RUF001
        r"(e[-+−]?\d+)?|inf(inity)?)"  # noqa: RUF001
    )
    for mark, other in (".,", ",.")
}
_MISTYPED_NUMBER = re.compile(r"[-+(]?[\d.,'\s]*\d[.,]\d[\d.,\s]*\D{0,5}")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def are_numbers(texts: Iterable[str]) -> bool:
    """Tell whether each is a number, or marks a missing one."""
    return all(is_number(text) or text.lower() in _MISSING for text in texts)


def typed(cells: Columns) -> Columns:
    """Return numbers where they lose nothing of what was written, and text elsewhere.

    >>> typed({"dose": np.array(["0.5", "12"]), "version": np.array(["1.9", "1.10"])})
    {'dose': array([ 0.5, 12. ]), 'version': array(['1.9', '1.10'], dtype='<U4')}
    """
    numbers = numeric_columns(cells)
    return {unguarded(name): as_label(cells[name], numbers.get(name)) for name in cells}


def as_label(texts: np.ndarray, numbers: np.ndarray | None) -> np.ndarray:
    if numbers is None or _are_names(texts, numbers):
        return np.array([unguarded(text) for text in texts], str)
    return numbers


def unguarded(text: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running the text as a formula."""
    return _GUARDED_FORMULA.sub("", text) if text[:1] == "'" else text


def numeric_columns(cells: Mapping[str, np.ndarray]) -> Columns:
    """Return the columns that can be read as numbers in one way only."""
    plain = {name: _plain_numbers(texts) for name, texts in cells.items()}
    marks = {name: _decimal_marks(texts, plain[name] is not None) for name, texts in cells.items()}
    shown = {*marks.values()} & {*".,"}
    numbers = {}
    for name, texts in cells.items():
        if (mark := marks[name]) == ".,":
            # 1,234 needs another column that shows the file's mark, and 1.234 none that has commas.
            written = "".join(texts)
            is_plain = "," not in written and ("." not in written or "," not in shown)
            mark = "." if is_plain else "".join(shown) * ("," in written)
        if len(mark) == 1:
            found = plain[name] if mark == "." else None
            numbers[name] = _numbers(texts, mark) if found is None else found
    return numbers


def _decimal_marks(texts: np.ndarray, is_plain: bool) -> str:
    """Return the marks with which all the cells are numbers, or mark missing ones."""

    def fits(mark: str) -> bool:
        each = (_WRITTEN_WITH[mark].fullmatch(t) or t.lower() in _MISSING for t in texts)
        return (is_plain and mark == ".") or all(each)

    return "".join(filter(fits, ".,"))


def _plain_numbers(texts: np.ndarray) -> np.ndarray | None:
    for kind in np.int64, np.float64:
        with suppress(ValueError, OverflowError):
            numbers = texts.astype(kind)
            return None if "_" in "".join(texts.tolist()) else numbers  # Python reads 1_11 as 111.
    return None


def _numbers(texts: np.ndarray, mark: str) -> Any:
    signs = {mark: ".", "\N{MINUS SIGN}": "-"}
    plain = [re.sub(r"[^-+\w]", lambda m: signs.get(m[0], ""), text) for text in texts]
    return _plain_numbers(np.where([t.lower() in _MISSING for t in texts], "nan", plain))


def check_numbers(name: str, texts: np.ndarray) -> None:
    """Refuse a column that `numeric_columns` leaves out for its decimal marks alone."""
    filled = [text for text in texts if text.lower() not in _MISSING]
    if filled and all(any(f.fullmatch(text) for f in _WRITTEN_WITH.values()) for text in filled):
        raise AtlasError(
            f"{next(text for text in filled if {*'.,'} & {*text})!r} in column {name!r} may have a"
            " decimal comma or a thousands separator. Save the numbers with a decimal point and no"
            " separator."
        )


def stray_among_numbers(texts: np.ndarray) -> str:
    """Return the first cell that is no number, if most of the column's cells are meant as such."""
    filled = [text for text in texts if text]
    strays = [text for text in filled if not are_numbers([text])]
    words = sum(not _MISTYPED_NUMBER.fullmatch(text) for text in strays)
    return strays[0] if strays and 2 * words < len(filled) else ""


def _are_names(texts: np.ndarray, numbers: np.ndarray) -> bool:
    """Tell whether the spelling matters, as in 007, in 1.1 beside 1.10, or in 1.9, 1.10."""
    known = ~np.isnan(numbers)
    written = set(texts[known])
    lines = "\n".join(written)
    if not written or _CODE.search(lines):
        return True
    # Compared as bits, since -0.00 beside 0.00 is a matter of rounding.
    if len(np.unique(numbers[known].view(np.int64))) < len(written):
        return True
    decimals = {*map(len, re.findall(r"(?<=\.)\d+", lines))}
    return decimals == {1, 2} and bool(re.search(r"[1-9]\d*\.[1-9]0$", lines, re.MULTILINE))
