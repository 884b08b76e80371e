"""The explorer: maps on the left, and on the right what is selected: one member, and a gallery."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from paraview import servermanager, simple

from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import is_text
from morse_atlas.core.units import Units
from morse_atlas.figures.colours import Colouring, colouring, default_colour_column, point_size
from morse_atlas.figures.looks import WIDE, framing, lens_on, map_framing, time_note, times_of
from morse_atlas.figures.titles import title_of
from morse_atlas.readers.vtk_data import points_of, rows_of
from morse_atlas.readers.vtk_records import recorded_in
from morse_atlas.views import scene
from morse_atlas.views.members import data_view

WIDTH, HEIGHT = 800, 900  # Of each half.

_MEMBER_HEIGHT = 400
_SHEET = [WIDTH, HEIGHT - _MEMBER_HEIGHT]
_CURRENT_TIME_COLOUR = [0.85, 0.0, 0.1]


@dataclass(frozen=True)
class Panel:
    """Describes a view of a map, which is coloured by the first of `colours` that it has."""

    name: str
    projector: Any
    title: str
    colours: Sequence[str] = ()


def explore(name: str, panels: Sequence[Panel], note: str = "", **inspection: Any) -> Any:
    """Open the explorer, and return its Latent Inspector, which follows the first panel."""
    views = [map_view(panel, 0.9 * WIDTH / HEIGHT * len(panels)) for panel in panels]
    inspector, gallery = inspect(panels[0], views[0], **inspection)
    viewer = simple.MemberViewer(
        registrationName="Picked member", Input=scene.port(inspector, "Picked")
    )
    member = data_view("Member", scene.port(viewer, "Surfaces"), WIDTH / _MEMBER_HEIGHT)
    scene.title(member, "Member title", "", size=15)
    scene.show_unlit(scene.port(viewer, "Arcs"), member, Pickable=0)
    if note:
        scene.title(views[-1], "Note", note, "Upper Right Corner", size=13)
    scene.arrange(
        name, [views, [member, gallery]], [WIDTH, WIDTH], HEIGHT, [(), (_MEMBER_HEIGHT, _SHEET[1])]
    )
    simple.SetActiveView(views[0])
    simple.SetActiveSource(inspector)
    return inspector


def explore_map(projector: Any) -> None:
    """Open the explorer of any Latent Projector or Saved Map, unless that has failed."""
    points = scene.fetch(scene.port(projector, "Points"))
    if not (made := recorded_in(points)[0]).of("map"):
        return
    panel = Panel("Map", projector, title_of(points.GetNumberOfPoints(), made, "\n"))
    if made.of("arcs"):
        explore("Map", [panel])
    else:  # Of a plain table, whose rows have no images.
        scene.arrange("Map", [[map_view(panel, 1.3)]], [2 * WIDTH], HEIGHT)


def explore_picture(source: Any, name: str = "") -> None:
    """Open a tab with the Picture of a filter that has one, unless that has failed."""
    name = name or servermanager.ProxyManager().GetProxyName("sources", source)
    if view := fitted_view(name, source):
        scene.arrange(name, [[view]], [2 * WIDTH], HEIGHT)
        simple.SetActiveView(view)
        simple.SetActiveSource(source)


def fitted_view(name: str, source: Any) -> Any:
    picture = scene.port(source, "Picture")
    width, height, _ = scene.fetch(picture).GetDimensions()
    return picture_view(name, picture, width, height) if width > 0 else None


def members_in(points: Any) -> MemberTable:
    return MemberTable(rows_of(points), recorded_in(points)[1])


def colouring_in(points: Any, column: str) -> Colouring:
    unit = Units.of(recorded_in(points)[0]).by_column([column]).get(column, "")
    return colouring(members_in(points), column, unit)


def has_side_legend(scale: Colouring, aspect: float) -> bool:
    """Only a legend of numbers goes at the side, where names would cover the map."""
    return aspect > WIDE and not is_text(scale.values) and not scale.ticks


def map_view(panel: Panel, aspect: float) -> Any:
    """Return a view that shows the whole map if its width over height is at least `aspect`."""
    view, points = scene.flat_view(panel.name), scene.port(panel.projector, "Points")
    scene.title(view, f"{panel.name} title", panel.title)
    scene.show_plain(scene.port(panel.projector, "Tracks"), view, [0.8, 0.8, 0.8])
    display = scene.show_unlit(points, view, RenderPointsAsSpheres=1)
    scene.register_as(display, "representations", f"{panel.name} points")
    if not (columns := members_in(data := scene.fetch(points))):
        return view
    column = next(
        (name for name in panel.colours if name in columns), default_colour_column(columns)
    )
    at_side = has_side_legend(scale := colouring_in(data, column), aspect)
    scene.colour_by(display, view, scale, panel.name, at_side)
    display.PointSize = point_size(len(columns["X"]))
    scene.assign(view, map_framing(points_of(data), aspect, at_side))
    return view


def inspect(panel: Panel, view: Any, **inspection: Any) -> tuple[Any, Any]:
    """Add a Latent Inspector's marks to the map's view. Return it and its gallery's view."""
    points = scene.port(panel.projector, "Points")
    inspection = {"SheetSize": _SHEET} | inspection
    inspector = simple.LatentInspector(registrationName="Inspector", Input=points, **inspection)
    if len(positions := points_of(data := scene.fetch(points))):
        scene.assign(inspector, lens_on(positions))
    scene.show_unlit(scene.port(inspector, "Thumbnails"), view, Pickable=0)
    scene.show_plain(scene.port(inspector, "Marks"), view, scene.INK, LineWidth=1.5)
    if len(times_of(columns := rows_of(data))):
        marker = simple.TimeMarker(registrationName="Current time", Input=points)
        scene.show_plain(marker, view, _CURRENT_TIME_COLOUR, LineWidth=2.5)
        note = time_note(columns)
        scene.title(
            view, f"{panel.name} time note", note, "Lower Left Corner", 13, _CURRENT_TIME_COLOUR
        )
        simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
    sheet = scene.port(inspector, "Gallery")
    return inspector, picture_view("Gallery", sheet, _SHEET[0], _SHEET[1], look="Slice")


def picture_view(name: str, picture: Any, width: int, height: int, look: str = "Surface") -> Any:
    """A surface is interpolated, so that text stays legible at any size. A slice is quicker."""
    view = scene.flat_view(name)
    view.UseFXAA = 0  # It blurs letters.
    scene.show_unlit(picture, view, Pickable=0, Representation=look)
    corners = np.array([[0, 0], [width - 1, height - 1]])
    scene.assign(view, framing(corners, width / height, margin=1.04))
    return view
