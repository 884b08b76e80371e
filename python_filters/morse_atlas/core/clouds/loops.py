"""A closed line for each loop, and every point's angle around it.

The angles are the circular coordinates of de Silva, Morozov and Vejdemo-Johansson (2011): Ripser's
cocycles, lifted to integers and smoothed by least squares.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr
from scipy.spatial.distance import cdist
from sklearn.isotonic import isotonic_regression
from sklearn.neighbors import NearestNeighbors

from morse_atlas.core.clouds.complexes import Complex, cocycles
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.frames import Frame

_PRIME = 47
# A point is on a loop if the angle changes there, and if it is no outlier.
_MIN_GRADIENT = 0.2  # Of the angle, relative to its gradient along the line.
_MAX_RADIUS_RATIO = 2.0  # Of its neighbourhood radius, to those along the line.


@dataclass(frozen=True)
class Loop:
    """A loop in the data. cycle: the rows of the basis's sample that its line runs through."""

    basis: "Basis"
    cycle: np.ndarray

    @cached_property
    def line(self) -> np.ndarray:
        """A closed line through the data, in the input's coordinates. Its end repeats its start."""
        return self.basis.walks.line_of(self.cycle)

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's angle in turns, and whether it lies on this loop."""
        walks, (rows, turns, is_on) = self.basis.walks, self._in_the_sample
        index = NearestNeighbors(n_neighbors=1).fit(walks.graph.points[rows])
        distances, nearest = map(np.ravel, index.kneighbors(walks.frame.enter(points)))
        return turns[nearest] % 1, is_on[nearest] & (distances <= walks.graph.radii[rows[nearest]])

    @cached_property
    def _in_the_sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that are connected to the line, their angles, and which lie on the loop."""
        walks, steps = self.basis.walks, self.basis.steps
        line, radii = walks.frame.enter(self.line), walks.graph.radii
        along = np.cumsum([0, *np.linalg.norm(np.diff(line, axis=0), axis=1)])
        differences = _incidence(steps, len(radii))
        labels = connected_components(differences.T @ differences)[1]
        rows = np.flatnonzero(labels == labels[self.cycle[0]])
        if (cocycle := self.basis.integer_cocycle(self.cycle)) is None:
            # A loop with torsion, as in a projective plane, has no angle but that along its line.
            turns = along[cdist(walks.graph.points, line).argmin(axis=1)] / along[-1]
        else:
            jumps = cocycle[tuple(self.basis.owners[steps.T])].astype(float)
            turns = lsqr(differences, -jumps, atol=1e-8, btol=1e-8)[0]
            # The harmonic angle changes too fast in sparse regions, so it is mapped to arc length.
            turns -= turns[self.cycle[0]]
            passed = turns[self.cycle] + np.cumsum([0, *self.basis.along(cocycle, self.cycle)[:-1]])
            passed = isotonic_regression(passed, y_min=0, y_max=1)
            turns = np.interp(turns % 1, [*passed, 1], along / along[-1])
        moves = np.abs((differences @ turns + 0.5) % 1 - 0.5) * along[-1]
        gradient = abs(differences).multiply(moves[:, None]).max(axis=0).toarray()[0] / radii
        is_dense = radii <= _MAX_RADIUS_RATIO * np.quantile(radii[self.cycle], 0.9)
        return rows, turns[rows], ((gradient >= _MIN_GRADIENT) & is_dense)[rows]


class Basis:
    """Cohomology classes that are alive at one scale, and a minimum cycle basis dual to them.

    bars: their (birth, death) pairs; classes: their cocycles modulo 2.
    """

    def __init__(
        self,
        built: Complex,
        frame: Frame,
        walks: Walks,
        bars: np.ndarray,
        classes: list[np.ndarray],
    ) -> None:
        self._complex, self.walks = built, walks
        self._first_death = bars[:, 1].min()
        self._scale = (bars[:, 0].max() + self._first_death) / 2
        self._links = (built.edges <= self._scale) & ~np.eye(len(built.edges), dtype=bool)
        self.owners = cdist(frame.enter(walks.points), built.vertices).argmin(axis=1)
        first, second = self.owners[walks.steps.T]
        self._is_linked = self._links[first, second] | (first == second)
        self.steps = walks.steps[self._is_linked]
        self.cycles = self._shortest_cycles([self._matrix(cocycle) != 0 for cocycle in classes])

    def integer_cocycle(self, own: np.ndarray) -> np.ndarray | None:
        """The cocycle that winds once round this cycle and never round the others, if any does."""
        classes = self._integer_classes
        cycles = [own, *(cycle for cycle in self.cycles if cycle is not None and cycle is not own)]
        windings = np.array([[self.along(c, cycle).sum() for c in classes] for cycle in cycles])
        mix = np.rint(np.linalg.pinv(windings)[:, 0])
        return np.tensordot(mix, classes, 1) if windings[0] @ mix == 1 else None

    def along(self, cocycle: np.ndarray, cycle: np.ndarray) -> np.ndarray:
        """The cocycle's value on each step of a cycle."""
        return cocycle[self.owners[cycle], self.owners[np.roll(cycle, -1)]]

    @cached_property
    def _integer_classes(self) -> list[np.ndarray]:
        bars, classes = cocycles(self._complex, _PRIME)
        lasting = (bars[:, 0] <= self._scale) & (bars[:, 1] >= (1 - 1e-6) * self._first_death)
        return [self._matrix(classes[row]) for row in np.flatnonzero(lasting)]

    def _shortest_cycles(self, witnesses: list[np.ndarray]) -> list[np.ndarray | None]:
        """De Pina's algorithm. Each point of the sample stands for the vertex nearest to it."""
        first, second = self.owners[self.walks.steps.T]
        detours = np.linalg.norm(
            self._complex.vertices[first] - self._complex.vertices[second], axis=1
        )
        detours[~self._is_linked] = np.inf
        cycles = []
        while witnesses:
            witness = witnesses.pop(0)
            cycles.append(cycle := self.walks.odd_cycle(detours, witness[first, second]))
            if cycle is not None:
                witnesses = [
                    w ^ witness if self.along(w, cycle).sum() % 2 else w for w in witnesses
                ]
        return cycles

    def _matrix(self, cocycle: np.ndarray) -> np.ndarray:
        first, second, values = cocycle.T
        matrix = np.zeros(self._links.shape, np.int16)
        matrix[first, second] = np.where(values > _PRIME // 2, values - _PRIME, values)
        return (matrix - matrix.T) * self._links


def loops_of(built: Complex, frame: Frame, walks: Walks, bars: np.ndarray) -> list[Loop | None]:
    """The loop of each (birth, death) in this complex; None if it does not close in the data."""
    if not len(bars):
        return []
    known, classes = cocycles(built, 2)
    own: list[int] = []
    for bar in bars:
        mismatch = np.abs(known - bar).sum(axis=1)
        mismatch[own] = np.inf
        own.append(int(mismatch.argmin()))
    loops: dict[int, Loop | None] = {}
    while waiting := [row for row in range(len(bars)) if row not in loops]:
        rows = [row for row in waiting if bars[row, 0] < bars[waiting, 1].min()]
        basis = Basis(built, frame, walks, bars[rows], [classes[own[row]] for row in rows])
        for row, cycle in zip(rows, basis.cycles, strict=True):
            loops[row] = None if cycle is None else Loop(basis, cycle)
    return [loops[row] for row in range(len(bars))]


def _incidence(steps: np.ndarray, points: int) -> csr_matrix:
    """The matrix that turns values at points into their change along each step."""
    places = np.repeat(np.arange(len(steps)), 2), steps.ravel()
    return csr_matrix((np.tile([-1.0, 1.0], len(steps)), places), (len(steps), points))
