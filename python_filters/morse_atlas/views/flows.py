"""What the two flow states share: their data, and the pair of views."""

from typing import Any

from paraview import simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.readers.fields import read_fields
from morse_atlas.views.explorer import Panel, explore
from morse_atlas.views.scene import user_files


def wake(steps: int, quantity: str = "vorticity") -> Any:
    """That quantity of the user's flow, or its one scalar; without files, the simulation's."""
    files = user_files()
    if not files:
        return simple.CylinderFlow(Count=steps, Quantity=quantity)
    try:
        read_fields(*files, quantity=quantity)
    except AtlasError:
        quantity = "scalar"
    return simple.FieldCollectionReader(FileNames=files, Quantity=quantity, SlicesAreTime=1)


def phase_and_position(state: str, scatter: Any, title: str, note: str = "") -> None:
    by_phase = Panel("Phase", scatter, f"{title}, by phase", ["Phase", "Time"])
    by_position = Panel("Position", scatter, "The same, by crop position", ["Crop"])
    explore(state, [by_phase, by_position], note, Thumbnails=10)
