"""The pixels of an image as cells in the world, and the outline of some of them."""

import itertools

import numpy as np

from morse_atlas.core.fields.geometry import Geometry


def pixel_corners(geometry: Geometry, shape: tuple[int, ...], by_sample: bool) -> np.ndarray:
    """Return world coordinates: one more than the pixels along each axis, and then 3."""
    borders = (
        np.concatenate([[-0.5], (centres[1:] + centres[:-1]) / 2, [size - 0.5]])
        for centres, size in zip(
            geometry.pixel_centres(shape, by_sample), geometry.shape, strict=True
        )
    )
    return geometry.points(*np.ix_(*borders))


def outline(regions: np.ndarray, corners: np.ndarray, closed: bool = True) -> np.ndarray:
    """Return the edges, or in a volume the faces, between pixels whose mask or label differs.

    They are (piece, corner, coordinate), with a face's corners in order around it.
    closed: go along the domain's boundary too.
    """
    pieces, count = [], regions.ndim
    offsets = np.array([*itertools.product((0, 1), repeat=count - 1)])[
        [0, 1, 3, 2][: 2 * count - 2]
    ]
    for axis in range(count):
        ends = [(k == axis, k == axis) for k in range(count)]
        padded = np.pad(regions, np.array(ends, int), "constant" if closed else "edge")
        firsts = np.argwhere(np.diff(padded, axis=axis))
        at = firsts[:, np.newaxis] + np.insert(offsets, axis, 0, axis=1)
        pieces.append(corners[tuple(np.moveaxis(at, -1, 0))])
    return np.concatenate(pieces)
