"""Latent vectors and images with known answers, for the rates of the analyses and their tests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.signal import lfilter

import morse_atlas as ma
from morse_atlas.core.analysis.comparison import Comparison, compare_members
from morse_atlas.core.analysis.settings import PermutationSettings
from morse_atlas.core.analysis.sides import Sides
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import as_pixels
from morse_atlas.core.members import MemberTable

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
    "Random points in a curved box": lambda r, n: curved(r, r.random((n, 6)) / np.arange(1, 7)),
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
    "One change of state": lambda r, n: embedded(
        r, np.tanh(np.linspace(-9, 9, n) - r.normal(0, 2))[:, np.newaxis], 0.01
    ),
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


def with_bump(fields: np.ndarray, place: np.ndarray, height: Any) -> np.ndarray:
    """`place` is (y, x) as shares of the domain. The bump's deviation is a twelfth of it."""
    y, x = (np.mgrid[: fields.shape[1], : fields.shape[2]] + 0.5) / fields.shape[1]
    return fields + height * np.exp(-72 * ((y - place[0]) ** 2 + (x - place[1]) ** 2))


def finds_a_bump(random: Generator, height: float) -> bool:
    """Whether a bump in 20 of 40 random fields is marked, mostly within three of its deviations."""
    fields, place = random_fields(random, 40, 48), random.uniform(0.25, 0.75, 2)
    fields[20:] = with_bump(fields[20:], place, height)
    marked = ma.compare(ma.arc_images(fields), np.arange(40) >= 20, permutations=199).significant
    pixels = (np.argwhere(marked)[:, 1:] + 0.5) / marked.shape[1:]
    return bool(marked.any() and np.mean(np.linalg.norm(pixels - place, axis=1) < 0.25) > 0.8)


def finds_an_index(random: Generator, height: float) -> bool:
    """Whether a bump that follows a slow index, over 240 steps of one series, is found."""
    index = smooth(random, 240, 1, 5)[:, 0]
    heights = height * index[:, np.newaxis, np.newaxis] / index.std()
    fields = with_bump(random_fields(random, 240), random.uniform(0.25, 0.75, 2), heights)
    atlas = ma.embed(fields, slices_are_time=True, resolution=32, model="fields", method="pca")
    return bool(ma.compare(atlas, index, permutations=199).significant.any())


def runs(random: Generator, lengths: list[int], memory: float, own: float) -> ArcImages:
    """Sparse binary images of runs whose steps are correlated, and have a part of their own."""
    steps = random_fields(random, len(lengths) * (max(lengths) + 30), 16)
    steps = steps.reshape(len(lengths), -1, 16, 16)
    steps = lfilter([(1 - memory**2) ** 0.5], [1, -memory], steps, 1)[:, 30:]
    fields = steps + own * random_fields(random, len(lengths), 16)[:, np.newaxis]
    run, time = np.nonzero(np.arange(max(lengths)) < np.array(lengths)[:, np.newaxis])
    columns = MemberTable({"MemberId": np.arange(len(run)), "Run": run, "Time": time})
    return ArcImages(as_pixels(fields[run, time] > 1.2 * np.hypot(1, own), True), columns)


Ensemble = Callable[[Generator], tuple[ArcImages, np.ndarray]]


def ensemble(lengths: list[int], memory: float, own: float, side: Callable[..., Any]) -> Ensemble:
    """side: whether a member is on side A, from its run and time."""

    def make(random: Generator) -> tuple[ArcImages, np.ndarray]:
        arcs = runs(random, lengths, memory, own)
        return arcs, side(arcs.columns["Run"], arcs.columns["Time"])

    return make


NO_DIFFERENCE: dict[str, Ensemble] = {
    "20 members against 20": ensemble([1] * 40, 0, 0, lambda run, _: run < 20),
    "5 members against 35": ensemble([1] * 40, 0, 0, lambda run, _: run < 5),
    "4 runs against 4": ensemble([10] * 8, 0.8, 1, lambda run, _: run < 4),
    "10 runs against 10": ensemble([6] * 20, 0.8, 1, lambda run, _: run < 10),
    "4 short runs against 12 long": ensemble([2] * 4 + [12] * 12, 0.3, 0.3, lambda run, _: run < 4),
    "Early against late in 12 runs": ensemble([8] * 12, 0.8, 1, lambda _, time: time < 4),
    "First step against the rest": ensemble([8] * 12, 0.3, 1, lambda _, time: time < 1),
    "A label that comes and goes in 8 runs": ensemble(
        [30] * 8, 0.8, 1, lambda r, t: (r + t) % 7 < 2
    ),
    "The same in one series": ensemble([200], 0.9, 0, lambda _, time: time % 23 < 7),
    "Day against night in 10 days": ensemble([240], 0.99, 0, lambda _, time: time % 24 < 12),
    "Summer against winter in 54 months": ensemble([54], 0.6, 0, lambda _, time: time % 12 < 6),
    "An irregular label in one series": ensemble(
        [200], 0.9, 0, lambda _, t: (t // 5) ** 2 % 43 < 15
    ),
    "A rare label in 8 runs": ensemble([30] * 8, 0.8, 1, lambda r, t: (7 * r + t) ** 2 % 29 < 3),
}


def by_random_number(random: Generator, count: int, steps: int, memory: float) -> Comparison:
    """Compare so many runs by a number with this memory from step to step. With 1 it stays."""
    arcs = runs(random, [steps] * count, memory if 0 < memory < 1 else 0.8, 1)
    shocks = random.normal(size=(count, steps))
    shocks[:, 1:] *= (1 - memory**2) ** 0.5
    numbers = lfilter([1], [1, -memory], shocks).ravel()
    sides = Sides(np.where(numbers > numbers.mean(), 1, -1), ("A", "B"), numbers=numbers)
    return compare_members(arcs, arcs.columns, sides, PermutationSettings(permutations=199))


BY_NUMBER = {
    "40 members, by a number": (40, 1, 1),
    "10 runs, a number for each": (10, 6, 1),
    "10 runs, a number for each step": (10, 6, 0),
    "8 runs, a slow index in each": (8, 30, 0.9),
    "3 runs, a slow index in each": (3, 54, 0.9),
    "One series, a number for each step": (1, 100, 0),
    "One series of 240, a slow index": (1, 240, 0.95),
    "One series of 54, a very slow index": (1, 54, 0.99),
}


def compare_as_members(arcs: ArcImages, is_on_a: np.ndarray) -> Comparison:
    """As Group Comparison and the command do, from the members' columns."""
    sides = Sides(np.where(is_on_a, 1, -1), ("A", "B"))
    return compare_members(arcs, arcs.columns, sides, PermutationSettings(permutations=199))


def compare_as_independent(arcs: ArcImages, is_on_a: np.ndarray) -> Comparison:
    return ma.compare(arcs.images, is_on_a, permutations=199)
