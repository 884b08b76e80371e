"""Average linkage of tracks, cut at a distance, without the matrix of all distances.

The distance between two tracks is the mean, over their common steps, of their distance in units
of their radii's sum. It is 3 if they have no common step, and infinite if they have one and are
of one run. Two clusters can be nearer than the cut only if a part of one is that near to a part
of the other, so each cluster lists only such neighbours. The nearest-neighbour chain then gives
exactly the clusters that the full matrix would.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.kernels import compiled, kernel, subroutine

NO_COMMON_STEP = 3.0

_ROUNDING = 1e-9  # A chain must descend by more than this, or ties could lead it in a circle.
_vectorized = compiled(fastmath={"reassoc", "contract"})


class Paths(NamedTuple):
    """Tracks with a row for every step from their first to their last.

    discs: (4, row), the place and the radius, which are NaN at a step that a track skips.
    starts: each track's first row, and then the number of rows.
    firsts, runs: each track's first step, and its run.
    periods: the domain's length along each axis of the world that is periodic, and else 0,
        above its reciprocal.
    """

    discs: np.ndarray
    starts: np.ndarray
    firsts: np.ndarray
    runs: np.ndarray
    periods: np.ndarray

    @classmethod
    def of(
        cls,
        tracks: np.ndarray,
        steps: np.ndarray,
        runs: np.ndarray,
        discs: np.ndarray,
        periods: np.ndarray,
    ) -> "Paths":
        """Gather points that are in order of track and step. Tracks are numbered from 0."""
        heads = np.flatnonzero(np.diff(tracks, prepend=-1))
        firsts, lasts = steps[heads], np.maximum.reduceat(steps, heads)
        starts = np.append(0, np.cumsum(lasts - firsts + 1))
        filled = np.full((4, starts[-1]), np.nan, np.float32)
        middle = np.append(discs[:, :3].mean(axis=0), 0)  # Far from 0, float32 is too coarse.
        filled[:, starts[tracks] + steps - firsts[tracks]] = (discs - middle).T
        wraps = np.array([periods, 1 / np.where(periods, periods, np.inf)], np.float32)
        return cls(filled, starts, firsts, runs[heads], wraps)


def average_linkage(paths: Paths, cut: float) -> np.ndarray:
    """Return a number for each track's cluster. The cut must be under NO_COMMON_STEP."""
    lows, highs = _boxes(paths, cut)
    sweeps = [_sweep(low, high) for low, high in zip(lows.T, highs.T, strict=True)]
    order, windows = min(sweeps, key=lambda sweep: np.ptp(sweep[1], axis=1).sum())
    boxes = np.ascontiguousarray(np.c_[lows, highs][order].T, np.float32)
    return np.asarray(_chain(paths, cut, boxes, order, windows))


def _boxes(paths: Paths, cut: float) -> tuple[np.ndarray, np.ndarray]:
    """Return boxes in space and steps, which overlap for all tracks that are nearer than `cut`."""
    places, reaches, periods = paths.discs[:3].T, cut * paths.discs[3:].T, paths.periods[0]
    places = places - periods * np.floor(places * paths.periods[1])
    lows = np.fmin.reduceat(places - reaches, paths.starts[:-1])
    highs = np.fmax.reduceat(places + reaches, paths.starts[:-1])
    is_on_seam = (periods > 0) & ((lows < 0) | (highs > periods))
    lows, highs = np.where(is_on_seam, 0, lows), np.where(is_on_seam, periods, highs)
    return np.c_[lows, paths.firsts], np.c_[highs, paths.firsts + np.diff(paths.starts) - 1]


