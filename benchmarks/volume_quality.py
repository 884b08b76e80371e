"""Maps of volumes, beside their baselines: on a real series, and on blobs joined in three ways.

Order and twins are as in `stability`. Permuted: the least rank correlation between the distances
before and after the axes are permuted. Joined: how often the five nearest volumes vote for the
right family, of six blobs in a chain, a ring or a star, at random places and in random directions.
"""

from functools import partial
from itertools import permutations

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import squareform
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import morse_atlas as ma
from benchmarks.measure import print_table, real_data
from benchmarks.stability import Distances, Fields, euclidean, series_scores, standardized
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.reporting import muted

SIDE, EACH = 48, 50
_CHAIN = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]
# By how many of the six blobs lie on a circle, the pairs that are joined. Any other is its centre.
JOINTS = {
    6: {"chain": _CHAIN, "ring": [*_CHAIN, (5, 0)], "star": [(k, 5) for k in range(5)]},
    5: {"chain": _CHAIN, "ring": [*_CHAIN[:4], (4, 0)], "star": [(k, 5) for k in range(5)]},
}


def joined_blobs(outer: int, family: str, rng: np.random.Generator) -> np.ndarray:
    angles, joints = 2 * np.pi * np.arange(6) / outer, JOINTS[outer][family]
    centres = (
        0.24 * np.c_[np.cos(angles), np.sin(angles), np.zeros(6)] * np.c_[np.arange(6) < outer]
    )
    centres = Rotation.random(random_state=rng).apply(centres + rng.normal(0, 0.02, (6, 3)))
    centres += 0.5 + rng.uniform(-0.12, 0.12, 3)
    places = (np.indices((SIDE,) * 3).reshape(3, -1).T + 0.5) / SIDE
    field = sum(np.exp(-np.square((places - centre) / 0.07).sum(axis=1)) for centre in centres)
    for start, end in centres[joints]:
        along = np.clip((places - start) @ (end - start) / np.square(end - start).sum(), 0, 1)
        squared = np.square(places - start - np.outer(along, end - start)).sum(axis=1)
        field = np.maximum(field, 0.4 * np.exp(-squared / 0.04**2))
    return (field + rng.normal(0, 0.002, len(places))).reshape((SIDE,) * 3).astype(np.float32)


def joined_score(distances: Distances, outer: int, seed: int) -> float:
    rng, families = np.random.default_rng(seed), np.repeat([*JOINTS[outer]], EACH)
    between = distances([joined_blobs(outer, family, rng) for family in families])
    return cross_val_score(
        KNeighborsClassifier(metric="precomputed"), between, families, cv=10
    ).mean()


def permuted_score(distances: Distances, volumes: np.ndarray) -> float:
    found = [
        squareform(distances([volume.transpose(axes) for volume in volumes]), checks=False)
        for axes in permutations(range(3))
    ]
    return min(spearmanr(found[0], other)[0] for other in found[1:])


def latents(volumes: Fields, model: str = "default") -> np.ndarray:
    drawn_for = "patterns" if model == "pattern" else "places"
    return ma.encode(ma.arc_images(volumes, volumes=True, drawn_for=drawn_for), model=model)


def blurred(volumes: Fields) -> np.ndarray:
    return gaussian_filter(ma.arc_images(volumes, volumes=True), (0, 0, 1.5, 1.5, 1.5))


def slices(volumes: Fields) -> np.ndarray:
    """The latents of 32 slices of each volume, matched by height as `--group-by` matches them."""
    picked = [volume[((np.arange(32) + 0.5) * len(volume) / 32).astype(int)] for volume in volumes]
    return ma.encode(ma.arc_images(picked))


def bump_is_marked(height: float, seed: int) -> tuple[bool, bool]:
    """Whether 12 random volumes with a bump differ from 12 without, and mostly near the bump."""
    rng = np.random.default_rng(seed)
    volumes = np.stack([random_field(rng, (32, 32, 32), 12) for _ in range(24)])
    place, deviation = rng.uniform(8, 24, 3), 32 / 12
    squared = np.square(np.moveaxis(np.indices(volumes.shape[1:]), 0, -1) - place).sum(axis=-1)
    volumes[12:] += height * volumes.std() * np.exp(-squared / (2 * deviation**2))
    atlas = ma.embed(volumes, volumes=True, method="pca", reconstruction_error=False)
    marks = np.argwhere(ma.compare(atlas, np.arange(24) >= 12, permutations=99).significant)[:, 1:]
    is_near = np.linalg.norm(marks - place, axis=1) < 3 * deviation
    return len(marks) > 0, is_near.sum() > 0.8 * len(marks)


def main(model: str = "default") -> None:
    methods = {
        "Latents of `volumes`": euclidean(partial(latents, model=model)),
        "Latents of `pattern_volumes`": euclidean(partial(latents, model="pattern")),
        "Probability volumes, blurred": euclidean(blurred),
        "Voxels, standardized": euclidean(standardized),
        "Latents of the slices": euclidean(slices),
    }
    with muted():
        rows = (
            [
                name,
                *(
                    np.mean([joined_score(method, outer, seed) for seed in range(3)])
                    for outer in JOINTS
                ),
            ]
            for name, method in methods.items()
        )
        print_table(["Joined", "Six on a circle", "Five around one"], rows)
        print_table(
            ["Bump's height, in deviations", "Trials", "Any mark", "Marked in its place"],
            (
                [height, trials, *np.mean([bump_is_marked(height, s) for s in range(trials)], 0)]
                for height, trials in ((0, 100), (4, 20), (8, 20))
            ),
        )
        if not (data := real_data()):
            return
        read = ma.read_fields(data / "fingers", volumes=True)
        fingers = np.stack([*map(read.field, range(len(read)))])
        scores = {
            name: series_scores(method, fingers) | {"Permuted": permuted_score(method, fingers)}
            for name, method in methods.items()
        }
        header = next(iter(scores.values()))
        print_table(["Fingers", *header], ([name, *row.values()] for name, row in scores.items()))
