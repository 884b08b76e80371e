"""How a saved map was made."""

from pathlib import Path
from typing import Any

from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record
from morse_atlas.outputs.folders import read_record
from morse_atlas.outputs.saved_maps import KIND
from morse_atlas.readers.vtk_records import recorded_in
from morse_atlas.views import scene


def provenance_of(saved_map: Any) -> Provenance:
    return recorded_in(scene.fetch(scene.port(saved_map, "Points")))[0]


def provenance_in(folder: Path) -> Provenance:
    return from_record(read_record(folder, KIND))[0]
