"""Which columns of text are numbers, and which only look like them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from morse_atlas.core.tables import Columns

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_NUMBER = re.compile(r"[-+−]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+−]?\d+)?|inf(inity)?)", re.IGNORECASE)  # noqa: RUF001
_CODE = re.compile(r"^([-+]?0\d|\d+E\d+$|\d{19,}$)", re.MULTILINE)  # 007, 3E5, 19 digits
_GUARDED_FORMULA = re.compile(r"^'(?='*[-=+@\t\r])")

MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # noqa: RUF001


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def are_numbers(texts: Iterable[str]) -> bool:
    """Whether each is a number, or marks a missing one."""
    return all(is_number(text) or text.lower() in _MISSING for text in texts)


def typed(cells: Columns) -> Columns:
    """Numbers where they lose nothing of what was written, and text elsewhere.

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
    """Without the apostrophe that keeps a spreadsheet from running the text as a formula."""
    return _GUARDED_FORMULA.sub("", text) if text[:1] == "'" else text


def numeric_columns(cells: Mapping[str, np.ndarray]) -> Columns:
    """The columns that can be read as numbers in one way only."""
    numbers = {name: found for name in cells if (found := _numbers(cells[name])) is not None}
    if not any("," in "".join(texts) for texts in cells.values()):
        return numbers
    # 1,234 has a decimal comma only if another cell, such as 0,5, shows that the file uses them.
    shown = {name: _decimal_marks(texts) for name, texts in cells.items()}
    marks = set().union(*shown.values())
    return {
        name: column
        for name, column in numbers.items()
        if len(used := {*".,"} & {*"".join(cells[name])}) < 2
        and used <= (shown[name] if len(marks) > 1 else marks or {"."})
    }


def _decimal_marks(texts: np.ndarray) -> set[str]:
    clear = (text for text in texts if is_number(text) and not MAYBE_THOUSANDS.fullmatch(text))
    return {*".,"} & {*"".join(clear)}


def _numbers(texts: np.ndarray) -> np.ndarray | None:
    if "_" in "".join(texts):  # Python would read 1_11 as 111.
        return None
    for kind in (np.int64, np.float64):
        with suppress(ValueError, OverflowError):
            return texts.astype(kind)
    if not are_numbers(texts):
        return None
    plain = [t.replace(",", ".").replace("\N{MINUS SIGN}", "-") for t in texts]
    return np.array([text if is_number(text) else "nan" for text in plain], np.float64)


def _are_names(texts: np.ndarray, numbers: np.ndarray) -> bool:
    """Whether the spelling matters, as it does in 007, in 1.1 beside 1.10, or in 1.9, 1.10."""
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
