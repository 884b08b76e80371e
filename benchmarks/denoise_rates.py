"""How often the default verdict is right, with GUDHI's DTM filtration beside it. 15 minutes."""

import numpy as np
from gudhi.point_cloud.dtm import DistanceToMeasure
from gudhi.weighted_rips_complex import WeightedRipsComplex
from scipy.spatial.distance import cdist

import morse_atlas as ma
from benchmarks.denoise_cases import HOLE_FREE, Maker, ring_of_clusters, seeds, shape, unresolved
from benchmarks.measure import print_table
from morse_atlas.core.clouds.nulls import null_models
from morse_atlas.core.clouds.sampling import farthest_rows

HOLE_FREE_RUNS, SHAPE_RUNS = 100, 40
NULL_RUNS = 49
DTM_NEIGHBOURS = 100

SHAPES: dict[str, tuple[Maker, tuple[int, ...]]] = {
    **{
        f"Circle, noise {noise}": (shape("circle", noise), (1, 1))
        for noise in (0.35, 0.4, 0.45, 0.5, 0.6, 0.7)
    },
    "Sphere, noise 0.3": (shape("sphere", 0.3), (1, 0, 1)),
    "Figure eight, noise 0.2": (shape("figure_eight", 0.2), (1, 2)),
    "Circle in 50 dimensions, noise 0.35": (shape("circle", 0.35, 50), (1, 1)),
    "Ring of 6 clusters, noise 0.15": (ring_of_clusters(6, 0.15), (6, 0)),
}


def dtm_bars(points: np.ndarray, top: int) -> list[np.ndarray]:
    """Lengths of the loops and voids. Weights come from all points; the complex is thinned."""
    weights = DistanceToMeasure(DTM_NEIGHBOURS, implementation="sklearn").fit_transform(points)
    denser = np.flatnonzero(weights <= np.quantile(weights, 0.8))
    rows = denser[farthest_rows(points[denser], 100)]
    weighted = WeightedRipsComplex(cdist(points[rows], points[rows]), weights[rows])
    tree = weighted.create_simplex_tree(1)
    tree.collapse_edges(3)
    tree.expansion(top + 1)
    tree.compute_persistence(persistence_dim_max=tree.dimension() <= top)
    diagrams = (tree.persistence_intervals_in_dimension(d) for d in range(1, top + 1))
    return [np.diff(np.reshape(pairs, (-1, 2))).ravel() for pairs in diagrams]


def dtm_holes(make: Maker, top: int, runs: int) -> list[tuple[int, ...]]:
    """Judged against the same hole-free data, drawn once for each shape."""
    random = np.random.default_rng(0)
    kinds = null_models(make(0), False, random)
    nulls = [dtm_bars(kind.draw(random), top) for kind in kinds * NULL_RUNS]
    limits = [max(bars[d].max(initial=0) for bars in nulls) for d in range(top)]
    found = (dtm_bars(make(seed), top) for seed in seeds(runs))
    return [tuple(int(np.sum(bars[d] > limits[d])) for d in range(top)) for bars in found]


def false_holes(name: str) -> tuple[object, ...]:
    make = HOLE_FREE[name]
    top = make(0).shape[1] - 1
    found = [ma.betti_numbers(make(s), max_dimension=top, seed=s) for s in seeds(HOLE_FREE_RUNS)]
    holes, parts = sum(any(b[1:]) for b in found), sum(b[0] > 1 for b in found)
    return (
        name,
        holes,
        unresolved(found),
        parts,
        sum(map(any, dtm_holes(make, top, HOLE_FREE_RUNS))),
    )


def right_answers(name: str) -> tuple[object, ...]:
    make, betti = SHAPES[name]
    top = len(betti) - 1
    found = [ma.betti_numbers(make(s), max_dimension=top, seed=s) for s in seeds(SHAPE_RUNS)]
    by_dtm = dtm_holes(make, top, SHAPE_RUNS).count(betti[1:])
    return name, betti, found.count(betti), unresolved(found), by_dtm


def main() -> None:
    print_table(
        [f"Of {SHAPE_RUNS} runs", "Betti numbers", "Right", "Unresolved", "DTM: holes right"],
        map(right_answers, SHAPES),
    )
    print_table(
        [f"Of {HOLE_FREE_RUNS} runs", "False hole", "Unresolved", "False component", "DTM: false"],
        map(false_holes, HOLE_FREE),
    )
