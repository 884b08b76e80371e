"""Stacks of arc images that ParaView or embed saved."""

from pathlib import Path

from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.outputs.folders import RECORD
from morse_atlas.outputs.saved_maps import read_folder
from morse_atlas.readers.arc_stacks import arc_images_in
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.formats.vtk_files import read_vtk


def read_arc_stack(path: Path) -> ArcImages | None:
    """A .vti with the array Arcs, or the arcs.npy of an output folder. None for other files."""
    if path.suffix == ".vti" and path.is_file():
        with errors_naming(path):
            if (data := read_vtk(path)).GetPointData().HasArray("Arcs"):
                return arc_images_in(data)
    if path.name == "arcs.npy" and path.with_name(RECORD).is_file():
        return read_folder(path.parent).arcs
    return None
