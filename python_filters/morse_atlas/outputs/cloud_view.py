"""The view.pvsm of denoise: the points before and after, and their barcode, held inside it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from morse_atlas.figures.looks import Properties, framing
from morse_atlas.outputs.state_template import StateTemplate

if TYPE_CHECKING:
    from morse_atlas.core.clouds.results import CloudShape


def write_view(folder: Path, shape: "CloudShape") -> None:
    """The folder always has barcode.png too, whichever format was asked for."""
    from morse_atlas.outputs.saved_results import to_stored

    if not (folder / "barcode.png").exists():
        shape.plot(folder / "barcode.png")
    state = StateTemplate("cloud")
    state.set("Cloud", {"Stored": to_stored(replace(shape, angles={}))})
    state.set("De-noised view", cloud_camera(shape.data_positions))
    state.set("De-noised legend", {"Visibility": int(bool(shape.lines))})
    state.write(folder / "view.pvsm")


def cloud_camera(positions: np.ndarray) -> Properties:
    """From above, with room for a title and a legend, and not thrown by a few outliers."""
    plane = np.pad(positions, ((0, 0), (0, 2)))[:, :3]
    camera = framing(np.nanpercentile(plane, (0.2, 99.8), axis=0), aspect=1, margin=1.5)
    depth = float(np.nanmax(np.abs(plane[:, 2])))
    camera["CameraPosition"][2] += depth
    return camera
