"""Clouds for the tests of verdicts. No benchmark uses them, and no constant was fitted to them."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from morse_atlas.core.clouds.barcode import Unresolved


def always(holds):
    """Whether it holds for each of four seeded generators. The benchmark measures the rates."""
    return all(holds(np.random.default_rng(seed)) for seed in range(4))


def is_exactly(found, expected):
    """An unresolved count equals a number too, but is no answer."""
    return found == expected and not any(isinstance(count, Unresolved) for count in found)


def oval(angles):
    return np.column_stack([np.cos(angles) + 0.15 * np.cos(2 * angles), 0.85 * np.sin(angles)])


def noisy_oval(random, count, noise, turns=1.0):
    return random.normal(oval(random.uniform(0, 2 * np.pi * turns, count)), noise)


def ellipsoid(random, count):
    directions = random.normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * [1.2, 1, 0.9]


def window_frame(random):
    """A square with a cross in it, which has four loops."""
    points = np.column_stack([random.uniform(0, 2, 900), random.integers(3, size=900)])
    return random.normal(random.permuted(points, axis=1), 0.06)


def clusters_on_an_oval(random, count, noise):
    return random.normal(oval(2 * np.pi * np.arange(400) / count), noise)


def skewed_blob(random, count=400):
    return random.gamma(4, size=(count, 2))


def bent_sheet(random):
    """A square, bent through 100 dimensions by random Fourier features."""
    return np.cos(random.random((300, 2)) @ random.normal(0, 4, (2, 100)) + 7 * random.random(100))


def measured(random, points, repeats, jitter):
    return random.normal(np.repeat(points, repeats, axis=0), jitter)


def wandering_path(random, steps):
    """A smooth, aperiodic series in the plane, which crosses itself often."""
    path = gaussian_filter1d(random.laplace(size=(steps, 2)), 6, axis=0)
    return path / path.std()
