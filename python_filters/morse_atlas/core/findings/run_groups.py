"""Two groups of runs, and the test of whether their tracks differ."""

from dataclasses import dataclass, replace

import numpy as np

from morse_atlas.core.analysis.comparison import compared_rows
from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings
from morse_atlas.core.analysis.sides import Sides, sides_by
from morse_atlas.core.analysis.significance import Significance, permutation_test, units_of
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.findings.settings import RunTestSettings
from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import Columns
from morse_atlas.core.time.series import numbers_of, series_of

_ALIKE_WITHIN = 1.1  # The ratio of the sides' run lengths, past which the test gets a caveat.


@dataclass(frozen=True, eq=False)
class RunGroups:
    """The units of a comparison. A run that is on both sides is one unit on each.

    of_member: each member's unit, or the number of units if it is on no side.
    columns, sides: a row for each unit.
    """

    of_member: np.ndarray
    columns: MemberTable
    sides: Sides
    proviso: str

    @classmethod
    def of(cls, members: MemberTable, choice: SideSettings) -> "RunGroups":
        sides = sides_by(members, choice)
        if any(np.ptp(np.nan_to_num(sides.values[rows])) for rows in series_of(members)):
            raise AtlasError(
                f"{choice.by} changes within a series, but tracks are compared by whole runs."
                " Choose a column that has one value for each run."
            )
        rows = compared_rows(members, sides, choice.runs)
        runs, proviso = units_of(members.take(rows), choice.runs)
        units = numbers_of([runs, sides.values[rows]], len(rows))
        firsts = np.unique(units, return_index=True)[1]
        of_member = np.full(len(sides.signs), len(firsts))
        of_member[rows] = units
        columns = MemberTable({"MemberId": np.arange(len(firsts)), "Run": runs[firsts]})
        return cls(of_member, columns, sides.take(rows[firsts]), proviso)

    def __len__(self) -> int:
        return len(self.sides.signs)

    @property
    def signs(self) -> np.ndarray:
        """Each member's side, as 1, -1 or 0."""
        return np.asarray(np.append(self.sides.signs, 0)[self.of_member])

    def test(
        self, measures: Columns, durations: np.ndarray, settings: RunTestSettings
    ) -> tuple[Significance, Columns]:
        """Test measures of (unit, quantity, *space) at once. Return also each one's p-values."""
        parts = [_scaled(values[: len(self)]) for values in measures.values()]
        values = np.hstack(parts)[..., np.newaxis]
        test = PermutationSettings(**settings.as_dict())
        found = permutation_test(values, self.columns, self.sides, test, noun="run")
        if found.level is None or found.p_values is None:
            return found, {}
        short, long = sorted(durations[: len(self)][self.sides.signs == s].mean() for s in (1, -1))
        uneven = "but the sides' runs differ in length, which alone can cause a difference"
        caveats = [found.caveat, self.proviso, uneven * bool(long > _ALIKE_WITHIN * short)]
        p_values = np.split(found.p_values.ravel(), np.cumsum([part.shape[1] for part in parts]))
        found = replace(found, caveat=", ".join(filter(None, caveats)))
        return found, dict(zip(measures, p_values, strict=False))


def _scaled(values: np.ndarray) -> np.ndarray:
    """Flatten each unit's quantities, each scaled so that it varies by 1 where it varies most.

    Where a unit has no value, as without tracks, it gets the mean of those that have one.
    """
    values = values.reshape(*values.shape[:2], -1)
    is_known = np.isfinite(values)
    means = values.sum(axis=0, where=is_known) / is_known.sum(axis=0).clip(1)
    deviations = np.where(is_known, values - means, 0)
    # Differences that are only rounding must not be blown up.
    scales = np.maximum(deviations.std(axis=0), 1e-6 * np.abs(means)).max(axis=1, keepdims=True)
    return np.asarray(deviations / np.where(scales, scales, 1)).reshape(len(values), -1)
