"""Every point's angle around the significant loops, as arrays and as columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.loops import Loop
from morse_atlas.core.tables import Columns

LOOP, OWN_ANGLE = "Loop", "LoopAngle"


@dataclass(frozen=True)
class Angles:
    """For each row of a table, what `angles_of` finds within the row's group."""

    turns: np.ndarray
    own_loops: np.ndarray

    @classmethod
    def of(cls, rows: int, groups: Sequence[tuple[Data, Sequence[Loop]]]) -> "Angles":
        turns = np.full((rows, max(len(loops) for _, loops in groups)), np.nan)
        own_loops = np.zeros(rows, int)
        for data, loops in groups:
            turns[data.rows, : len(loops)], own_loops[data.rows] = angles_of(data, loops)
        return cls(turns, own_loops)

    @property
    def columns(self) -> Columns:
        """Loop, and the angles around the first, second... loop as Angle, Angle2..."""
        names = ["Angle", *(f"Angle{number + 1}" for number in range(1, self.turns.shape[1]))]
        return {LOOP: self.own_loops} | dict(zip(names, self.turns.T, strict=False))

    @property
    def drawn_columns(self) -> Columns:
        """The same, and each row's angle around its own loop, to colour all loops at once."""
        padded = np.pad(self.turns, ((0, 0), (1, 0)), constant_values=np.nan)
        return self.columns | {OWN_ANGLE: padded[np.arange(len(padded)), self.own_loops]}


def angles_of(data: Data, loops: Sequence[Loop]) -> tuple[np.ndarray, np.ndarray]:
    """The (point, loop) angles in turns, and the first loop that each point is on, from 1, or 0.

    An angle starts at the first point, and on the whole grows with time, or else with the row.
    """
    order = data.time_order
    angles, own = np.zeros((len(order), len(loops))), np.zeros(len(order), int)
    for number, loop in enumerate(loops):
        turns, is_on = loop.locate(data.points)
        sense = 1 if np.sin(2 * np.pi * np.diff(turns[order])).sum() >= 0 else -1
        # Twice, as the remainder of a tiny negative number rounds to 1.
        angles[:, number] = sense * (turns - turns[order[0]]) % 1 % 1
        own[is_on & (own == 0)] = number + 1
    return angles, own
