"""Vietoris-Rips and lazy witness complexes, and their persistence by GUDHI.

Both are flag complexes, so the matrix of the edges' filtration values determines them.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.sampling import SAMPLE_SIZE, farthest_rows, random_rows
from morse_atlas.core.clouds.settings import BarcodeSettings
from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.kernels import kernel
from morse_atlas.core.parameters import AUTO

_DEFAULT_VERTICES = (200, 200, 100)  # By highest dimension.
_DEFAULT_LANDMARKS = 100
# By highest dimension. At these sizes a clean circle takes 1.3 GB, and a clean sphere 0.5 GB.
_MAX_SIMPLICES = (10**7, 2 * 10**8, 2 * 10**8)


@dataclass(frozen=True)
class Complex:
    vertices: np.ndarray
    edges: np.ndarray


def vertex_count(points: int, settings: BarcodeSettings) -> int:
    """How many vertices the complex gets. Refuses a number that could exhaust memory."""
    top = settings.max_dimension
    if settings.vertices != AUTO:
        count = min(settings.vertices, points)
    elif settings.complex == "witness":
        count = min(_DEFAULT_LANDMARKS, (points + 1) // 2)  # Landmarks need others to witness them.
    else:
        count = min(_DEFAULT_VERTICES[top], points)
    if (simplices := math.comb(count, top + 2)) > _MAX_SIMPLICES[top]:
        most = int((_MAX_SIMPLICES[top] * math.factorial(top + 2)) ** (1 / (top + 2)))
        raise AtlasError(
            f"{count:,} vertices span {simplices:.1e} simplices for dimension {top}, which could"
            f" exhaust memory. Set vertices to {most:,} or fewer, or to auto."
        )
    return count


def complex_on(
    points: np.ndarray, count: int, settings: BarcodeSettings, random: np.random.Generator
) -> Complex:
    sample = points[random_rows(len(points), max(SAMPLE_SIZE, count), random)]
    thin_evenly = settings.thinning == "even" and count < len(sample)
    vertices = sample[farthest_rows(sample, count)] if thin_evenly else sample[:count]
    if settings.complex == "rips":
        return rips_complex(vertices)
    distances = cdist(vertices, sample)
    rank = min(settings.witness_rank, len(vertices))
    discounts = np.sort(distances, axis=0)[rank - 1] if rank else 0
    return Complex(vertices, _witnessed_edges(distances - discounts))


def rips_complex(points: np.ndarray) -> Complex:
    return Complex(points, cdist(points, points))


@kernel
def _witnessed_edges(distances: np.ndarray) -> np.ndarray:
    """An edge appears once some witness is within reach of both ends. In: (landmark, witness)."""
    edges = np.zeros((len(distances), len(distances)))
    for first in range(len(distances)):
        for second in range(first):
            scale = np.inf
            for witness in range(distances.shape[1]):
                scale = min(scale, max(distances[first, witness], distances[second, witness]))
            edges[first, second] = edges[second, first] = max(scale, 0)
    return edges


def persistence(of: Complex, max_dimension: int) -> list[np.ndarray]:
    """For each dimension the (birth, death) pairs, longest first, with coefficients modulo 2."""
    rips = require("gudhi.sklearn.rips_persistence", "A barcode", "gudhi").RipsPersistence(
        list(range(max_dimension + 1)), input_type="full distance matrix", homology_coeff_field=2
    )
    diagrams = [np.reshape(pairs, (-1, 2)) for pairs in rips.fit_transform([of.edges])[0]]
    return [pairs[np.argsort(pairs[:, 0] - pairs[:, 1], kind="stable")] for pairs in diagrams]


def cocycles(of: Complex, prime: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """The loops' (birth, death) pairs, and for each a cocycle as (vertex, vertex, value) rows."""
    ripser = require("ripser", "Following a loop", "ripser").ripser
    found = ripser(of.edges, distance_matrix=True, coeff=prime, do_cocycles=True)
    return found["dgms"][1], found["cocycles"][1]
