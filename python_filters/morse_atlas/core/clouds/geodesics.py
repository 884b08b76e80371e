"""The test on the raw points: persistence of geodesic distances, against a confidence band.

Distances run along the neighbour graph and are counted in neighbourhood radii. By chance, a sample
of n points with k neighbours each leaves a hole of length L about n exp(-c k L) times, whatever its
density. That has the form of the bands of Fasy et al. (2014). The constant c was fitted to hole-free
data, and the benchmark denoise_calibration checks it on other distributions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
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
    graph, points = walks.graph, walks.graph.points
    test = GeodesicTest(walks, settings.level)
    diagrams = [test.components(), *test.holes(graph, points, RAW, settings.max_dimension)]
    can_embed = points.shape[1] > LOW_DIMENSION and len(graph.components[0]) >= MIN_POINTS
    if settings.max_dimension and can_embed and not diagrams[1].count():
        diagrams[1] = max(
            diagrams[1], test.spectral_loops(random), key=lambda found: found.strength
        )
    return diagrams


@dataclass(frozen=True)
class GeodesicTest:
    walks: Walks
    level: float

    @property
    def graph(self) -> NeighbourGraph:
        return self.walks.graph

    def components(self) -> Diagram:
        """The graph's components, each dying at its distance from the next."""
        parts = [self.graph.points[rows] for rows in self.graph.components]
        widths, ends = np.zeros((len(parts), len(parts))), {}
        for later, part in enumerate(parts[1:], 1):
            index = NearestNeighbors(n_neighbors=1).fit(part)
            distances, nearest = index.kneighbors(np.concatenate(parts[:later]))
            start = 0
            for earlier, other in enumerate(parts[:later]):
                row = distances[start : start + len(other)].argmin()
                widths[earlier, later] = distances[start + row, 0]
                ends[earlier, later] = np.stack([other[row], part[nearest[start + row, 0]]])
                start += len(other)
        bars = [Bar(0, 0.0, np.inf, Finding.SIGNIFICANT, p_value=0.0)]
        for pair in map(sorted, np.transpose(minimum_spanning_tree(widths).nonzero())):
            bars.append(bar := Bar(0, 0.0, float(widths[pair[0], pair[1]])))
            bar.judge(self._gap_p_value(ends[pair[0], pair[1]]) / RAW.share, self.level)
        return Diagram(RAW.source, sorted(bars, key=lambda bar: -bar.length), np.nan)

    def holes(
        self, graph: NeighbourGraph, positions: np.ndarray, band: Band, max_dimension: int
    ) -> list[Diagram]:
        """The loops and voids of a graph whose points lie at `positions` in the frame."""
        if not max_dimension:
            return []
        rows, distances, covers = graph.landmarks(_LANDMARKS[1])
        finite = np.isfinite(distances)
        distances[~finite] = 2 * distances[finite].max() + 1
        # Farthest-point landmarks are often outliers. Their neighbours' mean lies within the data.
        vertices = positions[np.column_stack([rows, graph.neighbours[rows]])[:, : graph.k // 2 + 1]]
        unit, diagrams = float(np.median(self.graph.radii)), []
        for dimension in range(1, max_dimension + 1):
            kept = slice(_LANDMARKS[dimension])
            edges, cover = unit * distances[kept, kept], covers[kept][-1]
            built = Complex(vertices[kept].mean(axis=1), edges)
            pairs = persistence(built, dimension)[dimension].tolist()
            bars = [Bar(dimension, *pair) for pair in pairs]
            # Where landmarks are farther apart than neighbours, chance holes grow with them.
            rates = {d: c * graph.k / (unit * max(cover, 1)) for d, c in band.decay.items()}
            tests = len(graph.points) / band.share
            for bar in bars:
                bar.judge(tests * np.exp(-rates[dimension] * bar.length), self.level)
            null_lengths = {d: np.log(tests / self.level) / rate for d, rate in rates.items()}
            if dimension == 1:
                trace_loops(bars, built, self.walks.frame, self.walks)
            else:
                _dismiss_open_voids(bars, 2 * unit * cover + null_lengths[1])
            diagrams.append(Diagram(band.source, bars, float(null_lengths[dimension])))
        return diagrams

    def spectral_loops(self, random: np.random.Generator) -> Diagram:
        """The loops of the graph's spectral embedding, without the outliers that lie in holes."""
        rows, embedded = self.graph.spectral_embedding(random)
        kept = NeighbourGraph(embedded).inliers
        kept = kept[random_rows(len(kept), SAMPLE_SIZE, random)]
        return self.holes(
            NeighbourGraph(embedded[kept]), self.graph.points[rows[kept]], SPECTRAL, 1
        )[0]

    def _gap_p_value(self, ends: np.ndarray) -> float:
        """The chance that sampling leaves a gap as wide as that between these two points."""
        points, width = self.graph.points, np.linalg.norm(ends[1] - ends[0])
        nearer = min(np.sum(np.linalg.norm(points - end, axis=1) < width) for end in ends) - 1
        # The worst case is a curve. There a gap is wider than m spacings on both sides this often.
        return len(points) * (4 / 9) ** int(nearer)


def _dismiss_open_voids(bars: list[Bar], max_birth: float) -> None:
    """A void that is born after all sampling holes have closed has an opening, as a bowl has."""
    for bar in bars:
        if bar.finding is not Finding.TOO_SHORT and bar.birth > max_birth:
            bar.finding = Finding.SPANS_A_GAP
