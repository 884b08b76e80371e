"""Which samples lie beside which, in one form for grids, volumes and meshes."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Neighbours(NamedTuple):
    """Samples are numbered in the order of the flattened field.

    A mesh has a pattern for each vertex. On a grid, only the sides and corners differ.
    """

    patterns: np.ndarray  # Per sample.
    starts: np.ndarray  # The steps of pattern p run from starts[p] to starts[p + 1].
    steps: np.ndarray  # The changes of the sample's number.


def grid_neighbours(
    shape: Sequence[int], periodic: Sequence[bool], moves: Sequence[Sequence[int]]
) -> Neighbours:
    """Join each sample to those that these moves lead to, across seams too."""
    sides = [np.r_[0, np.ones(side - 2), 2].astype(np.uint8) for side in shape]
    patterns = sum(3**power * side for power, side in enumerate(np.ix_(*sides)[::-1]))
    steps = []
    for sample in itertools.product(*((0, 1, side - 1) for side in shape)):
        ends = np.add(sample, moves)
        ends = ends[((ends % shape == ends) | periodic).all(axis=1)]
        numbers = np.ravel_multi_index(tuple(np.vstack([sample, ends]).T), shape, mode="wrap")
        steps.append(numbers[1:] - numbers[0])
    starts = np.cumsum([0, *map(len, steps)], dtype=np.uint32)
    return Neighbours(np.ravel(patterns), starts, np.concatenate(steps).astype(np.int32))
