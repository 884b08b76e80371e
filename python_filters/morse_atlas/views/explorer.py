"""The explorer: maps on the left, and the gallery of what is selected in them on the right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from paraview import simple

from morse_atlas.core.tables import is_text
from morse_atlas.figures.colours import colouring, point_size, telling_column
from morse_atlas.figures.looks import framing, lens_on
from morse_atlas.figures.maps import map_title
from morse_atlas.figures.settings import GALLERY_HEIGHT, GALLERY_WIDTH
from morse_atlas.readers.vtk_data import points_of, rows_of
from morse_atlas.readers.vtk_records import recorded_in
from morse_atlas.views import scene

_WIDTH, _HEIGHT = 960, 1080  # Of each half.


@dataclass(frozen=True)
class Panel:
    """A view of a Latent Projector or Saved Map, coloured by the first of `colours` that it has."""

    name: str
    projector: Any
    title: str
    colours: Sequence[str] = ()


def explore(name: str, panels: Sequence[Panel], note: str = "", **inspection: Any) -> Any:
    """The first panel has the thumbnails and feeds the gallery. Returns the Latent Inspector."""
    points = scene.port(panels[0].projector, "Points")
    inspector = simple.LatentInspector(registrationName="Inspector", Input=points, **inspection)
    if len(positions := points_of(scene.fetch(points))):
        scene.assign(inspector, lens_on(positions))
    views = [_map_view(panel, 0.85 * _WIDTH / _HEIGHT * len(panels)) for panel in panels]
    scene.show_unlit(scene.port(inspector, "Thumbnails"), views[0], Pickable=0)
    marks = scene.show_unlit(scene.port(inspector, "Marks"), views[0], Pickable=0, LineWidth=2.0)
    marks.AmbientColor = scene.INK
    if note:
        scene.title(views[-1], "Note", note, "Upper Right Corner", size=14)
    scene.arrange(name, [views, [_gallery_view(inspector)]], [_WIDTH, _WIDTH], _HEIGHT)
    simple.SetActiveView(views[0])
    simple.SetActiveSource(inspector)
    return inspector


def explore_map(projector: Any) -> None:
    """The explorer of any Latent Projector or Saved Map, unless that has failed."""
    points = scene.fetch(scene.port(projector, "Points"))
    if report := recorded_in(points)[0].of("map"):
        explore("Map", [Panel("Map", projector, map_title(points.GetNumberOfPoints(), report))])


def _map_view(panel: Panel, aspect: float) -> Any:
    view, points = scene.flat_view(panel.name), scene.port(panel.projector, "Points")
    scene.title(view, f"{panel.name} title", panel.title)
    tracks = scene.show_unlit(scene.port(panel.projector, "Tracks"), view, Pickable=0)
    tracks.ColorArrayName, tracks.AmbientColor = ["POINTS", ""], [0.8, 0.8, 0.8]
    display = scene.show_unlit(points, view, RenderPointsAsSpheres=1)
    scene.register_as(display, "representations", f"{panel.name} points")
    if columns := rows_of(scene.fetch(points)):
        column = next((name for name in panel.colours if name in columns), telling_column(columns))
        scale = colouring(columns, column)
        at_side = aspect > 1 and not is_text(scale.values)  # Names there would cover the map.
        scene.colour_by(display, view, scale, panel.name, at_side)
        display.PointSize = point_size(len(columns["X"]))
        positions = np.column_stack([columns["X"], columns["Y"]])
        margin = 1.7 if aspect > 1 and not at_side else 1.38
        scene.assign(view, framing(positions, 0.75 * aspect if at_side else aspect, margin))
    return view


def _gallery_view(inspector: Any) -> Any:
    sheet = scene.port(inspector, "Gallery")
    return picture_view("Gallery", sheet, GALLERY_WIDTH, GALLERY_HEIGHT, look="Slice")


def picture_view(name: str, picture: Any, width: int, height: int, look: str = "Surface") -> Any:
    """A surface is interpolated, so that text stays legible at any size. A slice is quicker."""
    view = scene.flat_view(name)
    scene.show_unlit(picture, view, Pickable=0, Representation=look)
    corners = np.array([[0, 0], [width - 1, height - 1]])
    scene.assign(view, framing(corners, width / height, margin=1.04))
    return view
