"""The view.pvsm of denoise: the points before and after, and their barcode, held inside it."""

from pathlib import Path

import numpy as np

from morse_atlas.figures.looks import Properties, framing
from morse_atlas.outputs.saved_clouds import SavedCloud
from morse_atlas.outputs.state_template import StateTemplate


def write_cloud_view(path: Path, saved: SavedCloud) -> None:
    state = StateTemplate("cloud")
    state.set("Cloud", {"Stored": saved.stored()})
    state.set("De-noised view", cloud_camera(saved.data_positions))
    state.set("De-noised legend", {"Visibility": int(bool(saved.lines))})
    state.write(path)


def cloud_camera(positions: np.ndarray) -> Properties:
    """From above, with room for a title and a legend, and not thrown by a few outliers."""
    plane = np.pad(positions, ((0, 0), (0, 2)))[:, :3]
    camera = framing(np.nanpercentile(plane, (0.2, 99.8), axis=0), aspect=1, margin=1.5)
    depth = float(np.nanmax(np.abs(plane[:, 2])))
    camera["CameraPosition"][2] += depth
    return camera
