"""What the numbers in a series of names say. The manual's table of names is all that is guessed."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.fields.times import DATE, DAYS, days_in

# A minus is a sign only where it cannot be a hyphen. Some write the decimal point as , or p.
NUMBER = re.compile(r"((?:(?:^|(?<=[_=/]))-)?\d+(?:[.,p]\d+)?(?:[eE][-+]\d+)?)")

_WORD = re.compile(r"([A-Z]?[a-z]+|[A-Z]+)[-_=. ]*$")
_WORDS = {
    "time": "t ts time step timestep frame iter iteration it snap snapshot cycle day hour",
    "run": "run r member mem ens ensemble sim simulation case seed realization trial sample",
    "level": "z slice lev level",
    "channel": "c ch channel",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def is_run_word(word: str) -> bool:
    return _ROLES.get(re.sub(r"[-_ ]?(id|no|number|index)$", "", word.lower())) == "run"


class Count(NamedTuple):
    """One number of the names, the word before it, and the role that this word gives it, if any.

    doubt: a spelling of it that may be a decimal number or two whole ones, as in case1.10.
    """

    word: str
    role: str
    values: list[Any]
    units: str = ""
    doubt: str = ""


def numbers_in(names: Sequence[str]) -> list[Count]:
    """Return the numbers that vary among otherwise equal names, and a time that they share.

    >>> [(count.role, count.values) for count in numbers_in(["t5_v2_run1", "t10_v2_run2"])]
    [('time', [5, 10]), ('run', [1, 2])]
    """
    counts, rest = [], [DATE.sub("", name, count=1) for name in names]
    if len({NUMBER.sub("*", name) for name in rest}) == 1 and (days := days_in(names)):
        # Six digits are more often a step's number, unless they count month by month.
        is_short = any(len(date[0]) == 6 for date in DATE.finditer(names[0]))
        if not is_short or np.any(np.diff(np.unique(days)) <= 31):
            counts, names = [Count("", "time", days, DAYS)], rest
    parts = list(zip(*map(NUMBER.split, names), strict=True))
    for before, texts in zip(parts[::2], parts[1::2], strict=False):
        word = match[1] if (match := _WORD.search(before[0])) else ""
        role = _ROLES.get(word.lower(), "")
        decimals = {text: m[1] for text in texts if (m := re.fullmatch(r"\d+\.(\d+)", text))}
        is_uneven = len({*map(len, decimals.values())}) > 1  # No program writes 1.9 beside 1.10.
        is_unclear = is_uneven and any(digits[1:].endswith("0") for digits in decimals.values())
        is_unclear |= before[0][-1:].isalpha() and role != "time"
        doubt = next(iter(decimals), "") if is_unclear else ""
        counts.append(Count(word.lower(), role, numbers_of(texts), doubt=doubt))
    varying = [count for count in counts if len({*count.values}) > 1]
    are_runs = varying and all(count.role == "run" for count in varying)
    return varying + [count for count in counts if are_runs and count.role == "time"]


def numbers_of(texts: Sequence[str]) -> list[Any]:
    if all(text.lstrip("-").isdigit() and len(text) < 19 for text in texts):
        return [*map(int, texts)]
    return [float(text.replace(",", ".").replace("p", ".")) for text in texts]
