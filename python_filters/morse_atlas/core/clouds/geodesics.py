"""The test on the raw points: persistence of geodesic distances, against a confidence band.

Distances run along the neighbour graph and are counted in neighbourhood radii. By chance, a sample
of n points with k neighbours each leaves a hole of length L about n exp(-c k L) times, whatever its
density. That has the form of the bands of Fasy et al. (2014). The constant c was fitted to
hole-free data, and the benchmark denoise_calibration checks it on other distributions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from morse_atlas.core.clouds.barcode import Bar, Diagram, Finding
from morse_atlas.core.clouds.complexes import Complex, persistence
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.frames import LOW_DIMENSION
from morse_atlas.core.clouds.neighbours import NeighbourGraph
from morse_atlas.core.clouds.sampling import SAMPLE_SIZE, random_rows
from morse_atlas.core.clouds.series import independent_rows
from morse_atlas.core.clouds.settings import BarcodeSettings
from morse_atlas.core.clouds.significance import trace_loops
from morse_atlas.core.clouds.ties import distinct_rows

MIN_POINTS = 20
MIN_POINTS_FOR_A_HOLE = {1: 40, 2: 200}  # By dimension.
_LANDMARKS = {1: 300, 2: 220}  # By dimension.


@dataclass(frozen=True)
class Band:
    """A confidence band: its share of the significance level, and its constant c by dimension."""

    source: str
    share: float
    decay: dict[int, float]


RAW = Band("raw points", 0.4, {1: 0.45, 2: 0.6})
SPECTRAL = Band("spectral embedding", 0.2, {1: 0.15})


def geodesic_diagrams(walks: Walks, settings: BarcodeSettings) -> list[Diagram]:
    """For each dimension, what the untreated data show; nothing if they are too few."""
    random = np.random.default_rng(settings.seed)
    if walks.in_time_order:  # The band is for independent points.
        points = walks.points[independent_rows(walks.graph.points, random)]
        walks = Walks(points[distinct_rows(points)], walks.frame)
    if len(walks.points) < MIN_POINTS:
        return []
    graph, level = walks.graph, settings.level
    diagrams = [_components(graph, level)]
    if settings.max_dimension:
        diagrams += _holes(graph, graph.points, walks, RAW, level, settings.max_dimension)
        can_embed = walks.frame.dimension > LOW_DIMENSION and len(graph.components[0]) >= MIN_POINTS
        if can_embed and not diagrams[1].count():
            spectral = _spectral_loops(walks, level, random)
            diagrams[1] = max(diagrams[1], spectral, key=lambda found: found.strength)
    return diagrams


def _components(graph: NeighbourGraph, level: float) -> Diagram:
    """The graph's components, each dying at an edge of their minimum spanning tree (Prim)."""
    points, bars = graph.points, [Bar(0, 0.0, np.inf, Finding.SIGNIFICANT, p_value=0.0)]
    (joined, *waiting), widths = graph.components, np.full(len(points), np.inf)
    sources = np.zeros(len(points), int)
    while waiting:
        rows, index = np.concatenate(waiting), NearestNeighbors(n_neighbors=1).fit(points[joined])
        distances, nearest = map(np.ravel, index.kneighbors(points[rows]))
        sources[rows] = np.where(distances < widths[rows], joined[nearest], sources[rows])
        widths[rows] = np.minimum(widths[rows], distances)
        end = rows[widths[rows].argmin()]
        bars.append(bar := Bar(0, 0.0, float(widths[end])))
        distances = cdist(points[[end, sources[end]]], points)
        nearer = np.sum(distances < distances[0, sources[end]], axis=1).min() - 1
        # The worst case is a curve. There a gap is wider than m spacings on both sides this often.
        bar.judge(len(points) * (4 / 9) ** int(nearer) / RAW.share, level)
        joined = waiting.pop([end in part for part in waiting].index(True))
    return Diagram(RAW.source, sorted(bars, key=lambda bar: -bar.length), np.nan)


def _holes(
    graph: NeighbourGraph, positions: np.ndarray, walks: Walks, band: Band, level: float, top: int
) -> list[Diagram]:
    """The holes, up to dimension `top`, of a graph whose points are at `positions` in the frame."""
    rows, distances, covers = graph.landmarks(_LANDMARKS[1])
    finite = np.isfinite(distances)
    distances[~finite] = 2 * distances[finite].max() + 1
    # Farthest-point landmarks are often outliers. Their neighbours' mean lies within the data.
    vertices = positions[np.column_stack([rows, graph.neighbours[rows, : graph.k // 2]])].mean(1)
    unit, tests = float(np.median(walks.graph.radii)), len(graph.points) / band.share
    diagrams = []
    for dimension in range(1, top + 1):
        kept = slice(_LANDMARKS[dimension])
        built, cover = Complex(vertices[kept], unit * distances[kept, kept]), covers[kept][-1]
        bars = [Bar(dimension, *pair) for pair in persistence(built, dimension)[dimension].tolist()]
        # Where landmarks are farther apart than neighbours, chance holes grow with them.
        rates = {d: c * graph.k / (unit * max(cover, 1)) for d, c in band.decay.items()}
        null_lengths = {d: np.log(tests / level) / rate for d, rate in rates.items()}
        for bar in bars:
            bar.judge(tests * np.exp(-rates[dimension] * bar.length), level)
            # A void that is born after all sampling holes have closed is open, as a bowl is.
            is_open = dimension == 2 and bar.birth > 2 * unit * cover + null_lengths[1]
            if is_open and bar.is_candidate:
                bar.finding = Finding.SPANS_A_GAP
        trace_loops(bars, built, walks.frame, walks)
        diagrams.append(Diagram(band.source, bars, float(null_lengths[dimension])))
    return diagrams


def _spectral_loops(walks: Walks, level: float, random: np.random.Generator) -> Diagram:
    """The loops of the graph's spectral embedding, without the outliers that lie in holes."""
    rows, embedded = walks.graph.spectral_embedding(random)
    kept = NeighbourGraph(embedded).inliers
    kept = kept[random_rows(len(kept), SAMPLE_SIZE, random)]
    positions = walks.graph.points[rows[kept]]
    return _holes(NeighbourGraph(embedded[kept]), positions, walks, SPECTRAL, level, 1)[0]
