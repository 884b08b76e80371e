"""How tracks begin and end.

A track that ends merges into an older one whose region it would reach in the next step. If there
is none, it leaves if it would reach the boundary, and else vanishes. Births are the reverse.
"""

import numpy as np

from morse_atlas.core.features.domains import Domain
from morse_atlas.core.features.linking import predict
from morse_atlas.core.features.nearby import RADIUS, clearances, pairs_in_reach
from morse_atlas.core.features.sequences import Sequence, stretching_of
from morse_atlas.core.kernels import kernel
from morse_atlas.core.morse.persistence import NONE

APPEARS, SPLITS, ENTERS, VANISHES, MERGES, LEAVES = range(6)
EVENTS = "appears", "splits from", "enters", "vanishes", "merges into", "leaves"


@kernel
def _hosts(
    sequence: Sequence, velocities: np.ndarray, asked: np.ndarray, able: np.ndarray, ahead: int
) -> np.ndarray:
    """Return for each asked feature the nearest able one in reach, so many steps ahead."""
    discs, _, starts, times, box, globe = sequence
    hosts, least = np.full(len(discs), NONE), np.ones(len(discs))
    for step in range(max(-ahead, 0), times.size - max(ahead, 0)):
        rows, count = np.empty(starts[step + 1] - starts[step], np.int64), 0
        predicted, duration = np.empty((rows.size, RADIUS + 1)), times[step + ahead] - times[step]
        for row in range(starts[step], starts[step + 1]):
            if asked[row]:
                predict(discs[row], velocities[row], duration, globe, predicted[count])
                rows[count], count = row, count + 1
        if not count:
            continue
        first = starts[step + ahead]
        for pair in pairs_in_reach(predicted[:count], discs[first : starts[step + ahead + 1]], box):
            row, host = rows[int(pair[0])], first + int(pair[1])
            if able[host] and pair[2] < least[row]:
                hosts[row], least[row] = host, pair[2]
    return hosts


def add_events(
    chain: np.ndarray,
    sequence: Sequence,
    velocities: np.ndarray,
    is_cut: np.ndarray,
    domain: Domain,
) -> None:
    """Fill in the events and others of a linked CHAIN. The ends of a span of time are no events."""
    discs, _, starts, times, box, _ = sequence
    step = np.repeat(np.arange(len(times)), np.diff(starts))
    has = chain["predecessor"] != NONE, chain["successor"] != NONE
    # A track's first velocity was only a guess, until its first link.
    velocities = velocities[np.where(~has[0] & has[1], chain["successor"], np.arange(len(step)))]
    for end, ahead, plain, joins, crosses in (
        (0, -1, APPEARS, SPLITS, ENTERS),
        (1, 1, VANISHES, MERGES, LEAVES),
    ):
        is_end = chain["is_kept"] & ~has[end] & (step != end * (len(times) - 1))
        hosts = _hosts(sequence, velocities, is_end, chain["is_kept"] & has[1 - end], ahead)
        is_out = is_cut.copy()
        if len(rows := np.flatnonzero(is_end & ~is_cut & has[1 - end])):
            durations = np.abs(times[step[rows] + ahead] - times[step[rows]])
            reach = discs[rows, RADIUS] + durations * np.linalg.norm(velocities[rows], axis=1)
            boundary = domain.boundary @ stretching_of(domain)
            is_out[rows] = clearances(discs[rows], boundary, box) <= reach
        events = np.where(hosts != NONE, joins, np.where(is_out, crosses, plain))
        chain["events"][:, end], chain["others"][:, end] = np.where(is_end, events, NONE), hosts
