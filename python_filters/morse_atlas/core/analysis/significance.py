"""Whether two sides differ by more than chance, if their members allow a test."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morse_atlas.core.analysis.design import design_of
from morse_atlas.core.analysis.permutations import adjusted_p_values
from morse_atlas.core.analysis.settings import USUAL_LEVEL, PermutationSettings
from morse_atlas.core.analysis.sides import Sides
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import log
from morse_atlas.core.time.series import numbers_of, runs_of

_AUTO_LEVEL = 0.02
CIRCULAR, TOO_FEW = "the sides were found from these images", "there are too few independent units"


@dataclass(frozen=True, eq=False)
class Significance:
    """p_values, level and caveat are those of a `Comparison`. used: for the provenance."""

    p_values: np.ndarray | None
    level: float | None
    caveat: str
    used: dict[str, Any] = field(default_factory=dict)


def auto_level(least_p_value: float) -> float:
    return min(max(least_p_value, _AUTO_LEVEL), USUAL_LEVEL)


def units_of(columns: MemberTable, runs: str = "") -> tuple[np.ndarray, str]:
    """Number each member's independent unit: its run, or its value of the column `runs`.

    The second result is a clause for the p-value's sentence if that column splits a run.
    """
    declared = runs_of(columns)
    units = numbers_of([columns[runs]], len(declared)) if runs else declared
    splits = numbers_of([units, declared], len(units)).max() > declared.max()
    return units, f"provided that the values of {runs} are independent within a run" * bool(splits)


def permutation_test(
    values: np.ndarray,
    columns: MemberTable,
    sides: Sides,
    settings: PermutationSettings,
    runs: str = "",
    noun: str = "",
) -> Significance:
    """Test (member, channel, *space) images, or (member, measure) numbers in any units.

    All members must be on a side. runs: the column of the independent runs, if the user names one.
    noun: what messages call one unit, if the rows stand for more than members.
    """
    if sides.from_images:
        return Significance(None, None, CIRCULAR)
    untested = np.full(values.shape[1:], np.nan)
    is_featureless = "NoFeatures" in columns.named("measure") and columns["NoFeatures"].all()
    if (is_featureless and values.ndim > 2) or all(np.array_equal(v, values[0]) for v in values):
        return Significance(untested, None, "the images are blank or all alike")
    units, proviso = units_of(columns, runs)
    design = design_of(columns, sides.values, units)
    names = [n for n in ([runs] if runs else columns.named("run")) if len({*columns[n]}) > 1]
    noun = (noun or design.noun) + "s" * (len(design) != 1)
    noun += f" ({', '.join(names)})" * (design.noun == "run" and bool(names))
    used = {"blocks": noun, "units": len(design)}
    least = max(design.least_p_value, 1 / (settings.permutations + 1))
    level = auto_level(least) if settings.level == AUTO else settings.level
    if least > level:
        remedy = _remedy(columns) if design.least_p_value > level else "Use more permutations."
        log.warning(
            f"With {len(design):,} {noun}, no p-value can be under {least:.2g}, so there is no test"
            f" at level {level:.2g}. {remedy}"
        )
        return Significance(untested, None, TOO_FEW, used)
    is_exact = design.relabellings <= settings.permutations + 1
    ways = f"all {design.relabellings:,}" if is_exact else f"{settings.permutations:,} random"
    verb = "shifts the label of" if design.noun == "step" else "relabels"
    log.info(f"The test {verb} {len(design):,} {noun}, in {ways} ways.")
    if values.ndim == 2:
        values = (values / values.std(axis=0).clip(np.finfo(np.float32).tiny))[..., np.newaxis]
    p_values = adjusted_p_values(values, design, settings.permutations, settings.seed)
    caveat = ", ".join(filter(None, [proviso, sides.caveat]))
    return Significance(p_values.reshape(untested.shape), level, caveat, used)


def _remedy(columns: MemberTable) -> str:
    levels = columns.named("level")[:1]
    return (
        "A test takes four runs on each side, six runs that are on both, or a label that"
        " comes and goes over ten steps."
    ) + "".join(f" If the values of {n} are independent runs, set runs to {n}." for n in levels)
