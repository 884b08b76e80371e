"""The view.pvsm of embed: the explorer, with the map inside it."""

from pathlib import Path

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.units import Units
from morse_atlas.figures.colours import colouring, default_colour_column, point_size
from morse_atlas.figures.looks import (
    legend,
    lens_on,
    lookup_table,
    map_framing,
    time_note,
    times_of,
)
from morse_atlas.figures.titles import title_of
from morse_atlas.outputs.state_template import StateTemplate

_TEMPLATE_COLUMN = "MemberId"


def write_map_view(path: Path, scatter: Map, stored: list[str]) -> None:
    state = StateTemplate("map")
    column = default_colour_column(scatter.columns)
    unit = Units.of(scatter.provenance).by_column([column]).get(column, "")
    scale = colouring(scatter.columns, column, unit)
    state.set("Map", {"Stored": stored})
    state.set("Map view", map_framing(scatter.positions))
    state.set("Inspector", lens_on(scatter.positions))
    state.set("Map title", {"Text": title_of(len(scatter), scatter.provenance, "\n")})
    state.set("Map legend", legend(scale))
    state.set("Map time note", {"Text": time_note(scatter.columns)})
    if len(times := times_of(scatter.columns)):
        state.set(
            "AnimationScene1",
            {"AnimationTime": times[0], "StartTime": times[0], "EndTime": times[-1]},
        )
    state.set(
        "Map points",
        {
            "ColorArrayName": ["", "", "", "0", column],
            "PointSize": point_size(len(scatter.latents)),
        },
    )
    state.set(f"{_TEMPLATE_COLUMN}.PVLookupTable", lookup_table(scale))
    for kind in ("PVLookupTable", "PiecewiseFunction"):
        state.rename(f"{_TEMPLATE_COLUMN}.{kind}", f"{column}.{kind}")
    state.write(path)
