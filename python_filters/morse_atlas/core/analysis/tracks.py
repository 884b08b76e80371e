"""Members in time order: one track per place, and the period of each."""

import numpy as np

from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

_PLACE = ("Source", "Block", "CropX", "CropY")
_FEWEST_STEPS = 8
# Of the distance at a lag, relative to the mean at shorter lags.
_RETURNS_BELOW = 0.35
_AS_GOOD_WITHIN = 0.2


def tracks_of(columns: Columns) -> list[np.ndarray]:
    """The rows of each track, by time. Members at one place and time are told apart by order."""
    time = columns.get("Time")
    if time is None or time.dtype.kind not in "iuf":
        return []
    places = [columns[name].astype(str) for name in _PLACE if name in columns]
    tracks: dict[tuple, list[int]] = {}
    seen: dict[tuple, int] = {}
    for row in np.flatnonzero(np.isfinite(time)):
        place = tuple(column[row] for column in places)
        seen[place, time[row]] = turn = seen.get((place, time[row]), -1) + 1
        tracks.setdefault((place, turn), []).append(row)
    ordered = (np.array(rows)[np.argsort(time[rows])] for rows in tracks.values())
    return [rows for rows in ordered if len(rows) > 1]


def _lag_distances(series: np.ndarray) -> np.ndarray:
    """The mean squared distance between members 0, 1, 2... steps apart."""
    count = len(series)
    centred = series - series.mean(axis=0, dtype=np.float64)
    power = np.sum(np.abs(np.fft.rfft(centred, 2 * count, axis=0)) ** 2, axis=1)
    squares = np.sum(centred**2, axis=1)
    ends = np.cumsum(squares)[::-1] + np.cumsum(squares[::-1])[::-1]
    return np.maximum(ends - 2 * np.fft.irfft(power)[:count], 0) / np.arange(count, 0, -1)


def period(latents: np.ndarray) -> float:
    """After how many steps a series of (step, latent) comes back to itself; NaN if it does not.

    The series must cover one and a half periods. The rule is that of the YIN pitch detector.
    """
    latents = np.asarray(latents)
    if len(latents) < _FEWEST_STEPS or not np.ptp(latents, axis=0).any():
        return np.nan
    distances = _lag_distances(latents)[: 2 * len(latents) // 3 + 2]
    lags = np.arange(2, len(distances) - 1)
    before, at, after = distances[lags - 1], distances[lags], distances[lags + 1]
    # Arcs jump from pixel to pixel, so a dip is a V, whose tip may lie between two steps.
    slopes = np.maximum(before, after) - at
    tips = at - np.abs(before - after) / 2
    is_dip = (at < before) & (at <= after)
    relative = np.where(is_dip, np.maximum(tips, 0) * lags / np.cumsum(distances)[lags], np.inf)
    if relative.min() > _RETURNS_BELOW:
        return np.nan
    k = np.argmax(relative <= relative.min() + _AS_GOOD_WITHIN)
    k += np.argmin(relative[k : k + lags[k] // 4 + 1])  # The bottom of this dip, not a ripple.
    return float(lags[k] + (before[k] - after[k]) / (2 * slopes[k]))


def period_columns(latents: np.ndarray, columns: Columns) -> Columns:
    """Period, in steps, and Phase, from 0 to 1. There are none if no track is periodic."""
    periods, phases = np.full((2, len(latents)), np.nan)
    found = []
    for rows in (tracks := tracks_of(columns)):
        periods[rows] = steps = period(latents[rows])
        if np.isfinite(steps):
            phases[rows] = np.arange(len(rows)) / steps % 1
            found.append(steps)
    if not found:
        return {}
    log.info(
        f"{len(found)} of {len(tracks)} tracks are periodic, with periods of"
        f" {min(found):.1f} to {max(found):.1f} steps."
    )
    return {"Period": periods, "Phase": phases}
