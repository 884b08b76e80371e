"""Which feature continues as which: one least-cost assignment in each step (Jaqaman et al. 2008).

A link costs the squared distance from the predicted place, in units of the two regions' reach,
less 1. It is weighted by the root of the lesser persistence, over the number of steps between.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.features.assignment import assigned
from morse_atlas.core.features.nearby import RADIUS, band_of, nearest, offset, pairs_in_reach
from morse_atlas.core.features.sequences import Sequence
from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.persistence import NONE

MAX_MISSING = 3  # A track stays open for so many steps without its feature.

_NEIGHBOURS = 5
_WEIGHT_OF_REST = 0.5
_TRIAL_STEPS, _TRIAL_FEATURES, _TRIAL_PARTNERS = 3, 3, 6
_GOOD_ENOUGH, _CONVINCING = 0.8, 0.6  # Shares of the greatest gain.


class Links(NamedTuple):
    successors: np.ndarray
    misses: np.ndarray  # The squared distance of each successor from its predicted place, by reach.
    velocities: np.ndarray  # Each one's last estimate.
    gain: float  # Minus the total cost.


@subroutine
def predict(
    disc: np.ndarray, velocity: np.ndarray, duration: float, globe: float, predicted: np.ndarray
) -> None:
    """Fill in where a disc is after some time. On a globe it stays on the surface."""
    outward = square = 0.0
    for axis in range(3 * (globe > 0)):
        outward += velocity[axis] * disc[axis] / globe**2
    for axis in range(4):
        along = velocity[axis] - (outward * disc[axis] if axis < 3 else 0)
        predicted[axis] = disc[axis] + duration * along
    for axis in range(3):
        square += predicted[axis] ** 2
    for axis in range(3 * (globe > 0)):
        predicted[axis] *= globe / np.sqrt(square)
    predicted[RADIUS] = disc[RADIUS]


@subroutine
def _medoid(velocities: np.ndarray, rows: np.ndarray) -> int:
    """Return the row whose velocity is nearest to the others: a median that ignores the axes."""
    best, least = rows[0], np.inf
    for row in rows:
        total = 0.0
        for other in rows:
            square = 0.0
            for axis in range(4):
                square += (velocities[row, axis] - velocities[other, axis]) ** 2
            total += np.sqrt(square)
        if total < least * (1 - 1e-9):
            best, least = row, total
    return best


@kernel
def link(sequence: Sequence, guesses: np.ndarray, may_rest: bool) -> Links:
    """Link all steps. A new track moves as its neighbours do, or else as its row of `guesses`.

    may_rest: it is also sought, at less weight, where it was.
    """
    discs, weights, starts, times, box, globe = sequence
    successors, misses = np.full(len(discs), NONE), np.full(len(discs), np.inf)
    velocities, has_moved, gain = guesses.copy(), np.zeros(len(discs), np.bool_), 0.0
    # A region shrinks while its peak is split, so a track also remembers its usual radius.
    radii = discs[:, RADIUS].copy()
    for step in range(1, times.size):
        earliest, first = max(step - 1 - MAX_MISSING, 0), starts[step]
        ends, since, owners = np.empty((3, 2 * (first - starts[earliest])), np.int64)
        predicted, count = np.empty((ends.size, RADIUS + 1)), 0
        for before in range(earliest, step):
            for row in range(starts[before], starts[before + 1]):
                tries = 2 if may_rest and not has_moved[row] else 1
                for is_still in range(tries if successors[row] == NONE else 0):
                    duration = 0.0 if is_still else times[step] - times[before]
                    predict(discs[row], velocities[row], duration, globe, predicted[count])
                    predicted[count, RADIUS] = max(radii[row], discs[row, RADIUS])
                    ends[count], since[count], owners[count] = row, before, count - is_still
                    count += 1
        current = discs[first : starts[step + 1]]
        pairs = pairs_in_reach(predicted[:count], current, box)
        rows, columns = np.empty(len(pairs), np.int64), np.empty(len(pairs), np.int64)
        costs = np.empty(len(pairs))
        for k in range(len(pairs)):
            rows[k], columns[k] = owners[int(pairs[k, 0])], pairs[k, 1]
            weight = min(weights[ends[rows[k]]], weights[first + columns[k]])
            weight *= 1.0 if rows[k] == pairs[k, 0] else _WEIGHT_OF_REST
            costs[k] = (pairs[k, 2] - 1) * weight / (step - since[rows[k]])
        moving, movers = np.empty(len(current), np.int64), np.empty_like(current)
        linked = 0
        for k in assigned(rows, columns, costs, count, len(current)):
            if k == NONE:
                continue
            row, after = ends[rows[k]], first + columns[k]
            successors[row], misses[row], has_moved[after] = after, pairs[k, 2], True
            gain, duration = gain - costs[k], times[step] - times[since[rows[k]]]
            for axis, way in enumerate(offset(discs[row], discs[after], box)):
                kept = velocities[row, axis] if has_moved[row] else way / duration
                velocities[after, axis] = (kept + way / duration) / 2
                movers[linked, axis] = discs[after, axis]
            radii[after] = (radii[row] + radii[after]) / 2
            moving[linked], linked = after, linked + 1
        if not 0 < linked < len(current):
            continue
        band = band_of(movers[:linked], box)
        for row in range(first, starts[step + 1]):
            if not has_moved[row]:
                near = nearest(discs[row], movers, band, box, np.int64(_NEIGHBOURS))
                for k in range(near.size):
                    near[k] = moving[near[k]]
                typical = _medoid(velocities, near)
                for axis in range(4):
                    velocities[row, axis] = velocities[typical, axis]
    return Links(successors, misses, velocities, gain)


def common_drift(sequence: Sequence) -> np.ndarray:
    """Return the slowest velocity that links the first few steps nearly as well as any does.

    Those tried take one of the strongest features to one like it in the next step.
    """
    discs, weights, starts, times, box, _ = sequence
    rest, first = np.zeros(4), np.searchsorted(starts, 0, "right") - 1
    starts, times = starts[first : first + _TRIAL_STEPS + 1], times[first : first + _TRIAL_STEPS]
    if len(times) < _TRIAL_STEPS:
        return rest
    trial = sequence._replace(discs=discs[: starts[-1]], starts=starts, times=times)
    most = weights[starts[1] : starts[-1]].sum()

    def gain(velocity: np.ndarray) -> float:
        return float(link(trial, np.tile(velocity, (starts[-1], 1)), False).gain)

    if gain(rest) >= _GOOD_ENOUGH * most:
        return rest
    tried, second = [rest], slice(starts[1], starts[2])
    for row in np.argsort(-weights[: starts[1]], kind="stable")[:_TRIAL_FEATURES]:
        ratios = weights[second] / weights[row], discs[second, RADIUS] / discs[row, RADIUS]
        ways = discs[second, :RADIUS] - discs[row, :RADIUS]
        ways -= np.rint(ways @ box.duals.T) @ box.periods
        # Among features that are all alike, the nearest are the likeliest.
        unlike = (np.abs(np.log(ratios)).sum(axis=0) + 0.1) * np.linalg.norm(ways, axis=1)
        tried += [*ways[np.argsort(unlike)[:_TRIAL_PARTNERS]] / (times[1] - times[0])]
    tried.sort(key=lambda velocity: velocity @ velocity)
    gains = np.array([*map(gain, tried)])
    return (
        rest
        if gains.max() < _CONVINCING * most
        else tried[np.argmax(gains >= _GOOD_ENOUGH * gains.max())]
    )
