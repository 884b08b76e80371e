"""What the two CREMI states share: their data, and two models side by side."""

import math
from pathlib import Path
from typing import Any

from paraview import simple

from morse_atlas.readers.fields import read_fields
from morse_atlas.readers.formats.hdf5 import CREMI_FIELD, open_hdf5
from morse_atlas.views.explorer import Panel, explore
from morse_atlas.views.scene import user_files

_STAND_IN = (
    "Generated membranes, not CREMI. Get its volumes at cremi.org/data, then:\n"
    "morse-atlas open {} --data sample_A.hdf sample_B.hdf"
)


def random_crops(size: int, total: int) -> Any:
    """Return a reader of about `total` crops, evenly from the user's or generated slices."""
    files = user_files() or ["tissue:16"]
    per_slice = math.ceil(total / len(read_fields(*files)))
    return simple.FieldCollectionReader(FileNames=files, Crop=size, CropCount=per_slice)


def on_cremi(threshold: float) -> dict[str, Any]:
    """The paper's thresholds suit CREMI's grey levels; other data gets probability images."""

    def is_cremi(path: Path) -> bool:
        if path.suffix not in (".hdf", ".h5", ".hdf5"):
            return False
        with open_hdf5(path) as file:
            return CREMI_FIELD in file

    files = [*map(Path, user_files())]
    by_hand = {"ThresholdMode": "Absolute", "Threshold": threshold}
    return by_hand if files and all(map(is_cremi, files)) else {}


def compare(state: str, size: int, maps: dict[str, Any]) -> None:
    panels = [
        Panel(model, scatter, f"{model}: crops of {size}, by PCA", ["Source", "Slice"])
        for model, scatter in maps.items()
    ]
    explore(state, panels, "" if user_files() else _STAND_IN.format(state), Thumbnails=12)
