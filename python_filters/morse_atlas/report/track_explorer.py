"""What the page needs to explore tracks."""

from typing import Any

import numpy as np

from morse_atlas.core.features.steps import every_series
from morse_atlas.core.features.tracks import Tracks, positions_of
from morse_atlas.core.members import PLACE
from morse_atlas.core.names import number_text, shortened
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, rows_with, take_rows
from morse_atlas.core.time.series import numbers_of, times_of
from morse_atlas.core.units import Units, with_unit
from morse_atlas.figures.colours import varies
from morse_atlas.figures.gallery import SEPARATOR
from morse_atlas.figures.ground import Ground
from morse_atlas.figures.portraits import HIGHEST, LOWEST, RIDGE, VALLEY
from morse_atlas.report import table
from morse_atlas.report.charts import history_chart, paths_chart
from morse_atlas.report.films import films_of

_LISTED = "Lifetime", "Displacement", "MeanSpeed", "MeanRadius", "MaxPersistence", "Strength"
# These columns of the points have no history that is worth its room.
_UNCHARTED = "Time", "PeakX", "PeakY", "PeakZ", "CellArea", "CellVolume"
_NUMBER_BYTES, _FEATURE_BYTES = 5.4, 130  # As they stand in the file, with a feature's events.
_MAX_LETTERS = 40


def track_explorer(tracks: Tracks, room: int) -> dict[str, Any]:
    """Return the parts of tracks.html, in about `room` bytes."""
    units, members = Units.of(tracks.provenance), tracks.columns
    ground = Ground(tracks.geometry, tracks.points, units)
    charted = _charted(tracks)
    features, points, events = _strongest(tracks, len(charted), room // 2)
    series = every_series(members)
    # Each member's series, and its step in that.
    ids = members["MemberId"][np.concatenate(series)]
    places = np.array([(k, step) for k, rows in enumerate(series) for step in range(len(rows))])
    in_series, steps = places[rows_with(ids, points["MemberId"])].T
    firsts = np.flatnonzero(np.diff(points["Feature"], prepend=-1))
    starts = np.zeros(len(steps), bool)
    starts[[rows[0] for rows in ground.lines(points, "Feature")]] = True
    x, y = ground.flat(positions_of(points)).T
    unit_of = (tracks.units | {"Strength": units.field}).get
    data = {
        "chart": paths_chart([ground.names[axis] for axis in ground.plane]),
        "history": history_chart(),
        "box": ground.limits.tolist(),
        "inks": {"maximum": table.css_colour(RIDGE), "minimum": table.css_colour(VALLEY)},
        "series": _series(tracks, series),
        "points": {
            name: table.packed(column, "f4")
            for name, column in {"x": x, "y": y, "step": steps, "startsLine": starts}.items()
        },
        "charted": [[with_unit(n, unit_of(n)), table.packed(points[n], "f4")] for n in charted],
        "features": {
            "number": features["Feature"].tolist(),
            "kind": features["Kind"].tolist(),
            "series": in_series[firsts].tolist(),
            "first": firsts.tolist(),
            "last": (np.append(firsts, len(steps))[1:] - 1).tolist(),
            "strength": table.numbers_of(features["Strength"]),
            "isCut": features.get("CutBySeries", 0 * firsts).tolist(),
        },
        "listed": [
            [name, with_unit(name, unit_of(name)), table.numbers_of(features[name])]
            for name in _LISTED
            if name in features
        ],
        "events": {
            "number": events["Feature"].tolist(),
            "event": events["Event"].tolist(),
            "other": events["Other"].tolist(),
            "step": places[rows_with(ids, events["MemberId"]), 1].tolist(),
        },
    }
    left = max(room - len(str(data)), room // 4)
    films = films_of(tracks, [members["MemberId"][rows] for rows in series], left)
    name = tracks.provenance.of("fields").get("field_name") or "Field"
    return {
        "data": table.as_script(data | {"films": films}),
        "has_fields": bool(films),
        "ramp": [*map(table.css_colour, (LOWEST, HIGHEST))],
        "doubt": tracks.doubt,
        "field": with_unit(name, units.field) + ground.view,
        "is_volume": bool(tracks.geometry and tracks.geometry.z is not None),
        "inks": data["inks"],
        "aspect": ground.aspect,
        "left_out": len(tracks.features["Feature"]) - len(firsts),
    }


def _charted(tracks: Tracks) -> list[str]:
    """Return the measures of the points, with their coordinates last."""
    names = [name for name, column in tracks.points.items() if column.dtype.kind == "f"]
    names = [n for n in names if n not in (*_UNCHARTED, *tracks.columns.named(*PLACE))]
    return sorted(names, key=lambda name: name in ("X", "Y", "Z"))


def _strongest(tracks: Tracks, charted: int, room: int) -> list[Columns]:
    """Return the features, points and events of the strongest tracks that fit."""
    _, owners, lengths = np.unique(
        tracks.points["Feature"], return_inverse=True, return_counts=True
    )
    features = tracks.features | {"Strength": np.bincount(owners, tracks.points["Persistence"])}
    order = np.argsort(-features["Strength"], kind="stable")
    sizes = np.cumsum(_FEATURE_BYTES + lengths[order] * (charted + 4) * _NUMBER_BYTES)
    kept = features["Feature"][order[sizes <= room]]
    if len(kept) < len(order):
        log.info(f"The report has the {len(kept):,} strongest of {len(order):,} tracks.")
    tables = features, tracks.points, tracks.events
    return [take_rows(one, np.isin(one["Feature"], kept)) for one in tables]


def _series(tracks: Tracks, series: list[np.ndarray]) -> list[dict[str, Any]]:
    """Return each series' name, and the names and times of its steps."""
    members, times = tracks.columns, times_of(tracks.columns)
    firsts = members.take(np.array([rows[0] for rows in series]))
    names = [name for name in members.named(*PLACE) if varies(firsts[name])]
    if not names or numbers_of((firsts[n] for n in names), len(series)).max() + 1 < len(series):
        names.append("MemberId")
    parts = [
        [f"{name} {text}" for text in shortened(map(_text, firsts[name].tolist()), _MAX_LETTERS)]
        for name in names
    ]
    moments = np.array(
        [""] * len(members["MemberId"]) if times is None else table.moments_of(members)
    )
    times = np.zeros(len(moments)) if times is None else np.nan_to_num(times)
    return [
        {
            "name": SEPARATOR.join(own),
            "moments": moments[rows].tolist(),
            "times": times[rows].tolist(),
        }
        for rows, *own in zip(series, *parts, strict=True)
    ]


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else number_text(value)
