"""How many features each field has on its own grid, where its image would blur small ones away."""

import numpy as np

from morse_atlas.core.kernels import kernel
from morse_atlas.core.morse.counts import COUNTS, count_features
from morse_atlas.core.morse.extremum_graphs import flat_graphs, volume_graph
from morse_atlas.core.morse.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.morse.persistence import pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.volume_gradient import volume_gradient


@kernel
def _count_flat(
    fields: np.ndarray, thresholds: np.ndarray, periodic: np.ndarray, counts: np.ndarray
) -> None:
    for member in range(len(fields)):
        gradient = gradient_of(framed(fields[member]))
        join_seams(gradient, (periodic[member, 0], periodic[member, 1]))
        saddles = saddles_of(gradient)
        minima, maxima = flat_graphs(gradient, saddles, pairs_of(gradient, saddles))
        count_features(minima, maxima, thresholds[member], counts[member])


@kernel
def _count_volumes(
    fields: np.ndarray, thresholds: np.ndarray, periodic: np.ndarray, counts: np.ndarray
) -> None:
    unmirrored = np.ones(3, np.int64)
    for member in range(len(fields)):
        low = volume_gradient(fields[member], periodic[member], np.int64(1), unmirrored)
        high = volume_gradient(fields[member], periodic[member], np.int64(-1), unmirrored)
        count_features(volume_graph(low), volume_graph(high), thresholds[member], counts[member])


def counts_of(fields: np.ndarray, thresholds: np.ndarray, periodic: np.ndarray) -> np.ndarray:
    """The COUNTS of `exact_floats` that each have a threshold, and a flag for each axis."""
    counts = np.empty((len(fields), len(COUNTS)), np.int32)
    (_count_flat if fields.ndim == 3 else _count_volumes)(fields, thresholds, periodic, counts)
    return counts
