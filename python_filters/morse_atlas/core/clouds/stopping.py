"""Early stopping of the de-noising, before it erases a prominent loop."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from morse_atlas.core.clouds.complexes import persistence, rips_complex
from morse_atlas.core.clouds.defaults import RESOLUTION, SUBSET_SIZE
from morse_atlas.core.clouds.iteration import Ascent
from morse_atlas.core.clouds.sampling import farthest_rows
from morse_atlas.core.reporting import progress

_MIN_LENGTH_RATIO = 0.75  # Of a loop's bar, to the longest that it has been.
_CHECKPOINTS = (0, 4, 15, 50)


@dataclass(frozen=True)
class Stop:
    """The points after so many iterations of an ascent."""

    ascent: Ascent
    iterations: int
    points: np.ndarray
    is_early: bool = False


def stop_early(ascent: Ascent, limit: int) -> Stop:
    """Iterate up to the limit, or to the last checkpoint that keeps every prominent loop."""
    iterations, kept, longest = 0, ascent.start, np.empty(0)
    for iteration, points in enumerate(islice(ascent, limit + 1)):
        progress("De-noising", iteration, limit)
        if iteration not in (*_CHECKPOINTS, limit):
            continue
        rips = rips_complex(points[farthest_rows(points, SUBSET_SIZE)])
        lengths = np.append(np.diff(persistence(rips, 1)[1]), np.zeros_like(longest))
        if np.any(lengths[: len(longest)] < _MIN_LENGTH_RATIO * longest):
            return Stop(ascent, iterations, kept, is_early=True)
        lengths[: len(longest)] = np.maximum(lengths[: len(longest)], longest)
        iterations, kept, longest = iteration, points, lengths[lengths >= RESOLUTION * ascent.sigma]
    return Stop(ascent, iterations, kept)
