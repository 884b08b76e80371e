"""Whether the density of the data has the components and the loops that treated points show.

De-noising can break a thin shape into clumps, and draw a ring on a slope of the density.
"""

import numpy as np
from scipy.sparse import lil_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.complexes import Complex
from morse_atlas.core.clouds.gaussians import Gaussians
from morse_atlas.core.clouds.neighbours import NeighbourGraph

_MAX_DENSITY_RATIO = 0.15  # Of the lower mode. Two Gaussians reach it about 5 deviations apart.


def is_sparser_inside(line: np.ndarray, density: Gaussians) -> bool:
    """Tell whether the density at the centre of a closed line is lower than all along it."""
    return bool(density.at(line.mean(axis=0, keepdims=True))[0][0] < density.at(line)[0].min())


def are_gaps(
    scales: list[float], built: Complex, sample: np.ndarray, density: Gaussians
) -> list[bool]:
    """Tell for each scale whether the components that merge there are separate clusters.

    As in ToMATo (Chazal et al., 2013), they are if every path between their modes in the neighbour
    graph descends far below both. De-noising may break a cluster into pieces that each lie across
    one gap from another, so a gap counts only at its largest scale.
    """
    if not scales:
        return []
    counts = len(sample) * density.at(sample)[0]
    edges, owners = NeighbourGraph(sample).edges, cdist(sample, built.vertices).argmin(axis=1)
    counted = lil_matrix(edges.shape, dtype=bool)  # Joins the modes of the gaps so far.

    def is_gap(scale: float) -> bool:
        labels = connected_components(built.edges < (1 - 1e-6) * scale)[1]
        between = np.where(labels[:, None] == labels, np.inf, built.edges)
        ends = labels[list(np.unravel_index(between.argmin(), between.shape))]
        own = counts * (labels[owners] == ends[:, None])
        # Each point counts itself, so a handful of outliers is too few to be a cluster.
        if (level := _MAX_DENSITY_RATIO * own.max(axis=1).min()) <= 1:
            return False
        above = counts >= level
        paths = edges.multiply(above).multiply(above[:, None]) + counted
        clusters, (first, second) = connected_components(paths > 0)[1], own.argmax(axis=1)
        counted[first, second] |= (is_new := bool(clusters[first] != clusters[second]))
        return is_new

    found = {scale: is_gap(scale) for scale in sorted({*scales}, reverse=True)}
    return [found[scale] for scale in scales]
