"""Whether a bar owes its life to a gap in the data, or only to one among the vertices.

De-noising tears thin shapes into beads, and thinning leaves holes. Neither is a gap in the data.
"""

import numpy as np

from morse_atlas.core.clouds.complexes import Complex

_TUBE_RADIUS = 3.0  # In sigmas, like the next two.
_OVERHANG = 4.0  # How far past an edge's ends the peaks are sought.
_BLUR = 0.5
_STATIONS = 96
_VALLEY = 0.11  # Of the lower peak. Two Gaussian clusters reach it about 5 deviations apart.
_MOST_TIES = 16


def spans_a_gap(scale: float, on: Complex, sample: np.ndarray, sigma: float) -> bool:
    """Whether the edge that appears at this scale crosses a gap between parts of the sample."""
    return all(_is_gap(*ends / sigma, sample / sigma) for ends in edges_at(scale, on))


def edges_at(scale: float, on: Complex) -> np.ndarray:
    """The edges that appear at this scale, as (edge, end, coordinate)."""
    mismatch = np.abs(on.edges - scale)
    np.fill_diagonal(mismatch, np.inf)
    return on.vertices[np.argwhere(np.triu(mismatch <= mismatch.min() + 1e-9 * scale))[:_MOST_TIES]]


def _is_gap(first: np.ndarray, second: np.ndarray, sample: np.ndarray) -> bool:
    """Count the points along a tube round the edge, and look for a valley between two peaks."""
    length = np.linalg.norm(second - first)
    if length == 0:
        return False
    offsets = sample - first
    along = offsets @ (second - first) / length
    along = along[np.einsum("ij,ij->i", offsets, offsets) - along**2 < _TUBE_RADIUS**2]

    def counts(start: float, stop: float) -> np.ndarray:
        stations = np.linspace(start, stop, _STATIONS)[:, None]
        return np.exp(-0.5 * np.minimum(((along - stations) / _BLUR) ** 2, 100)).sum(axis=1)

    peak = min(counts(-_OVERHANG, 0).max(), counts(length, length + _OVERHANG).max())
    # With one point added to the valley, a few strays are too little evidence for a gap.
    return bool(counts(0, length).min() + 1 < _VALLEY * peak)
