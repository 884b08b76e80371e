"""Fields and volumes of Gaussian blobs on known paths."""

import numpy as np


def blob_fields(centres, shape, width=4.0, heights=1.0, periodic=False, noise=0.0, seed=0):
    """centres: (step, blob, axis), in samples. heights: for each step and blob."""
    heights, fields = np.broadcast_to(heights, centres.shape[:2]), np.zeros((len(centres), *shape))
    for step, blob in np.ndindex(heights.shape):
        bump = heights[step, blob]
        for at, centre, side in zip(
            np.indices(shape, sparse=True), centres[step, blob], shape, strict=True
        ):
            offsets = (at - centre + side / 2) % side - side / 2 if periodic else at - centre
            bump = bump * np.exp(-0.5 * (offsets / width) ** 2)
        fields[step] += bump
    return np.random.default_rng(seed).normal(fields, noise).astype(np.float32)


def circling(steps, speed, seed, cells=(2, 3), side=64):
    """Each blob goes round a circle in a square of its own."""
    middles = side * (np.indices(cells).reshape(2, -1).T + 0.5)
    angles = (
        np.random.default_rng(seed).uniform(0, 7, len(middles))
        + speed / 18 * np.arange(steps)[:, None]
    )
    return middles + 18 * np.stack([np.sin(angles), np.cos(angles)], axis=-1)


def straight(steps, *ends):
    """Each blob goes from a first point to a second at an even speed."""
    return np.stack([np.linspace(first, last, steps) for first, last in ends], axis=1)
