"""What the page needs to explore a map."""

from typing import Any

import numpy as np

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.records import to_json
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import column_named
from morse_atlas.figures.colours import MAX_CATEGORIES, NO_VALUE, default_colour_column
from morse_atlas.figures.members import Members
from morse_atlas.figures.settings import PickSettings
from morse_atlas.report import table
from morse_atlas.report.pictures import pictures_of
from morse_atlas.report.plot import plot_of

_MIN_PICTURE_BYTES = 4_000_000
_PICKS = {
    "Overview": PickSettings(pick="selection"),
    "Typical": PickSettings(pick="typical"),
    "Most novel": PickSettings(pick="outliers"),
}


def map_explorer(members: Members, behind: Map | None, colour_by: str, room: int) -> dict[str, Any]:
    """Return the parts of map.html, in about `room` bytes."""
    scatter = members.map
    colour_by = colour_by or default_colour_column(members.columns)
    column_named(members.columns, colour_by, "to colour by")
    picks = {name: members.pick(pick) for name, pick in _PICKS.items()}
    data = {
        "plot": plot_of(scatter, behind),
        "columns": table.columns_of(members.columns),
        "colourBy": colour_by,
        "noValue": table.css_colour(NO_VALUE),
        "mostCategories": MAX_CATEGORIES,
        "steps": table.steps_of(members.columns),
        "picks": [
            [name, pick.heading.partition(":")[0], pick.rows] for name, pick in picks.items()
        ],
    }
    script = _as_script(data)
    needed = np.concatenate([pick.shown for pick in picks.values()])
    pictures = pictures_of(members, needed, max(room - len(script), _MIN_PICTURE_BYTES))
    if pictures["count"] < len(scatter):
        log.info(f"The report has every point, and pictures of {pictures['count']:,} members.")
    return {
        "count": len(scatter),
        "model": scatter.provenance.of("latents").get("model"),
        "method": scatter.provenance.of("map")["method"],
        "has_behind": bool(behind),
        "is_volume": len(members.arcs.space) > 2,
        "pictures": pictures,
        "data": script,
        "tiles": _as_script(pictures),
    }


def _as_script(data: Any) -> str:
    """JSON that cannot end the element that holds it."""
    return to_json(data).replace("<", "\\u003c")
