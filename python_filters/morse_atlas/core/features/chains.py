"""From the features of the steps to tracks, one unbroken span of time after the other."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from morse_atlas.core.features.domains import domain_of
from morse_atlas.core.features.events import add_events
from morse_atlas.core.features.linking import MAX_MISSING, Links, common_drift, link
from morse_atlas.core.features.nearby import RADIUS
from morse_atlas.core.features.sequences import sequence_of, velocities_of
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.steps import Steps
from morse_atlas.core.features.world import World
from morse_atlas.core.morse.persistence import NONE
from morse_atlas.core.time.series import rows_by

_MIN_SAMPLES = 3  # A stray sample or two, such as a photon or a hot pixel, make no track.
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


def chains_of(steps: Steps, times: np.ndarray, settings: TrackSettings) -> Chains:
    step = np.repeat(np.arange(len(steps.counts)), steps.counts)
    spans, links = spans_of(steps.series, times), np.zeros(len(step), CHAIN)
    firsts = np.flatnonzero(np.diff(spans, prepend=NONE, append=NONE))
    for rows in rows_by(2 * spans[step] + steps.features["kind"]) if len(step) else ():
        first, end = firsts[spans[step[rows[0]]] :][:2]
        starts = np.searchsorted(step[rows], np.arange(first, end + 1))
        domain = domain_of(steps.members.geometry(first))
        features, centres = steps.features.take(rows), steps.centres[rows]
        places = domain.world.to_space(centres)
        sequence = sequence_of(features, places, domain, starts, times[first:end])
        if settings.drift:
            found = link(sequence, velocities_of(settings.drift, centres, domain), False)
        else:
            found = link(sequence, np.tile(common_drift(sequence), (len(rows), 1)), True)
        least = _MIN_SAMPLES if end - first > 1 and settings.is_automatic else 1
        own = _chained(found, features["is_strong"] * features["count"], least)
        own["radius"] = sequence.discs[:, RADIUS]
        if domain.geometry.z is not None and not domain.world.is_spherical:
            own["radius"] = np.cbrt(0.75 / np.pi * features["size"])
        _add_lengths(own, centres, places, domain.world)
        add_events(own, sequence, found.velocities, features["is_cut"], domain)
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


def _chained(links: Links, strong_samples: np.ndarray, least: int) -> np.ndarray:
    """Follow the links to whole tracks, and keep those that have so many strong samples in all."""
    chain, rows = np.zeros(len(strong_samples), CHAIN), np.flatnonzero(links.successors != NONE)
    chain["successor"], chain["miss"], chain["predecessor"] = links.successors, links.misses, NONE
    chain["predecessor"][links.successors[rows]] = rows
    track = np.where(chain["predecessor"] == NONE, np.arange(len(chain)), chain["predecessor"])
    while not np.array_equal(further := track[track], track):
        track = further
    chain["track"], chain["is_kept"] = track, np.bincount(track, strong_samples)[track] >= least
    return chain


def _add_lengths(chain: np.ndarray, centres: np.ndarray, places: np.ndarray, world: World) -> None:
    rows, track = np.flatnonzero(chain["successor"] != NONE), chain["track"]
    after = chain["successor"][rows]
    starts, ends = places[rows], places[after]
    chain["length"][rows] = world.distances(starts, ends)
    if world.is_spherical:
        chain["has_crossed"][after] = np.abs(centres[after, 0] - centres[rows, 0]) > 180
        chain["displacement"] = world.distances(places[track], places)
    else:  # A path may go around a periodic box several times.
        ways = world.offsets(starts, ends)
        chain["has_crossed"][after] = (ways != ends - starts).any(axis=1)
        totals = [np.bincount(track[rows], way, len(track)) for way in ways.T]
        chain["displacement"] = np.linalg.norm(totals, axis=0)[track]
