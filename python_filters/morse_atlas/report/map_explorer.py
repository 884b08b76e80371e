"""What the page needs to explore a map."""

from typing import Any

import numpy as np

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import column_named
from morse_atlas.core.units import Units, with_unit
from morse_atlas.figures.colours import NO_VALUE, default_colour_column
from morse_atlas.figures.members import Members
from morse_atlas.figures.projections import PROJECTION
from morse_atlas.figures.settings import PickSettings
from morse_atlas.report import table
from morse_atlas.report.charts import BEHIND, map_chart
from morse_atlas.report.neighbours import neighbours_of
from morse_atlas.report.pictures import pictures_of

_MIN_PICTURE_BYTES = 4_000_000
_MARGIN = 0.05
_PICKS = {
    "Overview": PickSettings(pick="selection"),
    "Typical": PickSettings(pick="typical"),
    "Most novel": PickSettings(pick="outliers"),
}


def map_explorer(members: Members, behind: Map | None, colour_by: str, room: int) -> dict[str, Any]:
    """Return the parts of map.html, in about `room` bytes."""
    scatter, units = members.map, Units.of(members.map.provenance)
    colour_by = colour_by or default_colour_column(members.columns)
    column_named(members.columns, colour_by, "to colour by")
    field_name = scatter.provenance.of("fields").get("field_name") or "Field"
    picks = {name: members.pick(pick) for name, pick in _PICKS.items()}
    data = {
        "chart": map_chart(scatter, behind),
        "box": _box_around(scatter, behind),
        "behind": behind and BEHIND,
        "columns": table.columns_of(members.columns, units.by_column(members.columns)),
        "colourBy": colour_by,
        "noValue": table.css_colour(NO_VALUE),
        "neighbours": neighbours_of(scatter.latents),
        "steps": table.steps_of(members.columns),
        "picks": [
            [name, pick.heading.partition(":")[0], pick.rows] for name, pick in picks.items()
        ],
    }
    script = table.as_script(data)
    needed = np.concatenate([pick.shown for pick in picks.values()])
    pictures = pictures_of(members, needed, max(room - len(script), _MIN_PICTURE_BYTES))
    if pictures["count"] < len(scatter):
        log.info(f"The report has every point, and pictures of {pictures['count']:,} members.")
    return {
        "count": len(scatter),
        "model": scatter.provenance.of("latents").get("model"),
        "method": scatter.provenance.of("map")["method"],
        "field": with_unit(field_name, units.field),
        "projection": PROJECTION * (len(members.arcs.space) > 2),
        "pictures": pictures,
        "data": script,
        "tiles": table.as_script(pictures),
    }


def _box_around(*maps: Map | None) -> list[list[float]]:
    positions = np.vstack([one.positions[:, :2] for one in maps if one])
    margin = _MARGIN * np.ptp(positions, axis=0).max()
    return list(np.c_[positions.min(axis=0) - margin, positions.max(axis=0) + margin].tolist())
