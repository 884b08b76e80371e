"""A barcode, and what was concluded about each of its bars."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from morse_atlas.core.tables import Columns, beside, join_rows

FEATURES = ("components", "loops", "voids")


class Finding(Enum):
    SIGNIFICANT = "significant"
    NOT_JUDGED = "not judged"
    TOO_SHORT = "no longer than in hole-free data"
    NO_GAP = "no gap in the data"
    SPANS_A_GAP = "closes across a gap"
    AMONG_STRAYS = "closes among strays"


@dataclass
class Bar:
    dimension: int
    birth: float
    death: float
    finding: Finding = Finding.NOT_JUDGED
    restarts: int | None = None

    @property
    def length(self) -> float:
        return self.death - self.birth

    @property
    def significant(self) -> bool:
        return self.finding is Finding.SIGNIFICANT


@dataclass
class Barcode:
    """Bars by dimension, longest first.

    null_lengths: for each dimension, the longest bar that `null_runs` hole-free runs made.
    """

    bars: list[Bar]
    max_dimension: int
    vertices: int
    null_lengths: list[float] = field(default_factory=list)
    null_runs: int = 0
    restarts: int = 0

    @property
    def betti_numbers(self) -> tuple[int, ...]:
        """How many bars of each dimension are significant; empty if they were not judged."""
        dimensions = range(len(self.null_lengths))
        return tuple(sum(bar.significant for bar in self.of_dimension(d)) for d in dimensions)

    @property
    def end(self) -> float:
        """Where to cut off the bar that never dies: a little past all others."""
        return 1.1 * max((bar.death for bar in self.bars[1:]), default=0) or 1.0

    def of_dimension(self, dimension: int) -> list[Bar]:
        return [bar for bar in self.bars if bar.dimension == dimension]

    def summary(self) -> str:
        if not self.null_lengths:
            return "Bars not judged"
        counts = zip(self.betti_numbers, FEATURES, strict=False)
        return ", ".join(f"{n} {name[:-1] if n == 1 else name}" for n, name in counts)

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
        }
        if self.restarts:
            columns["Restarts"] = np.array([bar.restarts for bar in self.bars], float)
        return columns

    def betti_columns(self) -> Columns:
        return {f"Betti{d}": np.array([count]) for d, count in enumerate(self.betti_numbers)}


@dataclass(frozen=True)
class Barcodes:
    """One barcode for each value of a grouping column; without such a column, one under None."""

    group_by: str
    groups: dict[Any, Barcode]

    @property
    def findings(self) -> dict[str, Any]:
        """For the record of a run."""
        found = {
            str(value): {
                "betti_numbers": barcode.betti_numbers,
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
