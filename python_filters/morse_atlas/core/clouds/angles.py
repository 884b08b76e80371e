"""Every point's angle around the significant loops, as arrays and as columns."""

from collections.abc import Sequence

import numpy as np

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.loops import Loop


def angles_of(data: Data, loops: Sequence[Loop]) -> tuple[np.ndarray, np.ndarray]:
    """The (point, loop) angles in turns, and the first loop that each point is on, from 1, or 0.

    An angle starts at the first point, and on the whole grows with time, or else with the row.
    """
    order = np.arange(len(data.points)) if data.times is None else np.argsort(data.times)
    angles, own = np.zeros((len(order), len(loops))), np.zeros(len(order), int)
    for number, loop in enumerate(loops):
        turns, is_on = loop.locate(data.points)
        sense = 1 if np.sin(2 * np.pi * np.diff(turns[order])).sum() >= 0 else -1
        # Twice, as the remainder of a tiny negative number rounds to 1.
        angles[:, number] = sense * (turns - turns[order[0]]) % 1 % 1
        own[is_on & (own == 0)] = number + 1
    return angles, own
