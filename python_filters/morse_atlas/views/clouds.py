"""What the point-cloud states share: their data, and points beside their barcodes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from paraview import simple

from morse_atlas.core.clouds.angles import OWN_ANGLE
from morse_atlas.core.clouds.point_tables import SOURCE_ROW
from morse_atlas.core.clouds.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from morse_atlas.core.members import MemberTable
from morse_atlas.figures.colours import colouring
from morse_atlas.outputs.cloud_view import cloud_camera
from morse_atlas.readers import points as point_files
from morse_atlas.readers.vtk_data import points_of
from morse_atlas.views import scene
from morse_atlas.views.explorer import picture_view

_BACKGROUND_COLOUR, _RAW, _KEPT = [0.8, 0.82, 0.85], [0.3, 0.35, 0.4], [0, 0.45, 0.7]
_LINE = [0.1, 0.1, 0.1]
_BARCODE_WIDTH, _ROW_HEIGHT = PICTURE_WIDTH // 2, PICTURE_HEIGHT // 2


@dataclass(frozen=True)
class Comparison:
    """Holds some points, and what Density Threshold and Topological Denoise make of them."""

    title: str
    data: Any
    thresholded: Any
    denoised: Any


def users_patches(size: int, kind: str) -> Any:
    """Return a source of the user's patches, ready or cut from images, or None without files."""
    files = scene.user_files()
    if len(files) == 1 and Path(files[0]).suffix.lower() in point_files.SUFFIXES:
        return simple.PointCloudReader(FileName=files[0])
    images = simple.FieldCollectionReader(FileNames=files) if files else None
    return images and simple.ImagePatches(Input=images, PatchSize=size, Kind=kind)


def compare(name: str, comparisons: Sequence[Comparison], note: str = "", **barcode: Any) -> None:
    """Show the input, thresholded and de-noised points, each with a Persistence Barcode."""
    # With a given number of vertices, each barcode shows its own points unless the raw show more.
    barcode.setdefault("Vertices", 100 if barcode.get("MaxDimension") == 2 else 200)
    pairs = [_pairs(comparison, barcode) for comparison in comparisons]
    if note:
        first = pairs[0][0][0]
        text = scene.title(first, "Note", note, "Lower Left Corner", size=13)
        simple.GetDisplayProperties(text, first).Justification = "Left"
        first.CameraParallelScale *= 1.3
    if len(pairs) == 1:
        scene.arrange(name, pairs[0], [_BARCODE_WIDTH] * 3, 2 * _ROW_HEIGHT)
    else:
        columns = [column for rows in pairs for column in zip(*rows, strict=True)]
        scene.arrange(name, columns, [_ROW_HEIGHT, _BARCODE_WIDTH] * len(pairs), 3 * _ROW_HEIGHT)
    simple.SetActiveView(pairs[0][-1][0])
    simple.SetActiveSource(comparisons[0].denoised)


def explore_barcode(bars: Any) -> None:
    """Open a tab with a barcode beside its points, their loops and their angles."""
    data, judged = scene.port(bars, "Points"), _as_points(bars.Input)
    data.UpdatePipeline()
    is_treated = judged and judged.PointData[SOURCE_ROW]
    title = f"{data.GetDataInformation().GetNumberOfPoints():,} points"
    points = points_view("Points", title, data, judged if is_treated else None)
    if (loops := scene.port(bars, "Loops")).GetDataInformation().GetNumberOfPoints():
        show_loops("Points", points, loops, data)
    views = [[points], [barcode_view("Points", bars)]]
    scene.arrange("Barcode", views, [PICTURE_HEIGHT, PICTURE_WIDTH], PICTURE_HEIGHT)
    simple.SetActiveView(points)
    simple.SetActiveSource(bars)


def show_loops(name: str, view: Any, loops: Any, data: Any = None) -> None:
    """Draw the loops, and colour the data in the view by the angle around them."""
    scene.show_plain(loops, view, _LINE, LineWidth=3.0)
    if data is not None:
        scale = colouring(MemberTable({"Angle": np.zeros(1)}, {"Angle": "measure"}), "Angle")
        display = simple.GetDisplayProperties(data, view)
        scene.colour_by(display, view, replace(scale, column=OWN_ANGLE), name)
        display.LookupTable.NanColor, display.Opacity = _BACKGROUND_COLOUR, 1.0
        display.PointSize *= 1.5
        simple.GetScalarBar(display.LookupTable, view).Title = "Angle around the loop, in turns"


def _as_points(source: Any) -> Any:
    """Return the output that draws these points or this table's rows, if there is one."""
    if source.SMProxy.GetOutputPortIndex("Points") < source.SMProxy.GetNumberOfOutputPorts():
        source = scene.port(source, "Points")
    source.UpdatePipeline()
    return source if source.GetDataInformation().GetNumberOfPoints() else None


def points_view(name: str, title: str, data: Any, kept: Any = None) -> Any:
    """Return a view of the data, or of the `kept` points over a pale copy of it."""
    view = scene.flat_view(name)
    scene.title(view, f"{name} title", title, size=16)
    positions = points_of(scene.fetch(data))
    size = 3.0 if len(positions) <= 5000 else 1.5
    behind = _show_points(data, view, _RAW if kept is None else _BACKGROUND_COLOUR, size)
    if len(positions):
        view.InteractionMode = "3D" if positions[:, 2].any() else "2D"
        scene.assign(view, cloud_camera(positions))
    if kept is not None:
        few = kept.GetDataInformation().GetNumberOfPoints() <= 1000
        _show_points(kept, view, _KEPT, 5.0 if few else 2.5)
        behind.Opacity = 0.5  # So that kept points show inside a thick cloud.
    return view


def barcode_view(name: str, source: Any) -> Any:
    return picture_view(
        f"{name} barcode", scene.port(source, "Picture"), PICTURE_WIDTH, PICTURE_HEIGHT
    )


def _pairs(comparison: Comparison, barcode: dict[str, Any]) -> list[tuple[Any, Any]]:
    stages = {
        "input": comparison.data,
        "thresholded": comparison.thresholded,
        "de-noised": comparison.denoised,
    }
    pairs = []
    for stage, source in stages.items():
        name = f"{comparison.title}, {stage}"
        bars = simple.PersistenceBarcode(registrationName=f"{name}: bars", Input=source, **barcode)
        source.UpdatePipeline()
        kept = None if source is comparison.data else scene.port(source, "Points")
        data = scene.port(comparison.data, "Points")
        pairs.append((view := points_view(name, name, data, kept), barcode_view(name, bars)))
        if source is comparison.denoised:
            show_loops(name, view, scene.port(bars, "Loops"))
    return pairs


def _show_points(output: Any, view: Any, colour: list[float], size: float) -> Any:
    display = scene.show_unlit(output, view, PointSize=size, RenderPointsAsSpheres=1)
    display.ColorArrayName, display.AmbientColor = ["POINTS", ""], colour
    return display
