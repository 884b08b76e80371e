"""The draws of flat fields' probability images."""

import numpy as np

from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD
from morse_atlas.core.arcs.pixels import mark_edges
from morse_atlas.core.kernels import kernel
from morse_atlas.core.morse.counts import COUNTS, count_extrema, count_features
from morse_atlas.core.morse.extremum_graphs import flat_graphs
from morse_atlas.core.morse.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.morse.persistence import pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.tracing import arc_edges, steepest_line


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
    passed = np.zeros(pixels.shape[1:], np.uint16)  # A bit for each draw.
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
            for step in range(np.sum(thresholds[draw] <= reliefs[member])):
                threshold, bit = thresholds[draw, step], 1 << draw + step * len(thresholds)
                # A slope has no saddle, so the line between its two extrema stands for it.
                is_slope = (
                    count_extrema(pairs.ascending, threshold)
                    + count_extrema(pairs.descending, threshold)
                    == 2
                )
                for family in range(2):
                    edges = arc_edges(
                        gradient, saddles, pairs, threshold, family == 1, boundary_arcs
                    )
                    mark_edges(passed[family], edges, gradient.steps, pixel_of, bit)
                    if is_slope and boundary_arcs:
                        mark_edges(
                            passed[family],
                            steepest_line(gradient, family == 1),
                            gradient.steps,
                            pixel_of,
                            bit,
                        )
            if draw == len(thresholds) // 2:
                minima, maxima = flat_graphs(gradient, saddles, pairs)
                count_features(minima, maxima, MIDDLE_THRESHOLD, counts)
                has_features[member] = not counts[-1]
        for family in range(2):
            for k in range(passed.shape[1]):
                pixels[member, family, k], passed[family, k] = levels[passed[family, k]], 0
