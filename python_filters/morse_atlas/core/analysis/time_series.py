"""What each series of a map does in time: its change, its key frames and its period."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from morse_atlas.core.analysis.settings import TimeSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, beside, rows_with_ids, stacked, take_rows
from morse_atlas.core.threads import one_blas_thread
from morse_atlas.core.time.lags import lag_curve, usual_step
from morse_atlas.core.time.periods import LEVEL, period_of
from morse_atlas.core.time.phases import phases_of
from morse_atlas.core.time.series import rows_by, series_of
from morse_atlas.core.units import Units

_PERIOD_COLUMNS = ("Period", "PeriodTime", "Phase")
_MAX_PICTURED = 12
_KEY_FRAME_TOLERANCE = 0.05  # Of a series' drift: no key frame is added for a smaller error.


@dataclass(frozen=True, eq=False, repr=False)
class TimeAnalysis(Result):
    """Four tables. Distances are Euclidean, in latent space.

    columns: the members of each series, by time, with Track (its number), Change (the distance from
        the step before, per usual step), Drift (the distance from the first step) and KeyFrame.
    lags: Track, Lag (in the units of Time) and the root mean square Distance at that lag.
    periods: each Track's place, Steps, Period (in steps) and PeriodTime, or NaN for no period.
    events: those of `track_features`, if the fields were at hand. A key frame's column Events then
        tells the ones since the key frame before.
    """

    step = "time"
    dimensions: ClassVar = {"Lag": "time"}

    columns: MemberTable
    lags: Columns
    periods: Columns
    events: Columns

    @property
    def key_frames(self) -> MemberTable:
        return self.columns.take(self.columns["KeyFrame"] == 1)

    @property
    def tables(self) -> dict[str, Columns]:
        others = {"lags": self.lags, "periods": self.periods, "events": self.events}
        return {"steps": self.columns, "frames": self.key_frames, **others}

    @property
    def pictured(self) -> np.ndarray:
        keys = self.key_frames
        return keys["MemberId"][keys["Track"] == 0][:_MAX_PICTURED]

    @property
    def summary(self) -> str:
        return _summary(self.periods["Period"], self.periods["PeriodTime"], self.provenance)


def analyse_time(latents: Latents, settings: TimeSettings) -> TimeAnalysis:
    if not (series := series_of(latents.columns)):
        raise AtlasError(
            "No place has members at two times. If the slices of a stack are its time steps,"
            " read it with slices_are_time."
        )
    times, cycles = latents.columns["Time"].astype(np.float64), _cycles(latents, series)
    courses, curves = [], []
    for number, rows in enumerate(series):
        vectors = latents.vectors[rows].astype(np.float64)
        course = _course(vectors, times[rows], settings.key_frames)
        courses.append({"Track": np.full(len(rows), number)} | course | take_rows(cycles, rows))
        lags, distances = lag_curve(vectors, times[rows])
        curves.append({"Track": np.full(len(lags), number), "Lag": lags, "Distance": distances})
    columns = latents.columns.take(np.concatenate(series)).with_measures(stacked(courses))
    firsts = [rows[0] for rows in series]
    found = {"Steps": np.array([*map(len, series)])} | {
        n: cycles[n][firsts] for n in _PERIOD_COLUMNS[:2]
    }
    places = {name: latents.columns[name][firsts] for name in latents.columns.named(*PLACE)}
    periods = beside({"Track": np.arange(len(series))}, places, [*found]) | found
    provenance = latents.provenance.after("time", settings.as_dict())
    if events := _events(latents, columns):
        columns = columns.with_measures({"Events": _events_before_key_frames(columns, events)})
    return TimeAnalysis(
        columns, stacked(curves), periods, events, provenance=provenance, made_from=latents
    )


def _events(latents: Latents, columns: MemberTable) -> Columns:
    """Features are followed at the threshold and with the mask value of the arcs."""
    from morse_atlas.core.features.settings import TrackSettings
    from morse_atlas.core.features.tracks import track

    if latents.arcs is None or latents.arcs.fields is None:
        return {}
    used = {
        name: value
        for name, value in latents.arcs.provenance.of("arcs").items()
        if value is not None
    }
    try:
        fields = latents.arcs.fields_of(columns["MemberId"]).with_columns(columns)
        return track(fields, settings_from(TrackSettings, used)).events
    except AtlasError as error:
        log.warning(f"The key frames go without events. {error}")
        return {}


def _events_before_key_frames(columns: MemberTable, events: Columns) -> np.ndarray:
    from morse_atlas.core.features.tracks import told

    keys, texts = np.flatnonzero(columns["KeyFrame"]), np.full(len(columns["Track"]), "", object)
    following = keys[np.searchsorted(keys, rows_with_ids(columns["MemberId"], events["MemberId"]))]
    for rows in rows_by(following) if len(following) else ():
        texts[following[rows[0]]] = told(take_rows(events, rows))
    return texts.astype(str)


def period_columns(latents: Latents) -> Columns:
    """Return each member's Period, PeriodTime and Phase, or none if no series is periodic."""
    columns = _cycles(latents, series) if (series := series_of(latents.columns)) else {}
    return columns if columns and np.isfinite(columns["Period"]).any() else {}


def _cycles(latents: Latents, series: list[np.ndarray]) -> Columns:
    """The level is shared out among the series, so that it holds for all of them together."""
    times, periodic = latents.columns["Time"].astype(np.float64), []
    columns = {name: np.full(len(latents), np.nan) for name in _PERIOD_COLUMNS}
    with one_blas_thread():
        for done, rows in enumerate(series):
            progress("Looking for periods", done, len(series))
            found = period_of(latents.vectors[rows], times[rows], LEVEL / len(series))
            columns["PeriodTime"][rows], columns["Period"][rows] = (
                found,
                found / usual_step(times[rows]),
            )
            periodic += [rows] * bool(np.isfinite(found))
        cycles = ((latents.vectors[r], times[r], columns["PeriodTime"][r[0]]) for r in periodic)
        for rows, phases in zip(periodic, phases_of(cycles), strict=True):
            columns["Phase"][rows] = phases
    firsts = [rows[0] for rows in series]
    log.info(_summary(columns["Period"][firsts], columns["PeriodTime"][firsts], latents.provenance))
    return columns


def _course(vectors: np.ndarray, times: np.ndarray, most: int) -> Columns:
    speeds = np.linalg.norm(np.diff(vectors, axis=0), axis=1) / np.diff(times)
    drift = np.linalg.norm(vectors - vectors[0], axis=1)
    return {
        "Change": np.append(np.nan, speeds * usual_step(times)),
        "Drift": drift,
        "KeyFrame": _key_frames(vectors, times, most, _KEY_FRAME_TOLERANCE * drift.max()),
    }


def _key_frames(vectors: np.ndarray, times: np.ndarray, most: int, tolerance: float) -> np.ndarray:
    """As for Douglas and Peucker, the next is the step that those so far interpolate worst."""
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
    """Put each series' period, in steps and in time, into one sentence."""
    if not (found := np.isfinite(steps)).any():
        where = f" in any of the {len(steps):,} series" * (len(steps) > 1)
        return f"There is no period{where}."
    text = f"The period is {_span(steps[found], '.1f')} steps"
    if not np.allclose(steps[found], times[found]):
        form = ".4g" if times[found].max() < 1000 else ",.0f"
        unit = Units.of(provenance).time or "in the units of Time"
        text += f", or {_span(times[found], form)} {unit}"
    return text + f", in {found.sum():,} of {len(steps):,} series" * (len(steps) > 1) + "."


def _span(values: np.ndarray, form: str) -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))
