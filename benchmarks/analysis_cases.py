"""Latent vectors and images with known answers, for the rates of the analyses and their tests."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.signal import lfilter

Maker = Callable[[Generator, int], np.ndarray]


def embedded(random: Generator, points: np.ndarray, noise: float = 0, size: int = 64) -> np.ndarray:
    """Turned at random into `size` dimensions, with white noise on each."""
    axes = np.linalg.qr(random.normal(size=(size, points.shape[1])))[0]
    return points @ axes.T + random.normal(0, noise, (len(points), size))


def curved(random: Generator, points: np.ndarray, bend: float = 3) -> np.ndarray:
    """Through a smooth random function, as an encoder would map them."""
    waves = random.normal(0, bend, (points.shape[1], 64))
    return np.cos(points @ waves + random.uniform(0, 2 * np.pi, 64))


def circle(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def lattice(count: int) -> np.ndarray:
    rows = max(round((count / 2) ** 0.5), 2)
    return np.column_stack(np.divmod(np.arange(count // rows * rows), rows)) / rows


def blobs(
    random: Generator, count: int, clusters: int, apart: float
) -> tuple[np.ndarray, np.ndarray]:
    """Blobs of deviation 1 whose centres are all equally far apart, and their labels."""
    labels = np.arange(count) % clusters
    return embedded(random, apart / 2**0.5 * np.eye(clusters)[labels], 1), labels


UNCLUSTERED: dict[str, Maker] = {
    "Gaussian blob": lambda r, n: r.normal(size=(n, 64)),
    "Long Gaussian blob": lambda r, n: r.normal(size=(n, 64)) / np.arange(1, 65) ** 1.5,
    "Heavy-tailed blob": lambda r, n: r.standard_t(3, (n, 2)),
    "Skewed blob": lambda r, n: embedded(r, r.exponential(size=(n, 1)), 0.02),
    "Random points on a line": lambda r, n: r.random((n, 1)),
    "Random points on a noisy line": lambda r, n: embedded(r, r.random((n, 1)), 0.01),
    "Random points on a circle": lambda r, n: circle(r.uniform(0, 2 * np.pi, n)),
    "Random points on a curve": lambda r, n: curved(r, r.random((n, 1))),
    "Even steps on a curve": lambda r, n: curved(r, np.linspace(0, 1, n)[:, np.newaxis], 10),
    "Random points on a curved sheet": lambda r, n: curved(r, r.random((n, 2))),
    "Lattice on a curved sheet": lambda r, n: curved(r, lattice(n), 1),
}


def smooth(random: Generator, count: int, size: int, width: float) -> np.ndarray:
    margin = int(4 * width) + 1
    noise = random.normal(size=(count + 2 * margin, size))
    return gaussian_filter1d(noise, width, 0)[margin:-margin]


def pulses(random: Generator, count: int, number: int, width: float) -> np.ndarray:
    offsets = np.arange(count)[:, np.newaxis] - random.choice(count, number, replace=False)
    return curved(random, np.exp(-((offsets / width) ** 2)).sum(axis=1, keepdims=True), 1)


APERIODIC: dict[str, Maker] = {
    "White noise": lambda r, n: r.normal(size=(n, 64)),
    "Red noise in 3 patterns": lambda r, n: lfilter([1], [1, -0.8], r.normal(size=(n, 3)), 0),
    "Random walk": lambda r, n: r.normal(size=(n, 4)).cumsum(axis=0),
    "Smooth drift of 1 pattern": lambda r, n: curved(r, smooth(r, n, 1, n / 20)),
    "Smooth drift of 2 patterns": lambda r, n: smooth(r, n, 2, n / 12),
    "Smooth drift of 5 patterns": lambda r, n: curved(r, smooth(r, n, 5, n / 40)),
    "Trend with noise": lambda r, n: embedded(r, np.linspace(0, 9, n)[:, np.newaxis], 0.3),
    "One pulse": lambda r, n: pulses(r, n, 1, n / 25),
    "Four random spikes": lambda r, n: pulses(r, n, 4, 0.5),
    "Random switching": lambda r, n: embedded(r, (r.random((n, 1)) < 0.1).cumsum(0) % 2.0, 0.02),
}


def random_fields(random: Generator, count: int, size: int = 32) -> np.ndarray:
    """Smooth, with deviation 1."""
    fields = gaussian_filter(
        random.normal(size=(count, size, size)), (0, size / 12, size / 12), mode="wrap"
    )
    return (fields / fields.std()).astype(np.float32)


def with_bump(fields: np.ndarray, place: np.ndarray, height: float) -> np.ndarray:
    """`place` is (y, x) as shares of the domain. The bump's deviation is a twelfth of it."""
    y, x = (np.mgrid[: fields.shape[1], : fields.shape[2]] + 0.5) / fields.shape[1]
    return fields + height * np.exp(-72 * ((y - place[0]) ** 2 + (x - place[1]) ** 2))
