"""A barcode, and what was concluded about each of its bars."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

from morse_atlas.core.tables import Columns, beside, join_rows, take_rows

if TYPE_CHECKING:
    from morse_atlas.core.clouds.loops import Loop

FEATURES = ("components", "loops", "voids")


def unresolved_up_to(level: float) -> float:
    """A p-value between the level and this leaves its dimension unresolved."""
    return min(5 * level, 0.5)


class Unresolved(int):
    """A Betti number that may be higher. It counts as the number of significant bars.

    >>> Unresolved(0, "More points would help."), Unresolved(2, "") == 2
    (unresolved, True)
    """

    advice: str

    def __new__(cls, count: int, advice: str = "") -> "Unresolved":
        number = super().__new__(cls, count)
        number.advice = advice
        return number

    def __repr__(self) -> str:
        return f"unresolved (at least {int(self)})" if self else "unresolved"


class Finding(Enum):
    SIGNIFICANT = "significant"
    NOT_JUDGED = "not judged"
    TOO_SHORT = "no longer than in hole-free data"
    UNRESOLVED = "unresolved"
    NO_GAP = "no gap in the data"
    SPANS_A_GAP = "closes across a gap"
    NO_RETURN = "the series only crosses itself"


@dataclass
class Bar:
    dimension: int
    birth: float
    death: float
    finding: Finding = Finding.NOT_JUDGED
    restarts: int | None = None
    p_value: float = np.nan
    loop: "Loop | None" = field(default=None, repr=False, compare=False)

    @property
    def length(self) -> float:
        return self.death - self.birth

    @property
    def significant(self) -> bool:
        return self.finding is Finding.SIGNIFICANT

    @property
    def is_candidate(self) -> bool:
        """Whether it is significant or unresolved."""
        return self.finding in (Finding.SIGNIFICANT, Finding.UNRESOLVED)

    def judge(self, p_value: float, level: float) -> None:
        self.p_value = min(p_value, 1.0)
        if p_value <= level * (1 + 1e-9):
            self.finding = Finding.SIGNIFICANT
        elif p_value <= unresolved_up_to(level) * (1 + 1e-9):
            self.finding = Finding.UNRESOLVED
        else:
            self.finding = Finding.TOO_SHORT


@dataclass(frozen=True)
class Diagram:
    """The judged bars of one dimension, longest first, as one test saw them.

    source: what the test looked at; null_length: how long a significant bar has to be.
    """

    source: str
    bars: list[Bar]
    null_length: float

    @property
    def strength(self) -> tuple[int, int]:
        """The numbers of significant and of unresolved bars, by which tests are compared."""
        return self.count(), self.count(Finding.UNRESOLVED)

    def count(self, finding: Finding = Finding.SIGNIFICANT) -> int:
        return sum(bar.finding is finding for bar in self.bars)


@dataclass
class Barcode:
    """Bars by dimension, longest first.

    null_lengths, sources: for each dimension, as in `Diagram`.
    null_runs: how often the treatment was replayed on hole-free data.
    advice: for each unresolved dimension, why it is and what would help.
    """

    bars: list[Bar]
    max_dimension: int
    vertices: int
    null_lengths: list[float] = field(default_factory=list)
    null_runs: int = 0
    restarts: int = 0
    sources: list[str] = field(default_factory=list)
    advice: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Columns, found: Mapping[str, Any]) -> "Barcode":
        """Build it again, without its loops, from its `bar_columns` and its `findings`."""
        findings = {finding.value: finding for finding in Finding}
        kinds = [findings.get(text, Finding.NOT_JUDGED) for text in columns["Finding"]]
        counts = columns.get("Restarts", np.full(len(kinds), np.nan))
        restarts = [None if np.isnan(count) else int(count) for count in counts]
        spans = (columns[name].tolist() for name in ("Dimension", "Birth", "Death"))
        bars = [*map(Bar, *spans, kinds, restarts, columns["PValue"])]
        lengths = dict(zip(columns["Dimension"], columns["NullLength"], strict=True))
        return cls(
            bars,
            found["max_dimension"],
            found["vertices"],
            [lengths.get(dimension, 0.0) for dimension in range(len(found["betti_numbers"]))],
            found["null_runs"],
            found["restarts"],
            [*found["sources"]],
            {FEATURES.index(name): advice for name, advice in found["unresolved"].items()},
        )

    @property
    def betti_numbers(self) -> tuple[int, ...]:
        """How many bars of each dimension are significant; empty if they were not judged."""
        dimensions = range(len(self.null_lengths))
        counts = enumerate(sum(bar.significant for bar in self.of_dimension(d)) for d in dimensions)
        return tuple(Unresolved(n, self.advice[d]) if d in self.advice else n for d, n in counts)

    @property
    def loops(self) -> list["Loop"]:
        """The significant loops, longest bar first."""
        return [bar.loop for bar in self.bars if bar.significant and bar.loop]

    @property
    def end(self) -> float:
        """Where to cut off the bar that never dies: a little past all others."""
        return 1.1 * max((bar.death for bar in self.bars[1:]), default=0) or 1.0

    def of_dimension(self, dimension: int) -> list[Bar]:
        return [bar for bar in self.bars if bar.dimension == dimension]

    def summary(self) -> str:
        if not self.null_lengths:
            return "Bars not judged"
        return ", ".join(map(_in_words, self.betti_numbers, FEATURES))

    def bar_columns(self) -> Columns:
        null_lengths = self.null_lengths or [np.nan] * (self.max_dimension + 1)
        columns = {
            "Dimension": np.array([bar.dimension for bar in self.bars]),
            "Birth": np.array([bar.birth for bar in self.bars]),
            "Death": np.array([bar.death for bar in self.bars]),
            "Length": np.array([bar.length for bar in self.bars]),
            "NullLength": np.array([null_lengths[bar.dimension] for bar in self.bars]),
            "Significant": np.array([bar.significant for bar in self.bars], np.uint8),
            "Finding": np.array([bar.finding.value for bar in self.bars]),
            "PValue": np.array([bar.p_value for bar in self.bars]),
            "Source": np.array([self.sources[bar.dimension] for bar in self.bars]),
        }
        if self.restarts:
            columns["Restarts"] = np.array([bar.restarts for bar in self.bars], float)
        return columns

    def betti_columns(self) -> Columns:
        counts = {f"Betti{d}": np.array([int(n)]) for d, n in enumerate(self.betti_numbers)}
        return counts | {"Verdict": np.array([self.summary()])} if counts else {}


def _in_words(count: int, features: str) -> str:
    plain = f"{int(count)} {features[:-1] if count == 1 else features}"
    if not isinstance(count, Unresolved):
        return plain
    return f"{plain} or more (unresolved)" if count else f"{features} unresolved"


@dataclass(frozen=True)
class Barcodes:
    """One barcode for each value of a grouping column; without such a column, one under None."""

    group_by: str
    groups: dict[Any, Barcode]

    @classmethod
    def of(cls, columns: Columns, group_by: str, found: Mapping[str, Any]) -> "Barcodes":
        """found: the settings, and the `findings`."""
        if not group_by:
            return cls("", {None: Barcode.of(columns, found)})
        values = [*columns.values()][-1]
        own = {v: take_rows(columns, values == v) for v in dict.fromkeys(values.tolist())}
        groups = found["groups"]
        return cls(group_by, {v: Barcode.of(own[v], {**found, **groups[str(v)]}) for v in own})

    @property
    def findings(self) -> dict[str, Any]:
        """The Betti numbers and how they were found, for settings.json."""
        found = {
            str(value): {
                "betti_numbers": tuple(map(int, barcode.betti_numbers)),
                "unresolved": {FEATURES[d]: advice for d, advice in barcode.advice.items()},
                "sources": barcode.sources,
                "vertices": barcode.vertices,
                "null_runs": barcode.null_runs,
            }
            for value, barcode in self.groups.items()
        }
        return {"groups": found} if self.group_by else found["None"]

    def bar_columns(self) -> Columns:
        return self._joined(Barcode.bar_columns)

    def betti_columns(self) -> Columns:
        return self._joined(Barcode.betti_columns)

    def _joined(self, columns_of: Callable[[Barcode], Columns]) -> Columns:
        tables = [columns_of(barcode) for barcode in self.groups.values()]
        lengths = [max(map(len, table.values()), default=0) for table in tables]
        labels = {self.group_by: np.repeat([*self.groups], lengths)} if self.group_by else {}
        return beside(join_rows(tables, lengths), labels)
