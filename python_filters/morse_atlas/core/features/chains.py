"""From the links between steps to tracks, and to how each one begins and ends."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from morse_atlas.core.features.steps import Steps, wraps_of
from morse_atlas.core.morse.persistence import NONE

APPEARS, SPLITS, ENTERS, VANISHES, MERGES, LEAVES = range(6)
EVENTS = "appears", "splits from", "enters", "vanishes", "merges into", "leaves"

_SHORT_MOVE = 0.25  # Of a core's radius.
_MAX_GAP = 3  # In steps.


@dataclass(frozen=True, eq=False)
class Chains:
    """Each array has an entry for each of the steps' features. Pointers are rows of those, or NONE.

    track: the row at which its chain begins. is_kept: whether that ever reaches the threshold.
    moves: the way to its successor, along z, y and x in samples.
    is_sure: whether that way is short beside its core, or like the one before or after it.
    """

    step: np.ndarray
    successor: np.ndarray
    predecessor: np.ndarray
    moves: np.ndarray
    track: np.ndarray
    is_kept: np.ndarray
    is_sure: np.ndarray


def _pointers(steps: Steps, step: np.ndarray, name: str, ahead: int) -> np.ndarray:
    starts, local = np.append(0, np.cumsum(steps.counts)), steps.features[name]
    return np.where(local == NONE, NONE, starts[step + ahead] + local)


def _moves(steps: Steps, step: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From some features to others, the shorter way around a periodic domain."""
    moves = steps.features["position"][others] - steps.features["position"][rows]
    for geometry, chosen in steps.by_geometry(step[rows]):
        sides = np.array([1, *geometry.shape][-3:])
        moves[chosen] -= wraps_of(geometry) * sides * np.rint(moves[chosen] / sides)
    return moves


def _cores_meet(
    steps: Steps, rows: np.ndarray, others: np.ndarray, moves: np.ndarray
) -> np.ndarray:
    radii = steps.features["radius"]
    return np.linalg.norm(moves, axis=1) <= radii[rows] + radii[others]


def _inverse(successor: np.ndarray) -> np.ndarray:
    predecessor, linked = np.full(len(successor), NONE), np.flatnonzero(successor != NONE)
    predecessor[successor[linked]] = linked
    return predecessor


def _across_gaps(steps: Steps, step: np.ndarray, successor: np.ndarray) -> np.ndarray:
    """Pairs of an end and a start a few steps later, each within the other's core.

    This is gap closing (Jaqaman et al. 2008): a feature may sink under the threshold for a moment.
    """
    features, pairs = steps.features, [np.empty((2, 0), int)]
    ends, starts = np.flatnonzero(successor == NONE), np.flatnonzero(_inverse(successor) == NONE)
    # Other kinds, series and steps lie further off than any core reaches.
    far = 2.0 * features["radius"].max(initial=1) + 1
    keys = np.c_[features["position"], far * np.c_[features["kind"], steps.series[step], step]]
    for missing in range(1, _MAX_GAP + 1):
        if not (len(ends) and len(starts)):
            break
        later = keys[ends] + np.eye(keys.shape[1])[-1] * far * (missing + 1)
        apart, nearest = KDTree(keys[starts]).query(later, distance_upper_bound=far / 2)
        rows = np.argsort(apart)[: np.isfinite(apart).sum()]
        found = np.array([ends[rows], starts[nearest[rows]]])
        found = found[:, apart[rows] <= features["radius"][found].min(axis=0)]
        pairs.append(found[:, np.unique(found[1], return_index=True)[1]])
        ends, starts = np.setdiff1d(ends, pairs[-1][0]), np.setdiff1d(starts, pairs[-1][1])
    return np.hstack(pairs)


def chains_of(steps: Steps, times: np.ndarray) -> Chains:
    """A link is cut if the two cores do not meet, unless the link before or after it is alike.

    Otherwise a track would jump to any extremum that takes over its cell.
    """
    step = np.repeat(np.arange(len(steps.counts)), steps.counts)
    successor = _pointers(steps, step, "successor", 1)
    rows, moves = np.flatnonzero(successor != NONE), np.full((len(step) + 1, 3), np.nan, np.float32)
    moves[rows] = _moves(steps, step, rows, successor[rows])
    durations, lengths = (
        np.diff(times, append=np.nan)[np.append(step, -1)],
        np.linalg.norm(moves[:-1], axis=1),
    )
    is_steady = np.zeros(len(step), bool)
    for beside in _inverse(successor), successor:
        expected = moves[beside] * (durations[:-1] / durations[beside])[:, np.newaxis]
        is_steady |= 2 * np.linalg.norm(moves[:-1] - expected, axis=1) <= lengths
    successor[rows[~(is_steady[rows] | _cores_meet(steps, rows, successor[rows], moves[rows]))]] = (
        NONE
    )
    is_sure = is_steady | (lengths <= _SHORT_MOVE * steps.features["radius"])
    ends, starts = _across_gaps(steps, step, successor)
    successor[ends], moves[ends] = starts, _moves(steps, step, ends, starts)
    predecessor = _inverse(successor)
    track = np.where(predecessor == NONE, np.arange(len(step)), predecessor)
    while not np.array_equal(further := track[track], track):
        track = further
    is_strong = steps.features["depth"] >= steps.thresholds[step, 1]
    is_kept = np.bincount(track, is_strong, len(step))[track] > 0
    return Chains(step, successor, predecessor, moves[:-1], track, is_kept, is_sure)


def events_of(steps: Steps, chains: Chains) -> np.ndarray:
    """Rows of (feature, event, other feature, step). The ends of a series are no events.

    A track merges into the feature whose cell it falls to, if their cores meet. It leaves if its
    core was within one more step of the boundary. Backwards in time, it splits and enters.
    """
    found = []
    for ahead, onward, back, host_name in (
        (-1, chains.predecessor, chains.successor, "last_host"),
        (1, chains.successor, chains.predecessor, "next_host"),
    ):
        goes_on = (
            np.pad(steps.series, 1, constant_values=NONE)[chains.step + 1 + ahead]
            == steps.series[chains.step]
        )
        rows = np.flatnonzero(chains.is_kept & (onward == NONE) & goes_on)
        hosts, features = (
            _pointers(steps, chains.step, host_name, ahead)[rows],
            steps.features[rows],
        )
        is_joined = (hosts != NONE) & chains.is_kept[hosts] & (back[hosts] != NONE)
        is_joined &= _cores_meet(steps, rows, hosts, _moves(steps, chains.step, rows, hosts))
        pace = np.linalg.norm(chains.moves[back[rows] if ahead > 0 else rows], axis=1)
        is_out = features["clearance"] <= features["radius"] + np.where(back[rows] == NONE, 0, pace)
        kinds = (VANISHES, MERGES, LEAVES) if ahead > 0 else (APPEARS, SPLITS, ENTERS)
        events = np.where(is_joined, kinds[1], np.where(is_out, kinds[2], kinds[0]))
        found.append(
            np.c_[rows, events, np.where(is_joined, hosts, NONE), chains.step[rows] + (ahead > 0)]
        )
    events = np.concatenate(found)
    return events[np.argsort(events[:, 3], kind="stable")]
