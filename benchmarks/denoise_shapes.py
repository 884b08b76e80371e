"""Verdicts on fine shapes and on curved or ragged hole-free data, and angles. 6 minutes."""

from collections.abc import Iterator

import numpy as np

import morse_atlas as ma
from benchmarks.denoise_cases import (
    COUNT,
    FINE_SHAPES,
    NO_BLOBS,
    agreement,
    on_circle,
    seeds,
    trefoil,
    unresolved,
)
from benchmarks.measure import print_table, real_data
from morse_atlas.core.clouds.barcode import Unresolved
from morse_atlas.core.clouds.complexes import persistence, rips_complex
from morse_atlas.core.clouds.distance_matrices import as_points
from morse_atlas.core.clouds.sampling import farthest_rows

SHAPE_RUNS, HOLE_FREE_RUNS, ANGLE_RUNS = 10, 60, 5
FIRST_SEED = 200_000  # No rule was developed on these.


def widest_gap(points: np.ndarray) -> int:
    """The usual reading of a Rips barcode: the loops above the largest drop in length."""
    points = as_points(points, refuse_similarities=False)
    loops = persistence(rips_complex(points[farthest_rows(points, 200)]), 1)[1]
    return int(np.diff([*np.diff(loops).ravel(), 0]).argmin()) + 1


def right_answers(name: str) -> tuple[object, ...]:
    make, betti = FINE_SHAPES[name]
    top, clouds = len(betti) - 1, {seed: make(seed) for seed in seeds(SHAPE_RUNS, FIRST_SEED)}
    found = [
        ma.betti_numbers(cloud, max_dimension=top, seed=seed) for seed, cloud in clouds.items()
    ]
    by_gap = [*map(widest_gap, clouds.values())].count(betti[1])
    return name, betti, found.count(betti), unresolved(found), by_gap


def false_loops(name: str) -> tuple[object, ...]:
    loops = [
        ma.betti_numbers(NO_BLOBS[name](seed), seed=seed)[1]
        for seed in seeds(HOLE_FREE_RUNS, FIRST_SEED)
    ]
    return name, sum(map(bool, loops)), sum(isinstance(count, Unresolved) for count in loops)


def agreements(points: np.ndarray, true: np.ndarray) -> tuple[float, float]:
    """Of our angle, and of the angle in the plane of the first two principal axes."""
    x, y = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0].T[:2]
    ours = ma.circular_coordinates(points)
    return agreement(ours, true) if ours.shape[1] == 1 else 0, agreement(
        np.arctan2(y, x) / (2 * np.pi), true
    )


def angle_rows() -> Iterator[tuple[object, ...]]:
    curves = {
        "Trefoil knot, noise 0.15": (trefoil, 0.15),
        "Trefoil knot, noise 0.2": (trefoil, 0.2),
        "Circle in 50 dimensions, noise 0.3": (
            lambda t: np.pad(on_circle(t), [(0, 0), (0, 48)]),
            0.3,
        ),
    }
    for name, (curve, noise) in curves.items():
        scores = []
        for random in map(np.random.default_rng, seeds(ANGLE_RUNS, FIRST_SEED)):
            true = random.uniform(0, 2 * np.pi, COUNT)
            scores.append(agreements(random.normal(curve(true), noise), true))
        yield name, *np.min(scores, axis=0)
    if data := real_data():
        pictures = ma.read_fields(data / "periodicPicture.cdb")
        true = np.linspace(0, 2 * np.pi, len(pictures))
        yield (
            "Latents of periodicPicture.cdb",
            *agreements(ma.encode(ma.arc_images(pictures)), true),
        )


def main() -> None:
    header = [f"Of {SHAPE_RUNS} runs", "Betti numbers", "Right", "Unresolved", "Widest gap: right"]
    print_table(header, map(right_answers, FINE_SHAPES))
    print_table(["Least agreement of angles", "Ours", "Principal plane"], angle_rows())
    header = [f"Of {HOLE_FREE_RUNS} runs", "False loop", "Unresolved"]
    print_table(header, map(false_loops, NO_BLOBS))
