"""Confidence across restarts, by zigzag persistence.

Subsets S1, S2... are de-noised on their own. A class that lives along S1 -> S1 + S2 <- S2 -> ...
is the same class in each of them, not merely one that each happens to have.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from morse_atlas.core.clouds.barcode import Barcode
from morse_atlas.core.clouds.denoising import run_on
from morse_atlas.core.clouds.sampling import even_rows
from morse_atlas.core.clouds.settings import DenoiseSettings
from morse_atlas.core.errors import require
from morse_atlas.core.parameters import MAX_SEED
from morse_atlas.core.reporting import progress, progress_to

# Zigzags take no shortcuts, so each subset is thinned to what shows its shape at one scale.
_SPACING = 0.25  # Of that scale.
_MOST_VERTICES = (200, 100, 40)  # By dimension.


def restarted(points: np.ndarray, settings: DenoiseSettings, count: int) -> list[np.ndarray]:
    """Other subsets of the centred points, each de-noised by the same procedure."""
    subsets = []
    for restart in range(count):
        progress("Restarting", restart, count)
        seed = (settings.seed + 1 + restart) % MAX_SEED
        with progress_to(None):
            subsets.append(run_on(points, replace(settings.with_drawn_subset(), seed=seed)))
    return [run.stop.points for run in subsets]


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
    nets = [s[even_rows(s, _MOST_VERTICES[dimension], _SPACING * scale)] for s in subsets]
    spans = _simplex_spans(nets, dimension + 1, scale)
    filtration = dionysus.Filtration([list(simplex) for simplex in spans])
    _, diagrams, _ = dionysus.zigzag_homology_persistence(filtration, list(spans.values()))
    stations = 2 * np.arange(1, len(subsets) + 1)
    classes = diagrams[dimension] if dimension < len(diagrams) else []
    counts = (int(np.sum((c.birth <= stations) & (stations < c.death))) for c in classes)
    return sorted(filter(None, counts), reverse=True)


def _simplex_spans(
    nets: list[np.ndarray], top_dimension: int, scale: float
) -> dict[tuple[int, ...], list[int]]:
    """When each simplex enters and leaves. Net i stands alone at time 2i + 2, unions between."""
    gudhi = require("gudhi", "A barcode")
    sizes = [len(net) for net in nets]
    owners, starts = np.repeat(np.arange(len(nets)), sizes).tolist(), np.cumsum([0, *sizes]).tolist()
    spans = {}
    for index, union in enumerate(pairwise(nets) if len(nets) > 1 else [nets]):
        rips = gudhi.RipsComplex(points=np.concatenate(union), max_edge_length=scale)
        for vertices, _ in rips.create_simplex_tree(top_dimension).get_simplices():
            simplex = tuple(starts[index] + vertex for vertex in vertices)
            first, last = owners[simplex[0]], owners[simplex[-1]]
            spans[simplex] = [2 * last + 1, 2 * first + 4]
    return spans
