"""The pixels of an image as cells in the world, and the outline of some of them."""

import numpy as np

from morse_atlas.core.fields.geometry import Geometry


def pixel_corners(geometry: Geometry, shape: tuple[int, ...], by_sample: bool) -> np.ndarray:
    """World coordinates, (y + 1, x + 1, 3)."""
    rows, columns = (
        np.concatenate([[-0.5], (centres[1:] + centres[:-1]) / 2, [size - 0.5]])
        for centres, size in zip(
            geometry.pixel_centres(shape, by_sample), geometry.shape, strict=True
        )
    )
    return geometry.points(rows[:, np.newaxis], columns)


def outline(is_inside: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The edges between the pixels of a (y, x) mask and the others, as (edge, end, coordinate)."""
    padded = np.pad(is_inside, 1)
    y, x = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
    across = np.stack([corners[y, x], corners[y, x + 1]], axis=1)
    y, x = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
    return np.concatenate([across, np.stack([corners[y, x], corners[y + 1, x]], axis=1)])
