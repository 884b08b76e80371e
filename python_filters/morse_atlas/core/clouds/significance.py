"""Which bars of treated points to believe: those that beat hole-free data, and lie in the data."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.barcode import Bar, Finding, suggestive_up_to
from morse_atlas.core.clouds.choices import bandwidth
from morse_atlas.core.clouds.complexes import Complex
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.frames import Frame
from morse_atlas.core.clouds.gaps import edges_at, valley_at
from morse_atlas.core.clouds.gaussians import Gaussians
from morse_atlas.core.clouds.loops import loops_of
from morse_atlas.core.clouds.replay import SHARE, Replay
from morse_atlas.core.clouds.series import goes_round
from morse_atlas.core.reporting import progress

STANDING = (Finding.SIGNIFICANT, Finding.SUGGESTIVE)

_FEWEST_ROUNDS = 3  # A round is one run of each kind.
_HOPELESS = 0.4  # A bar is given up once this share of the runs has beaten it.
# Of the median density. Outliers that lie across a real hole would split it in two.
_SPARSE, _SPARSE_CHORD = 0.05, 0.2
_PEAK = 2.0


def follow_loops(bars: list[Bar], built: Complex, frame: Frame, walks: Walks) -> None:
    """Give each standing loop its line, and dismiss those that do not close in the data."""
    standing = [bar for bar in bars if bar.dimension == 1 and bar.finding in STANDING]
    pairs = np.array([(bar.birth, bar.death) for bar in standing])
    for bar, loop in zip(standing, loops_of(built, frame, walks, pairs), strict=True):
        bar.loop = loop
        if loop is None:
            bar.finding = Finding.SPANS_A_GAP


class Evidence:
    """What a sample of the data, in a frame's coordinates, says about the bars of a complex."""

    def __init__(
        self, walks: Walks, frame: Frame, sample: np.ndarray, built: Complex, sigma: float
    ) -> None:
        self._walks, self._frame, self._sample, self._complex = walks, frame, sample, built
        self._own_sigma = bandwidth(sample)
        # A wide sigma draws a loop inside its data, where only as wide a look finds them.
        self._loop_sigma = max(sigma, self._own_sigma)

    def dismiss(self, bars: list[Bar]) -> None:
        """Change the finding of each standing bar that the data do not bear out."""
        follow_loops(bars, self._complex, self._frame, self._walks)
        found = set()
        for bar in bars:
            if bar.finding in STANDING:
                sparse = _SPARSE_CHORD if bar.dimension in found else _SPARSE
                bar.finding = self._objection(bar, sparse) or bar.finding
            if bar.finding in STANDING:
                found.add(bar.dimension)

    def _objection(self, bar: Bar, sparse: float) -> Finding | None:
        if bar.dimension == 0:
            valley = valley_at(bar.death, self._complex, self._sample, self._own_sigma)
            return None if valley.is_gap and self._parts_two_peaks(bar.death) else Finding.NO_GAP
        if (
            bar.dimension == 2
            and valley_at(bar.birth, self._complex, self._sample, self._loop_sigma).is_gap
        ):
            return Finding.SPANS_A_GAP
        closing = edges_at(bar.birth, self._complex)
        if all(self._density.at(ends)[0].min() < sparse * self._typical for ends in closing):
            return Finding.AMONG_OUTLIERS
        walks = self._walks
        if bar.loop and walks.in_time_order and not goes_round(bar.loop.locate(walks.points)[0]):
            return Finding.NO_RETURN
        return None

    def _parts_two_peaks(self, scale: float) -> bool:
        """Whether both parts that join at this scale are denser than the space between them."""
        vertices, edges = self._complex.vertices, self._complex.edges
        ends = edges_at(scale, self._complex)[0]
        labels = connected_components(edges < (1 - 1e-6) * scale)[1]
        parts = labels[cdist(ends, vertices).argmin(axis=1)]
        density = Gaussians(self._sample, self._own_sigma)
        peaks = [density.at(vertices[labels == part])[0].max() for part in parts]
        return bool(min(peaks) > _PEAK * density.at(ends.mean(axis=0, keepdims=True))[0][0])

    @cached_property
    def _density(self) -> Gaussians:
        return Gaussians(self._sample, self._loop_sigma)

    @cached_property
    def _typical(self) -> float:
        return float(np.median(self._density.at(self._sample)[0]))


def replay_test(
    bars: list[Bar],
    replay: Replay,
    evidence: Evidence,
    sigma: float,
    is_settled: Callable[[list[Bar], list[Bar]], bool],
) -> tuple[list[float], int]:
    """Give each bar a Monte Carlo p-value. Returns the null's longest bars, and its runs.

    The replay ends early (Besag and Clifford, 1991) once `is_settled` says so of the finite bars
    that still stand, and of those that no run has beaten.
    """
    bars[0].finding, bars[0].p_value = Finding.SIGNIFICANT, 0.0  # The component that never dies.
    finite, kinds, level = bars[1:], len(replay.kinds), replay.settings.level
    dimensions = np.array([bar.dimension for bar in finite])
    lengths = np.array([bar.length for bar in finite])
    beaten, longest = np.zeros((kinds, len(finite))), np.zeros(replay.settings.max_dimension + 1)
    most_beaten = suggestive_up_to(level) * SHARE * (len(replay) / kinds + 1) - 1 + 1e-9
    for bar in finite:
        bar.finding = Finding.SUGGESTIVE
    for runs, nulls in enumerate(replay, 1):
        progress("Replaying on hole-free data", runs, len(replay))
        longest = np.maximum(longest, sigma * nulls)
        beaten[(runs - 1) % kinds] += sigma * nulls[dimensions] >= lengths
        if runs % kinds or runs < _FEWEST_ROUNDS * kinds:
            continue
        for row in np.flatnonzero(beaten.max(axis=0) > min(most_beaten, _HOPELESS * runs / kinds)):
            if finite[row].finding in STANDING:
                finite[row].finding = Finding.TOO_SHORT
        if runs == _FEWEST_ROUNDS * kinds:
            evidence.dismiss(finite)
        standing = [row for row, bar in enumerate(finite) if bar.finding in STANDING]
        unbeaten = [finite[row] for row in standing if not beaten[:, row].any()]
        if is_settled([finite[row] for row in standing], unbeaten):
            break
    p_values = (beaten.max(axis=0) + 1) / (runs / kinds + 1) / SHARE
    for bar, p_value in zip(finite, p_values.tolist(), strict=True):
        bar.p_value = min(p_value, 1.0)
        if bar.finding in STANDING:
            bar.judge(p_value, level)
    return longest.tolist(), runs
