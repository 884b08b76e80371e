"""Whether a map follows a series' features, and not its round-off, units or resolution.

Order: how often step t is nearer to t ± k than to t ± 2k, for k = 1, 2, 4.
Twins: every second step and an altered copy of it form one collection; how often is a member's
nearest its own copy? Half is the same domain at half the resolution, and is left at that size.
Groups: at how many of an ensemble's times two clusters of its runs are the two known groups.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import gaussian_filter, zoom
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist, squareform

import morse_atlas as ma
from benchmarks.measure import print_table, real_data
from morse_atlas.core.reporting import muted

Fields = Sequence[np.ndarray]
Distances = Callable[[Fields], np.ndarray]  # From n fields to an n x n matrix.

_LEANING_ONE_WAY = (2, 5, 6, 7)  # Runs of the heated cylinder.
_BINARY_THRESHOLD = 0.03
_MAX_PAIRS = 25


def series(data: Path) -> dict[str, np.ndarray]:
    """The three flows, as (time, y, x)."""
    with np.load(data / "series/corner_flow.npz") as corner:
        speed = np.hypot(corner["u"], corner["v"])
    with np.load(data / "series/heated_flow.npz") as heated:
        found = {"Heated flow": heated["speed"], "Corner flow": speed}
    return found | {"Vortex street": ma.read_fields(data / "vortex_street").read(slice(None))}


def other_series(data: Path) -> dict[str, np.ndarray]:
    """Series of other kinds. The slices of tissue are a series in depth."""
    paths = {"Ocean": "ocean/ostia_monthly.nc", "Tissue": "em_tissue/stack1", "Tsunami": "tsunami"}
    found = {name: ma.read_fields(data / path).read(slice(None)) for name, path in paths.items()}
    return found | {"Ocean, its land as 0": np.nan_to_num(found["Ocean"] - 273.15)}


def alterations(fields: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Copies of (member, *space) that should land on their originals."""
    fields = fields.astype(np.result_type(fields.dtype, np.float32))
    space = tuple(range(1, fields.ndim))
    low = np.nanmin(fields, axis=space, keepdims=True)
    span = np.nanmax(fields, axis=space, keepdims=True) - low
    unit = (fields - low) / span
    yield "Noise", fields + 0.002 * span * np.random.default_rng(0).normal(size=fields.shape)
    yield "8 bits", np.rint(255 * unit)
    yield "Units", 1.8 * fields + 32
    yield "Half", zoom(fields, (1, *[0.5] * len(space)), order=1, mode="nearest", grid_mode=True)
    # This also moves it by half a sample.
    yield "Every second sample", fields[(slice(None), *[slice(None, None, 2)] * len(space))]
    yield "Contrast", unit**0.6


def order_score(distances: np.ndarray) -> float:
    nearer = []
    for k in (1, 2, 4):
        short, long = np.diagonal(distances, k), np.diagonal(distances, 2 * k)
        nearer += [short[:-k] < long, short[k:] < long]
    return float(np.concatenate(nearer).mean())