def _sweep(lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the order of some intervals, and for each the part of it that may overlap it."""
    order = np.argsort(lows, kind="stable")
    starts = np.searchsorted(np.maximum.accumulate(highs[order]), lows)
    return order, np.c_[starts, np.searchsorted(lows[order], highs, side="right")]


@_vectorized
def _distance(paths: Paths, a: int, b: int) -> float:
    discs, starts, firsts, runs, periods = paths
    first = max(firsts[a], firsts[b])
    i, j = starts[a] + first - firsts[a], starts[b] + first - firsts[b]
    steps = max(min(starts[a + 1] - i, starts[b + 1] - j), 0)
    total = count = zero = np.float32(0)
    for step in range(np.uint64(steps)):  # Unsigned indices let the loop be vectorized.
        one, other, squared = np.uint64(i) + step, np.uint64(j) + step, zero
        for axis in range(3):
            apart = discs[axis, one] - discs[axis, other]
            apart -= periods[0, axis] * np.rint(apart * periods[1, axis])
            squared += apart * apart
        radii = discs[3, one] + discs[3, other]
        total += np.sqrt(squared) / radii if radii > 0 else zero
        count += np.float32(radii > 0)
    if not count:
        return NO_COMMON_STEP
    return np.inf if runs[a] == runs[b] else float(total / count)


@subroutine
def _near_tracks(
    paths: Paths, cut: float, boxes: np.ndarray, order: np.ndarray, rank: int, window: np.ndarray
) -> np.ndarray:
    """Return a row (other, distance, 1) for each track that is nearer to one than the cut."""
    track, first, last = order[rank], window[0], window[1]
    overlaps = np.ones(last - first, np.bool_)
    for axis in range(4):
        lows, highs = boxes[axis][first:last], boxes[axis + 4][first:last]
        low, high = boxes[axis, rank], boxes[axis + 4, rank]
        for k in range(len(overlaps)):
            overlaps[k] &= (lows[k] <= high) & (highs[k] >= low)
    candidates = order[first:last][overlaps]
    near, count = np.ones((len(candidates), 3)), 0
    for other in candidates:
        near[count, 0], near[count, 1] = other, _distance(paths, track, other)
        count += near[count, 1] < cut
    return near[:count]


class _Clusters(NamedTuple):
    """A cluster has the number of one of its tracks, and `following` leads round them all."""

    of_track: np.ndarray
    following: np.ndarray
    sizes: np.ndarray


@subroutine
def _summed_distance(
    paths: Paths, following: np.ndarray, one: int, other: int, most: float
) -> float:
    """Sum over all pairs of two clusters' tracks, but stop at `most`."""
    total, a, b = 0.0, one, other
    while total < most:
        total, b = total + _distance(paths, a, b), following[b]
        if b == other:
            a = following[a]
            if a == one:
                break
    return total


@subroutine
def _updated(
    paths: Paths, cut: float, clusters: _Clusters, own: int, listed: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """Bring a cluster's rows (neighbour, summed distance, pairs of tracks) up to date.

    Neighbours that have merged become one row. `sums` is (track, 2) of zeros to work in.
    """
    for row in range(len(listed)):
        other = clusters.of_track[int(listed[row, 0])]
        sums[other, 0] += listed[row, 1]
        sums[other, 1] += listed[row, 2]
    near, count = np.empty_like(listed), 0
    for row in range(len(listed)):
        other = clusters.of_track[int(listed[row, 0])]
        total, known = sums[other, 0], sums[other, 1]
        sums[other, 0] = sums[other, 1] = 0
        if known and other != own:
            pairs = clusters.sizes[own] * clusters.sizes[other]
            if known < pairs:
                total = _summed_distance(paths, clusters.following, own, other, cut * pairs)
            near[count, 0], near[count, 1], near[count, 2] = other, total, pairs
            count += total < cut * pairs
    return near[:count].copy()


@subroutine
def _merge(clusters: _Clusters, kept: int, other: int) -> None:
    of_track, following, sizes = clusters
    track = other
    for _ in range(sizes[other]):
        of_track[track], track = kept, following[track]
    following[kept], following[other] = following[other], following[kept]
    sizes[kept] += sizes[other]


@kernel
def _chain(
    paths: Paths, cut: float, boxes: np.ndarray, order: np.ndarray, windows: np.ndarray
) -> np.ndarray:
    """Follow nearest neighbours until two are each other's, merge those, and go on."""
    count, nothing = len(order), np.empty((0, 3))
    clusters = _Clusters(np.arange(count), np.arange(count), np.ones(count, np.int64))
    neighbours, is_listed = [nothing for _ in range(count)], np.zeros(count, np.bool_)
    chain, reached_at, sums = np.empty(count, np.int64), np.empty(count), np.zeros((count, 2))
    ranks = np.empty(count, np.int64)
    for rank in range(count):
        ranks[order[rank]] = rank
    for start in order:
        chain[0], reached_at[0], top = clusters.of_track[start], cut, 0
        while top >= 0:
            own = chain[top]
            if not is_listed[own]:
                neighbours[own] = _near_tracks(paths, cut, boxes, order, ranks[own], windows[own])
                is_listed[own] = True
            near = neighbours[own] = _updated(paths, cut, clusters, own, neighbours[own], sums)
            nearest, least = -1, reached_at[top] - _ROUNDING
            for row in range(len(near)):
                if near[row, 1] < least * near[row, 2]:
                    nearest, least = int(near[row, 0]), near[row, 1] / near[row, 2]
            if nearest >= 0:
                top += 1
                chain[top], reached_at[top] = nearest, least
            elif top:
                kept, top = chain[top - 1], max(top - 2, 0)
                _merge(clusters, kept, own)
                neighbours[kept] = np.concatenate((neighbours[kept], near))
                neighbours[own] = nothing
            else:
                top = -1
    return clusters.of_track
