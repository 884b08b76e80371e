"""How often a member's nearest is of its own kind once it is altered, as a share of before.

The altered member is sought among the others as they were. KTH_TIPS is as in `pattern_quality`.
"""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.ndimage import rotate

import morse_atlas as ma
from benchmarks import pattern_sets
from benchmarks.measure import print_table
from benchmarks.pattern_quality import distances_to, latents
from benchmarks.pattern_sets import Labelled
from morse_atlas.core.reporting import muted


def _contrasted(fields: np.ndarray, power: float) -> np.ndarray:
    return np.asarray(40 * (fields - fields.min(axis=(1, 2), keepdims=True)) ** power + 7)


def _holed(fields: np.ndarray) -> np.ndarray:
    side, holed = fields.shape[1], fields.copy()
    holed[:, side // 6 : side // 2, side // 3 : 2 * side // 3] = np.nan
    return holed


ALTERATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Turned by 90°": lambda fields: np.rot90(fields, axes=(1, 2)),
    "By 30°": lambda fields: rotate(fields, 30, (1, 2), reshape=False, mode="reflect"),
    "Mirrored": lambda fields: fields[:, ::-1],
    "Shifted": lambda fields: np.roll(fields, (37, 59), (1, 2)),
    "Contrast, power 0.6": lambda fields: _contrasted(fields, 0.6),
    "Power 1.6": lambda fields: _contrasted(fields, 1.6),
    "A ninth is a hole": _holed,
}


def gray_scott_kinds(count: int) -> Labelled:
    members = ma.read_fields(f"patterns:{count}")
    fields = np.stack([*map(members.field, range(count))])
    return Labelled(fields, members.columns["Pattern"], np.arange(count))


def shares_kept(members: Labelled, model: str = "pattern") -> list[float]:
    """The share right before, and then that after each alteration, divided by it."""
    vectors = latents(members.fields, model)

    def right(asked: np.ndarray) -> float:
        nearest = distances_to(members, vectors, asked).argmin(axis=1)
        return float(np.mean(members.labels[nearest] == members.labels))

    before = right(vectors)
    after = (right(latents(alter(members.fields), model)) for alter in ALTERATIONS.values())
    return [before, *(share / before for share in after)]


def main(model: str = "pattern") -> None:
    with muted():
        sets = {"Gray-Scott's six kinds": gray_scott_kinds(240)}
        sets["Five kinds"] = pattern_sets.generated("Five kinds")
        if folder := os.environ.get("KTH_TIPS"):
            sets["KTH-TIPS"] = pattern_sets.kth_tips(Path(folder))
        rows = ([name, *shares_kept(members, model)] for name, members in sets.items())
        print_table(["", "Right before", *ALTERATIONS], rows)
