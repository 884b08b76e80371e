"""From the features of the steps to tracks, and to how each one begins and ends."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from morse_atlas.core.features.domains import Domain, domain_of
from morse_atlas.core.features.linking import MAX_MISSING, Sequence, common_drift, hosts_of, link
from morse_atlas.core.features.nearby import RADIUS, Box, clearances
from morse_atlas.core.features.steps import Steps
from morse_atlas.core.features.world import EARTH_RADIUS
from morse_atlas.core.fields.surfaces import on_unit_sphere
from morse_atlas.core.morse.persistence import NONE
from morse_atlas.core.time.series import rows_by

APPEARS, SPLITS, ENTERS, VANISHES, MERGES, LEAVES = range(6)
EVENTS = "appears", "splits from", "enters", "vanishes", "merges into", "leaves"

_USUAL_OVER = 5  # The usual time step before or after one is the median of so many.

CHAIN = np.dtype(
    [
        ("successor", np.int64),  # These are rows of the steps' features, or NONE.
        ("predecessor", np.int64),
        ("track", np.int64),  # The row at which its chain begins.
        ("events", np.int64, 2),  # How the track begins and how it ends here, or NONE.
        ("others", np.int64, 2),  # What it then splits from and merges into.
        ("radius", np.float64),
        ("length", np.float64),  # The true distance to the successor.
        ("displacement", np.float64),  # From the track's first place.
        ("miss", np.float64),  # Of the successor's predicted place, squared, by their reach.
        ("is_kept", np.bool_),  # Whether the track ever reaches the upper threshold.
        ("has_crossed", np.bool_),  # Whether a seam lies between it and its predecessor.
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Chains:
    """step, links: for each of the steps' features, its step and a CHAIN.

    spans: for each step, the number of its unbroken span of time.
    """

    step: np.ndarray
    links: np.ndarray
    spans: np.ndarray


def chains_of(steps: Steps, times: np.ndarray, drift: tuple[float, ...]) -> Chains:
    step = np.repeat(np.arange(len(steps.counts)), steps.counts)
    spans, links = spans_of(steps.series, times), np.zeros(len(step), CHAIN)
    firsts = np.flatnonzero(np.diff(spans, prepend=NONE, append=NONE))
    for rows in rows_by(2 * spans[step] + steps.features["kind"]) if len(step) else ():
        first, end = firsts[spans[step[rows[0]]] :][:2]
        starts = np.searchsorted(step[rows], np.arange(first, end + 1))
        domain = domain_of(steps.members.geometry(first))
        own = _chained(
            steps.features.take(rows), steps.centres[rows], domain, starts, times[first:end], drift
        )
        for name in "successor", "predecessor", "track", "others":
            own[name] = np.append(rows, NONE)[own[name]]
        links.put(rows, own)
    return Chains(step, links, spans)


def spans_of(series: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Number the unbroken spans of time, for steps in order of series and time.

    A span ends where more steps are missing than a track stays open for.
    """
    is_first = np.diff(series, prepend=NONE) != 0
    durations = np.where(is_first, np.nan, np.diff(times, prepend=np.nan))
    windows = sliding_window_view(
        np.pad(durations, _USUAL_OVER, constant_values=np.nan), _USUAL_OVER
    )
    owners = sliding_window_view(np.pad(series, _USUAL_OVER), _USUAL_OVER)
    usual = np.full(len(series), np.nan)
    for side in slice(len(series)), slice(-len(series), None):
        rising = np.sort(np.where(owners[side] == series[:, np.newaxis], windows[side], np.nan))
        middle = (np.isfinite(rising).sum(axis=1) - 1) // 2
        usual = np.fmax(usual, rising[np.arange(len(series)), middle])
    return np.cumsum(is_first | (durations > (MAX_MISSING + 1.5) * usual)) - 1


def _stretching(domain: Domain) -> np.ndarray:
    """Return the matrix that makes thin layers as thick as their samples are wide.

    Else a flat eddy would have the reach of a small ball, and a pressure would count as a length.
    """
    geometry, is_spherical = domain.geometry, domain.world.is_spherical
    if geometry.z is None or (
        geometry.nodes is not None and geometry.nodes.ndim == 4 and not is_spherical
    ):
        return np.eye(4)
    size = np.median(domain.samples.sizes) * np.median(domain.samples.stretches)
    factor = np.sqrt(size / np.median(np.abs(np.diff(geometry.z))) ** 3)
    if is_spherical:
        return np.diag([1, 1, 1, factor])
    up = np.append(geometry.basis[2], 0)
    return np.asarray(np.eye(4) + max(factor - 1, 0) * np.outer(up, up))


