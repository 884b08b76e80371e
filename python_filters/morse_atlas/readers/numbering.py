"""What the numbers in a series of file names say: which is the step, and which the run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from morse_atlas.core.fields.times import days_of

# A minus is a sign only where it cannot be a hyphen. Some write the decimal point as , or p.
NUMBER = re.compile(r"((?:(?:^|(?<=[_=/]))-)?\d+(?:[.,p]\d+)?(?:[eE][-+]\d+)?)")

_DAY = r"(?<![\d.])((?:18|19|20|21)\d\d)(?:([-_.]?)(\d\d)\2(\d\d)|[-_]?(\d\d))"
_CLOCK = r"(?:[T_ -]?(\d\d)(?:[-:_h]?(\d\d)(?:[-:_m]?(\d\d))?)?)?"
_DATES = re.compile(rf"{_DAY}{_CLOCK}(?!\d)"), re.compile(rf"{_DAY}()()()(?!\d)")
_WORD = re.compile(r"([A-Z]?[a-z]+|[A-Z]+)[-_=. ]*$")
_TIME_WORDS = "t ts time step timestep frame iter iteration it snap snapshot cycle day hour"
_RUN_WORDS = "run r member mem ens ensemble sim simulation case seed realization trial"


def is_run_word(word: str) -> bool:
    return re.sub(r"[-_ ]?(id|no|number|index)$", "", word.lower()) in _RUN_WORDS.split()


@dataclass(frozen=True)
class Count:
    """One number that varies among the names, and the word before it."""

    word: str
    values: list[Any]
    is_date: bool = False

    @property
    def is_time(self) -> bool:
        return self.is_date or self.word.lower() in _TIME_WORDS.split()


@dataclass(frozen=True)
class Numbering:
    """step: the number that counts steps, if any varies. runs: those that tell runs apart."""

    step: Count | None = None
    runs: Sequence[Count] = ()

    def run(self, file: int) -> Any:
        """A single number as itself, and several as text such as "re100 seed2"."""
        if len(self.runs) == 1:
            return self.runs[0].values[file]
        return " ".join(f"{count.word}{count.values[file]}" for count in self.runs)

    def key(self, file: int) -> list[float]:
        return [count.values[file] for count in (*self.runs, self.step) if count]


def numbering_of(names: Sequence[str]) -> Numbering:
    """Of names without their suffixes that differ only in numbers.

    >>> found = numbering_of(["t5_run1", "t10_run1", "t5_run2"])
    >>> found.step.values, found.run(2)
    ([5, 10, 5], 2)
    """
    every = _counts(names)
    if not (counts := [count for count in every if len(set(count.values)) > 1]):
        return Numbering()
    if all(is_run_word(count.word) for count in counts):  # Runs at one time, if they name one.
        counts += [count for count in every if count.is_time]

    def rank(count: Count) -> tuple[bool, ...]:
        is_own_time = count.word.lower() in ("t", "time")
        return count.is_date, is_own_time, count.is_time, not is_run_word(count.word)

    step = max(reversed(counts), key=rank)
    # A number that follows from the step, as a time does from a frame number, is no run.
    steps = len(set(step.values))
    runs = [
        count
        for count in counts
        if count is not step
        and (is_run_word(count.word) or len({*zip(count.values, step.values, strict=True)}) > steps)
    ]
    if not runs and not step.is_time:  # Then one that repeats is.
        runs = [count for count in counts if len(set(count.values)) < steps]
    return Numbering(step, runs)


def _counts(names: Sequence[str]) -> list[Count]:
    counts = []
    for pattern in _DATES:
        rest = [pattern.sub("", name) for name in names]
        if len({NUMBER.sub("*", name) for name in rest}) == 1 and (days := _days(pattern, names)):
            counts, names = [Count("", days, is_date=True)], rest
            break
    parts = list(zip(*map(NUMBER.split, names), strict=True))
    for before, texts in zip(parts[::2], parts[1::2], strict=False):
        texts = tuple(text.replace(",", ".").replace("p", ".") for text in texts)
        word = match[1] if (match := _WORD.search(before[0])) else ""
        if _is_dotted_pair(before[0], Count(word, []), texts):
            whole, fraction = zip(*(map(int, text.split(".")) for text in texts), strict=True)
            counts += [Count(word, list(whole)), Count("", list(fraction))]
        else:
            is_whole = all(text.lstrip("-").isdigit() and len(text) < 19 for text in texts)
            counts.append(Count(word, [*map(int if is_whole else float, texts)]))
    return counts


def _days(pattern: re.Pattern, names: Sequence[str]) -> list[float]:
    """The first date in each name; none unless all have one."""
    dates = []
    for name in names:
        if not (match := pattern.search(name)):
            return []
        year, _, month, day, only_month, *clock = match.groups()
        if only_month and any(clock):
            return []
        time = ":".join(part or "00" for part in clock)
        dates.append(f"{year}-{month or only_month}-{day or '01'}T{time}")
    try:
        days = days_of(np.array(dates))
    except ValueError:
        return []
    # Six digits are more often a step's number, unless they count month by month.
    is_doubtful = bool(match and len(match[0]) == 6) and not np.any(np.diff(np.unique(days)) <= 31)
    return [] if is_doubtful else list(days.tolist())


def _is_dotted_pair(before: str, count: Count, texts: Sequence[str]) -> bool:
    """Whether 1.9 and 1.10 are a number and a counter, as in case1.10, and not decimals."""
    if not all(re.fullmatch(r"\d+\.\d+", text) for text in texts):
        return False
    fractions = [text.partition(".")[2] for text in texts]
    widths = {*map(len, fractions)}
    if len(widths) > 1:  # No program writes decimals as 1.9 and as 1.10.
        return any(len(fraction) > 1 and fraction.endswith("0") for fraction in fractions)
    steps = np.unique([*map(int, fractions)])
    is_counter = min(widths) > 1 and steps[0] <= 1 and np.all(np.diff(steps) == 1)
    is_in_word = before[-1:].isalpha() and not count.is_time
    return is_in_word and (is_run_word(count.word) or bool(is_counter))
