"""The draws of flat fields' probability images."""

import numpy as np

from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD
from morse_atlas.core.arcs.pixels import mark_edges
from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.counts import COUNTS, count_extrema, count_features
from morse_atlas.core.morse.extremum_graphs import flat_graphs
from morse_atlas.core.morse.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.morse.persistence import Pairs, pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.tracing import arc_edges, steepest_line


@subroutine
def _without_saddles_from(pairs: Pairs, ceiling: float) -> Pairs:
    """The same pairs, but that saddles of this persistence or more start no arcs. NaN keeps all."""
    persistence = np.empty(pairs.persistence.size)
    for k in range(persistence.size):
        persistence[k] = -1 if pairs.persistence[k] >= ceiling else pairs.persistence[k]
    return Pairs(persistence, pairs.descending, pairs.ascending)


@kernel
def draw_flat_batch(
    fields: np.ndarray,
    reliefs: np.ndarray,
    periodic: np.ndarray,
    noise: np.ndarray,
    thresholds: np.ndarray,
    levels: np.ndarray,
    pixel_of: np.ndarray,
    boundary_arcs: bool,
    pixels: np.ndarray,
    has_features: np.ndarray,
) -> None:
    """Fills `pixels` (member, family, pixel), and `has_features` from the middle draw."""
    count, height, width = fields.shape
    noisy = np.empty((height, width), np.float32)
    passed = np.zeros(pixels.shape[1:], np.uint16)  # A bit for each threshold.
    counts = np.empty(len(COUNTS), np.int32)
    for member in range(count):
        for draw in range(np.sum(thresholds[:, 0] <= reliefs[member])):
            for y in range(height):
                for x in range(width):
                    noisy[y, x] = fields[member, y, x] + noise[draw, y, x]
            gradient = gradient_of(framed(noisy))
            join_seams(gradient, (periodic[member, 0], periodic[member, 1]))
            saddles = saddles_of(gradient)
            pairs = pairs_of(gradient, saddles)
            bits, steps = np.int64(0), np.sum(thresholds[draw] <= reliefs[member])
            for step in range(steps):
                threshold, bit = thresholds[draw, step], 1 << draw + step * len(thresholds)
                bits |= bit
                ceiling = thresholds[draw, step + 1] if step + 1 < steps else np.nan
                # The arcs at a higher threshold are among those at a lower, so each is traced once.
                fading = _without_saddles_from(pairs, ceiling)
                # A slope has no saddle, so the line between its two extrema stands for it.
                is_slope = (
                    count_extrema(pairs.ascending, threshold)
                    + count_extrema(pairs.descending, threshold)
                    == 2
                )
                for family in range(2):
                    edges = arc_edges(
                        gradient, saddles, fading, threshold, family == 1, boundary_arcs
                    )
                    mark_edges(passed[family], edges, gradient.steps, pixel_of, bits)
                    if is_slope and boundary_arcs:
                        line = steepest_line(gradient, family == 1)
                        mark_edges(passed[family], line, gradient.steps, pixel_of, bit)
            if draw == len(thresholds) // 2:
                minima, maxima = flat_graphs(gradient, saddles, pairs)
                count_features(minima, maxima, MIDDLE_THRESHOLD, counts)
                has_features[member] = not counts[-1]
        for family in range(2):
            for k in range(passed.shape[1]):
                pixels[member, family, k], passed[family, k] = levels[passed[family, k]], 0
