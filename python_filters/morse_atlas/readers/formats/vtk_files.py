"""VTK's own files, read by VTK."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from morse_atlas.core.errors import AtlasError, require

_XML_READERS = {
    ".vti": "ImageData",
    ".vtr": "RectilinearGrid",
    ".vts": "StructuredGrid",
    ".vtp": "PolyData",
    ".vtu": "UnstructuredGrid",
    ".vtt": "Table",
    ".vtm": "MultiBlockData",
    ".vtmb": "MultiBlockData",
    ".pvti": "PImageData",
    ".pvtr": "PRectilinearGrid",
    ".pvts": "PStructuredGrid",
    ".pvtp": "PPolyData",
    ".pvtu": "PUnstructuredGrid",
    ".vtpd": "PartitionedDataSet",
    ".vtpc": "PartitionedDataSetCollection",
}
SUFFIXES = (".vtk", *_XML_READERS)
OF_PARTS = (".pvt", ".vtm", ".vtpc", ".vtpd")  # How the suffixes of lists of other files start.

MAX_VALUES = 2**32

_WINDOW_LOCK = threading.Lock()
# The legacy reader gives mere warnings for a file that is cut short.
_FAILURE = re.compile("error|premature|unrecognized|cannot|could not|unsupported", re.IGNORECASE)


def require_vtk(name: str) -> Any:
    return require(f"vtkmodules.{name}", "Reading VTK files outside ParaView", "vtk")


def read_vtk(path: Path) -> Any:
    """VTK reports trouble to its output window and carries on, so the window is borrowed."""
    core, suffix = require_vtk("vtkCommonCore"), path.suffix.lower()
    if suffix == ".vtk":
        reader = require_vtk("vtkIOLegacy").vtkGenericDataObjectReader()
        for kind in ("Scalars", "Vectors", "Fields", "ColorScalars"):
            getattr(reader, f"ReadAll{kind}On")()
    else:
        reader = getattr(require_vtk("vtkIOXML"), f"vtkXML{_XML_READERS[suffix]}Reader")()
    reader.SetFileName(str(path))
    with _WINDOW_LOCK:
        window, captured = core.vtkOutputWindow.GetInstance(), core.vtkStringOutputWindow()
        core.vtkOutputWindow.SetInstance(captured)
        core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
        try:
            reader.UpdateInformation()
            _check_size(reader)
            if not _failure(captured.GetOutput()):
                reader.Update()
        finally:
            core.vtkOutputWindow.SetInstance(window)
            core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_INFO)
    if cause := _failure(captured.GetOutput()):
        raise ValueError(f"VTK: {cause}")
    return reader.GetOutputDataObject(0)


def read_pieces(paths: Sequence[Path]) -> Any:
    """One file's data, or the files of one time step: pieces, unless they are composite."""
    parts, model = [*map(read_vtk, paths)], require_vtk("vtkCommonDataModel")
    if len(parts) == 1:
        return parts[0]
    are_pieces = all(part.IsA("vtkDataSet") for part in parts)
    whole = model.vtkMultiPieceDataSet() if are_pieces else model.vtkMultiBlockDataSet()
    for number, part in enumerate(parts):
        (whole.SetPiece if are_pieces else whole.SetBlock)(number, part)
    return whole


def _failure(messages: str) -> str:
    failure = next(filter(_FAILURE.search, messages.split("\n\n")), "")
    return failure.strip().rpartition("\n")[2].split("): ")[-1]


def _check_size(reader: Any) -> None:
    pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
    x0, x1, y0, y1, z0, z1 = reader.GetOutputInformation(0).Get(pipeline.WHOLE_EXTENT()) or [0] * 6
    if (values := (x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1)) > MAX_VALUES:
        raise AtlasError(
            f"It claims {values:,} samples, over the limit of {MAX_VALUES:,} for one VTK file."
        )


def parts_of(path: Path) -> list[Path]:
    """The other files that a composite or parallel file keeps its data in."""
    if not path.suffix.lower().startswith(OF_PARTS):
        return []
    names = (node.get("file") or node.get("Source") for node in ElementTree.parse(path).iter())
    return [path.parent / name for name in names if name]
