"""What each track of a map does in time: its change, its key frames and its period."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.analysis.periods import LagCurve, lag_curve
from morse_atlas.core.analysis.settings import TimeSettings
from morse_atlas.core.analysis.tracks import place_columns, tracks_of
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.neighbours import sample_rows
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.tables import Columns, beside

_PERIOD_COLUMNS = ("Period", "PeriodTime", "Phase")
_TRIED_TRACKS = 32  # Of many, before all are looked at for a map's columns.
_CLOSE_ENOUGH = 0.05  # Of a track's reach: no key frame is added for a smaller error.


@dataclass(frozen=True, eq=False)
class TimeAnalysis:
    """Three tables. Distances are Euclidean, in latent space.

    columns: the members of each track, by time, with Track, Change (the distance from the step
        before, per usual step), Drift (the distance from the first step) and KeyFrame.
    lags: Track, Lag (in the units of Time) and the root mean square Distance at that lag.
    periods: each Track's place, Steps, Period (in steps) and PeriodTime, or NaN for no period.
    """

    columns: MemberTable
    lags: Columns
    periods: Columns
    provenance: Provenance
    made_from: Latents

    @property
    def key_frames(self) -> MemberTable:
        return self.columns.take(self.columns["KeyFrame"] == 1)

    @property
    def summary(self) -> str:
        return _summary(self.periods["Period"], self.periods["PeriodTime"], self.provenance)


def time_unit(provenance: Provenance) -> str:
    """As the input names it, such as hours; empty if it does not."""
    return provenance.of("fields").get("time_units", "").partition(" since ")[0]


def analyse_time(latents: Latents, settings: TimeSettings) -> TimeAnalysis:
    if not (tracks := tracks_of(latents.columns)):
        raise AtlasError(
            "No place has members at two times. If the slices of a stack are its time steps,"
            " read it with slices_are_time."
        )
    curves, times = _lag_curves(latents, tracks), latents.columns["Time"].astype(np.float64)
    numbers, steps = np.arange(len(tracks)), np.array([*map(len, tracks)])
    courses = [
        _course(latents.vectors[rows].astype(np.float64), times[rows], curve, settings.key_frames)
        for rows, curve in zip(tracks, curves, strict=True)
    ]
    measures = {name: np.concatenate([course[name] for course in courses]) for name in courses[0]}
    known = latents.columns.take(np.concatenate(tracks))
    columns = known.with_measures({"Track": np.repeat(numbers, steps)} | measures)
    lags = {
        "Track": np.repeat(numbers, [len(curve.lags) for curve in curves]),
        "Lag": np.concatenate([curve.lags for curve in curves]),
        "Distance": np.concatenate([curve.distances for curve in curves]),
    }
    firsts = np.cumsum(steps) - steps
    found = {"Steps": steps} | {name: measures[name][firsts] for name in _PERIOD_COLUMNS[:2]}
    places = {name: known[name][firsts] for name in place_columns(latents.columns)}
    periods = beside({"Track": numbers}, places, [*found]) | found
    provenance = latents.provenance.after("time", settings.as_dict())
    result = TimeAnalysis(columns, lags, periods, provenance, latents)
    log.info(result.summary)
    return result


def period_columns(latents: Latents) -> Columns:
    """Each member's Period, PeriodTime and Phase. There are none if no track is periodic."""
    if not (tracks := tracks_of(latents.columns)):
        return {}
    if len(tracks) > 2 * _TRIED_TRACKS:
        tried = _lag_curves(latents, [tracks[k] for k in sample_rows(len(tracks), _TRIED_TRACKS)])
        if sum(np.isfinite(curve.period) for curve in tried) < 2:  # One may be chance.
            log.info(
                f"There is no period in a sample of {_TRIED_TRACKS} of {len(tracks):,} tracks."
            )
            return {}
    times = latents.columns["Time"].astype(np.float64)
    columns = {name: np.full(len(latents), np.nan) for name in _PERIOD_COLUMNS}
    for rows, curve in zip(tracks, _lag_curves(latents, tracks), strict=True):
        for name, values in _cycle(times[rows], curve).items():
            columns[name][rows] = values
    firsts = [rows[0] for rows in tracks]
    log.info(_summary(columns["Period"][firsts], columns["PeriodTime"][firsts], latents.provenance))
    return columns if np.isfinite(columns["Period"]).any() else {}


def _lag_curves(latents: Latents, tracks: list[np.ndarray]) -> list[LagCurve]:
    curves, times = [], latents.columns["Time"].astype(np.float64)
    for rows in tracks:
        curves.append(lag_curve(latents.vectors[rows], times[rows]))
        progress("Looking for periods", len(curves), len(tracks))
    return curves


def _cycle(times: np.ndarray, curve: LagCurve) -> Columns:
    periods = np.full(len(times), curve.period)
    values = periods / curve.step, periods, (times - times[0]) / periods % 1
    return dict(zip(_PERIOD_COLUMNS, values, strict=True))


def _course(vectors: np.ndarray, times: np.ndarray, curve: LagCurve, most: int) -> Columns:
    speeds = np.linalg.norm(np.diff(vectors, axis=0), axis=1) / np.diff(times)
    drift = np.linalg.norm(vectors - vectors[0], axis=1)
    return {
        "Change": np.append(np.nan, speeds * curve.step),
        "Drift": drift,
        "KeyFrame": _key_frames(vectors, times, most, _CLOSE_ENOUGH * drift.max()),
        **_cycle(times, curve),
    }


def _key_frames(vectors: np.ndarray, times: np.ndarray, most: int, tolerance: float) -> np.ndarray:
    """Douglas and Peucker's choice: the next is the step that those so far interpolate worst."""
    is_key, errors = np.zeros(len(times), np.uint8), np.zeros(len(times))
    is_key[[0, -1]] = 1
    stretches = [(0, len(times) - 1)]
    for _ in range(most - 2):
        for start, end in stretches:
            shares = (times[start:end] - times[start]) / (times[end] - times[start])
            line = vectors[start] + np.outer(shares, vectors[end] - vectors[start])
            errors[start:end] = np.linalg.norm(vectors[start:end] - line, axis=1)
        if errors[worst := int(errors.argmax())] <= tolerance:
            break
        keys = np.flatnonzero(is_key)
        stretches = [(keys[keys < worst][-1], worst), (worst, keys[keys > worst][0])]
        is_key[worst] = 1
    return is_key


def _summary(steps: np.ndarray, times: np.ndarray, provenance: Provenance) -> str:
    """From each track's period in steps and in time."""
    if not (found := np.isfinite(steps)).any():
        where = f" in any of the {len(steps):,} tracks" * (len(steps) > 1)
        return f"There is no period{where}."
    text = f"The period is {_span(steps[found], '.1f')} steps"
    if not np.allclose(steps[found], times[found]):
        form = ".4g" if times[found].max() < 1000 else ",.0f"
        text += (
            f", or {_span(times[found], form)} {time_unit(provenance) or 'in the units of Time'}"
        )
    return text + f", in {found.sum():,} of {len(steps):,} tracks" * (len(steps) > 1) + "."


def _span(values: np.ndarray, form: str) -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))
