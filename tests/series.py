"""Generators of vectors, series and images with known answers, which no benchmark uses."""

import numpy as np
from scipy.ndimage import uniform_filter
from scipy.signal import lfilter


def lifted(random, points, noise=0.0, size=40):
    """Points turned into more dimensions, with white noise."""
    basis = np.linalg.svd(random.normal(size=(points.shape[1], size)), full_matrices=False)[2]
    return random.normal(points @ basis, noise)


def bent(random, points, size=30):
    """Points through a random layer of a network."""
    return np.tanh(points @ random.normal(size=(points.shape[1], size)) + random.normal(size=size))


def ring(turns):
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def blobs(random, sizes, apart, dimension=6):
    """Uniform cubes of side 1 whose centres are at least so far apart, and their labels."""
    cells = random.choice(4**dimension, len(sizes), replace=False)
    centres = apart * np.column_stack(np.unravel_index(cells, [4] * dimension))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return centres[labels] + random.random((len(labels), dimension)), labels


CONTINUA = {
    "cube": lambda r, n: r.random((n, 5)),
    "log-normal": lambda r, n: np.exp(r.normal(size=(n, 3))),
    "Laplace": lambda r, n: lifted(r, r.laplace(size=(n, 2)), 0.1),
    "helix": lambda r, n: np.c_[ring(2 * (t := r.random(n))), 3 * t],
    "bent sheet": lambda r, n: bent(r, r.uniform(-1, 1, (n, 2))),
    "random walk": lambda r, n: r.normal(size=(n, 30)).cumsum(axis=0),
}

APERIODIC = {
    "noise": lambda r, n: r.laplace(size=(n, 12)),
    "second-order red noise": lambda r, n: lfilter([1], [1, -1.2, 0.35], r.normal(size=(n, 4)), 0),
    "bent walk": lambda r, n: bent(r, r.normal(0, 0.2, (n, 2)).cumsum(axis=0)),
    "decay": lambda r, n: lifted(r, np.exp(-np.arange(n)[:, None] / [n / 3, n / 10]), 0.01),
    "jump": lambda r, n: lifted(r, 1.0 * (np.arange(n)[:, None] > r.uniform(0.3, 0.7) * n), 0.02),
    "three regimes": lambda r, n: lifted(
        r, np.eye(3)[(r.random(n) < 0.12).cumsum() ** 2 % 7 % 3], 0.05
    ),
}


def evolving_images(random, runs, steps, own=0.5, side=10):
    """(run, step, y, x): all runs drift alike, and each has an offset and red noise of its own."""
    noise = uniform_filter(
        random.normal(size=(runs, steps + 10, side, side)), (1, 1, 3, 3), mode="wrap"
    )
    drift = np.linspace(0, 2, steps)[:, None, None] * random.normal(size=(side, side))
    offsets = own * random.normal(size=(runs, 1, side, side))
    return 2 * lfilter([1], [1, -0.6], noise, 1)[:, 10:] + drift + offsets