def twin_score(distances: np.ndarray) -> float:
    """Of the originals followed by their copies."""
    count = len(distances)
    nearest = (distances + np.diag(np.full(count, np.inf))).argmin(axis=1)
    return float(np.mean(nearest == (np.arange(count) + count // 2) % count))


def series_scores(distances: Distances, fields: np.ndarray) -> dict[str, float]:
    scores, originals = {"Order": order_score(distances([*fields]))}, fields[::2]
    for name, copies in alterations(originals):
        scores[name] = twin_score(distances([*originals, *copies]))
    return scores


def mean_scores(distances: Distances, all_series: dict[str, np.ndarray]) -> dict[str, float]:
    each = [series_scores(distances, fields) for fields in all_series.values()]
    return {name: float(np.mean([scores[name] for scores in each])) for name in each[0]}


def group_score(distances: Distances, data: Path) -> int:
    """At how many of the heated cylinder's ten times Ward's two clusters are the known groups."""
    ensemble = ma.read_fields(data / "heated_cylinder.cdb")
    between, right = distances([*ensemble.read(slice(None))]), 0
    for time in np.unique(ensemble.columns["Time"]):
        rows = np.flatnonzero(ensemble.columns["Time"] == time)
        tree = linkage(squareform(between[np.ix_(rows, rows)], checks=False), "ward")
        known = np.isin(ensemble.columns["sim"][rows].astype(int), _LEANING_ONE_WAY)
        right += len(set((fcluster(tree, 2, "maxclust") == 1) ^ known)) == 1
    return right


def euclidean(vectors: Callable[[Fields], np.ndarray]) -> Distances:
    """The distances between the vectors, or images, that a function makes of fields."""
    return lambda fields: squareform(pdist(vectors(fields).reshape(len(fields), -1)))


def standardized(fields: Fields) -> np.ndarray:
    """The fields themselves at 64 x 64 or 32 x 32 x 32, with mean 0 and variance 1."""
    scores = (np.nan_to_num((field - np.nanmean(field)) / np.nanstd(field)) for field in fields)
    resize = partial(zoom, order=1, mode="nearest", grid_mode=True)
    return np.stack(
        [resize(score, np.divide(2 ** (8 - score.ndim), score.shape)) for score in scores]
    )


def blurred(fields: Fields, **options: Any) -> np.ndarray:
    images = ma.arc_images(fields, **options).astype(np.float32)
    return np.asarray(gaussian_filter(images, (0,) * (images.ndim - 2) + (2, 2)))


def latents(fields: Fields, model: str = "default") -> np.ndarray:
    return np.asarray(ma.encode(ma.arc_images(fields), model=model))


def _diagram(field: np.ndarray) -> np.ndarray:
    """The most persistent pairs of the sublevel sets of a field that is scaled to 0 to 1."""
    from gudhi import CubicalComplex

    unit = np.nan_to_num((field - np.nanmin(field)) / (np.nanmax(field) - np.nanmin(field)), nan=1)
    found = CubicalComplex(top_dimensional_cells=unit).persistence()
    pairs = np.array([(birth, min(death, 1)) for _, (birth, death) in found])
    # Minima and maxima are moved apart along the diagonal, so that they never match each other.
    pairs += 10 * np.array([[dimension] for dimension, _ in found])
    return pairs[np.argsort(pairs[:, 0] - pairs[:, 1])[:_MAX_PAIRS]]


def wasserstein(fields: Fields) -> np.ndarray:
    """The 2-Wasserstein distances between persistence diagrams."""
    diagrams = [*map(_diagram, fields)]
    return squareform([_matched(a, b) for k, a in enumerate(diagrams) for b in diagrams[k + 1 :]])


def _matched(a: np.ndarray, b: np.ndarray) -> float:
    to_diagonal = [np.diff(pairs)[:, 0] ** 2 / 2 for pairs in (a, b)]
    gain = np.minimum(cdist(a, b, "sqeuclidean") - np.add.outer(*to_diagonal), 0)
    total = sum(costs.sum() for costs in to_diagonal) + gain[linear_sum_assignment(gain)].sum()
    return float(np.sqrt(max(total, 0)))


METHODS: dict[str, Distances] = {
    "The fields, standardized": euclidean(standardized),
    "Persistence diagrams, Wasserstein distance": wasserstein,
    "Binary images, blurred": euclidean(partial(blurred, relative_threshold=_BINARY_THRESHOLD)),
    "Probability images, blurred": euclidean(blurred),
    "Latents of `default`": euclidean(latents),
    "Latents of `hrnet`": euclidean(partial(latents, model="hrnet")),
}
_BY_SERIES = "The fields, standardized", "Probability images, blurred", "Latents of `default`"


def main() -> None:
    if not (data := real_data()):
        return
    flows = series(data)
    every = flows | other_series(data)
    header = ["Order", "Noise", "8 bits", "Units", "Half", "Every second sample", "Contrast"]

    @cache
    def scores(method: str, name: str) -> list[float]:
        return [*series_scores(METHODS[method], every[name]).values()]

    def mean_row(method: str) -> tuple[Any, ...]:
        means = np.mean([scores(method, name) for name in flows], axis=0)
        return method, *means, group_score(METHODS[method], data)

    with muted():
        print_table(["Mean of three flows", *header, "Groups, of 10"], map(mean_row, METHODS))
        for method in _BY_SERIES:
            print_table([method, *header], ((name, *scores(method, name)) for name in every))
