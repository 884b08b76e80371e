"""Confidence across restarts, by zigzag persistence.

Subsets S1, S2... are de-noised on their own. A class that lives along S1 -> S1 + S2 <- S2 -> ...
is the same class in each of them, not merely one that each happens to have.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.barcode import Barcode
from morse_atlas.core.clouds.denoising import run_on
from morse_atlas.core.clouds.sampling import farthest_rows
from morse_atlas.core.clouds.settings import DenoiseSettings
from morse_atlas.core.errors import require
from morse_atlas.core.parameters import MAX_SEED
from morse_atlas.core.reporting import progress, progress_to

# Zigzag persistence is slow, so each subset is thinned to a net for the scale of the bar.
_SPACING = 0.25  # Of that scale.
_MAX_VERTICES = (200, 100, 30)  # By dimension.


def restarted(points: np.ndarray, settings: DenoiseSettings, count: int) -> list[np.ndarray]:
    """Other subsets of the centred points, each de-noised by the same procedure."""
    subsets = []
    for restart in range(count):
        progress("Restarting", restart, count)
        seed = (settings.seed + 1 + restart) % MAX_SEED
        with progress_to(None):
            subsets.append(run_on(points, replace(settings.with_drawn_subset(), seed=seed)))
    return [run.points for run in subsets]


def count_restarts(barcode: Barcode, subsets: list[np.ndarray]) -> None:
    """Follow the significant bars, and the longest of each dimension, through the subsets."""
    barcode.restarts = len(subsets)
    for dimension in range(barcode.max_dimension + 1):
        bars = barcode.of_dimension(dimension)
        for bar in bars:
            if np.isinf(bar.death):
                bar.restarts = len(subsets)
            elif bar.significant or bar is bars[0]:
                scale = (bar.birth + bar.death) / 2
                # Classes alive together are paired with the bars by rank.
                alive = [other for other in bars if other.birth <= scale < other.death]
                rank = sum(other.length > bar.length for other in alive)
                lives = lifetimes(subsets, dimension, scale)
                bar.restarts = lives[rank] if rank < len(lives) else 0


def lifetimes(subsets: list[np.ndarray], dimension: int, scale: float) -> list[int]:
    """Through how many subsets in a row each class of their Rips complexes lives; most first."""
    dionysus = require("dionysus", "Confidence across restarts", "dionysus==2.1.1")
    nets = [s[farthest_rows(s, _MAX_VERTICES[dimension], _SPACING * scale)] for s in subsets]
    spans = _simplex_spans(nets, dimension + 1, scale)
    filtration = dionysus.Filtration([list(simplex) for simplex in spans])
    _, diagrams, _ = dionysus.zigzag_homology_persistence(filtration, list(spans.values()))
    times = 2 * np.arange(1, len(subsets) + 1)
    classes = diagrams[dimension] if dimension < len(diagrams) else []
    counts = (int(np.sum((c.birth <= times) & (times < c.death))) for c in classes)
    return sorted(filter(None, counts), reverse=True)


def _simplex_spans(
    nets: list[np.ndarray], top_dimension: int, scale: float
) -> dict[tuple[int, ...], list[int]]:
    """When each simplex enters and leaves. Net i stands alone at time 2i + 2, unions between."""
    sizes = [len(net) for net in nets]
    owners, starts = np.repeat(np.arange(len(nets)), sizes), np.cumsum([0, *sizes])
    spans = {}
    for index, union in enumerate(pairwise(nets) if len(nets) > 1 else [nets]):
        for vertices in _needed_simplices(union, top_dimension, scale):
            simplex = tuple(sorted(int(starts[index]) + vertex for vertex in vertices))
            first, last = int(owners[simplex[0]]), int(owners[simplex[-1]])
            spans[simplex] = [2 * last + 1, 2 * first + 4]
    return spans


def _needed_simplices(
    union: Sequence[np.ndarray], top_dimension: int, scale: float
) -> list[list[int]]:
    """The union's Rips complex, with only those top simplices that fill a hole.

    The others change nothing below the top dimension, yet would take nearly all the time. Each
    net's own simplices come first, so that its holes are filled when it stands alone too.
    """
    tree = require("gudhi", "A barcode").SimplexTree()
    points = np.concatenate(union)
    is_first = np.arange(len(points)) < len(union[0])
    tree.insert_batch(np.arange(len(points))[None], np.zeros(len(points)))
    edges = np.argwhere(np.triu(cdist(points, points) <= scale, 1)).T
    tree.insert_batch(edges, (is_first[edges[0]] != is_first[edges[1]]).astype(float))
    tree.expansion(top_dimension)
    tree.compute_persistence(homology_coeff_field=2, min_persistence=-1)
    filling = [death for _, death in tree.persistence_pairs() if len(death) == top_dimension + 1]
    return [vertices for vertices, _ in tree.get_skeleton(top_dimension - 1)] + filling
