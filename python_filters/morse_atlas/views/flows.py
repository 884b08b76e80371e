"""The data of the states of flows and storms, and the pair of views of a vortex street."""

from typing import Any

from paraview import simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.readers.fields import read_fields
from morse_atlas.views.explorer import Panel, explore
from morse_atlas.views.scene import user_files


def wake(steps: int, quantity: str = "vorticity") -> Any:
    """Return that quantity of the user's flow, or its one scalar, or else the simulation's."""
    files = user_files()
    if not files:
        return simple.CylinderFlow(Count=steps, Quantity=quantity)
    try:
        read_fields(*files, quantity=quantity)
    except AtlasError:
        quantity = "scalar"
    return simple.FieldCollectionReader(FileNames=files, Quantity=quantity, SlicesAreTime=1)


def pressure() -> Any:
    """Return a reader of the user's array msl, or their only array, or else of drawn storms."""
    files, array = user_files() or ["storms:12"], "msl" * bool(user_files())
    try:
        read_fields(*files, array=array)
    except AtlasError:
        array = ""
    return simple.FieldCollectionReader(FileNames=files, Array=array)


def phase_and_position(state: str, scatter: Any, title: str, note: str = "") -> None:
    by_phase = Panel("Phase", scatter, f"{title}, by phase", ["Phase", "Time"])
    by_position = Panel("Position", scatter, "The same, by crop position", ["Crop"])
    explore(state, [by_phase, by_position], note, Thumbnails=10)