def _chained(
    features: np.ndarray,
    centres: np.ndarray,
    domain: Domain,
    starts: np.ndarray,
    times: np.ndarray,
    drift: tuple[float, ...],
) -> np.ndarray:
    """Return a CHAIN for each feature of one kind in one span. Its rows are rows of these."""
    world, stretching, chain = domain.world, _stretching(domain), np.zeros(len(features), CHAIN)
    places, discs = world.to_space(centres), np.empty((len(features), RADIUS + 1))
    discs[:, :RADIUS] = np.c_[places, features["place"][:, 3]] @ stretching
    discs[:, RADIUS] = chain["radius"] = np.sqrt(features["size"] / np.pi)
    if domain.geometry.z is not None:
        radii, longer = np.cbrt(0.75 * features["size"] / np.pi), np.cbrt(np.linalg.det(stretching))
        discs[:, RADIUS], chain["radius"] = (
            radii * longer,
            radii * (longer if world.is_spherical else 1),
        )
    box = Box.around(discs[:, :RADIUS], domain.samples.periods @ stretching)
    weights, globe = np.sqrt(features["persistence"]), EARTH_RADIUS * world.is_spherical
    sequence = Sequence(discs, weights, starts, times, box, globe)
    if drift:
        guesses = _velocities(drift, centres, world.is_spherical) @ stretching
    else:
        guesses = np.tile(common_drift(sequence), (len(features), 1))
    links = link(sequence, guesses)

    rows = np.flatnonzero(links.successors != NONE)
    after = links.successors[rows]
    chain["successor"], chain["miss"], chain["predecessor"] = links.successors, links.misses, NONE
    chain["predecessor"][after] = rows
    track = np.where(chain["predecessor"] == NONE, np.arange(len(chain)), chain["predecessor"])
    while not np.array_equal(further := track[track], track):
        track = further
    chain["track"], chain["is_kept"] = track, np.bincount(track, features["is_strong"])[track] > 0
    chain["length"][rows] = world.distances(places[rows], places[after])
    ways = np.zeros((len(chain), 3))
    ways[rows] = world.offsets(places[rows], places[after])
    if world.is_spherical:
        chain["has_crossed"][after] = np.abs(centres[after, 0] - centres[rows, 0]) > 180
        chain["displacement"] = world.distances(places[track], places)
    else:
        chain["has_crossed"][after] = (ways[rows] != places[after] - places[rows]).any(axis=1)
        totals = [np.bincount(track, way)[track] for way in ways.T]
        chain["displacement"] = np.linalg.norm(totals, axis=0)

    # A track's first velocity is that of its first link.
    velocities, is_new = links.velocities, chain["predecessor"][rows] == NONE
    velocities[rows[is_new]] = velocities[after[is_new]]
    step = np.repeat(np.arange(len(times)), np.diff(starts))
    for end, ahead, onward, back in (
        (0, -1, "predecessor", "successor"),
        (1, 1, "successor", "predecessor"),
    ):
        is_end = chain["is_kept"] & (chain[onward] == NONE) & (step != (len(times) - 1) * end)
        hosts = hosts_of(sequence, links, is_end, chain["is_kept"] & (chain[back] != NONE), ahead)
        is_out = features["is_cut"].copy()
        if len(own := np.flatnonzero(is_end & ~is_out & (chain[back] != NONE))):
            durations = np.abs(times[step[own] + ahead] - times[step[own]])
            reach = discs[own, RADIUS] + durations * np.linalg.norm(velocities[own], axis=1)
            is_out[own] = clearances(discs[own], domain.boundary @ stretching, box) <= reach
        kinds = np.where(hosts != NONE, SPLITS, np.where(is_out, ENTERS, APPEARS))
        chain["events"][:, end] = np.where(is_end, kinds + VANISHES * end, NONE)
        chain["others"][:, end] = hosts
    return chain


def _velocities(drift: tuple[float, ...], centres: np.ndarray, is_spherical: bool) -> np.ndarray:
    """Return the drift in space, at each of these coordinates."""
    x, y, z = (*drift, 0.0)[:3]
    if not is_spherical:
        return np.tile([x, y, z, 0.0], (len(centres), 1))
    east = on_unit_sphere(centres[:, 0] + 90, np.zeros(1))
    north = on_unit_sphere(centres[:, 0], centres[:, 1] + 90)
    return np.asarray(np.c_[x * east + y * north, np.full(len(centres), z)])
