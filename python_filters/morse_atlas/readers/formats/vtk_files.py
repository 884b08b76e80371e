"""VTK's own files, read by VTK."""

from collections.abc import Iterator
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
    ".pvti": "PImageData",
    ".vtpc": "PartitionedDataSetCollection",
}
SUFFIXES = (".vtk", *_XML_READERS)

MAX_VALUES = 2**32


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
    window, captured = core.vtkOutputWindow.GetInstance(), core.vtkStringOutputWindow()
    core.vtkOutputWindow.SetInstance(captured)
    core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
    try:
        reader.UpdateInformation()
        _check_size(reader)
        if not captured.GetOutput():
            reader.Update()
    finally:
        core.vtkOutputWindow.SetInstance(window)
        core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_INFO)
    if complaint := captured.GetOutput():
        cause = complaint.split("\n\n")[0].splitlines()[-1].split("): ")[-1]
        raise AtlasError(f"VTK finds it damaged or cut short ({cause.strip(' .'):.160}).")
    return reader.GetOutputDataObject(0)


def _check_size(reader: Any) -> None:
    pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
    x0, x1, y0, y1, z0, z1 = reader.GetOutputInformation(0).Get(pipeline.WHOLE_EXTENT()) or [0] * 6
    if (values := (x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1)) > MAX_VALUES:
        raise AtlasError(
            f"It claims {values:,} samples, over the limit of {MAX_VALUES:,} for one VTK file."
        )


def pvd_steps(path: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The files that a .pvd lists, in time order, with their columns."""
    entries = [*ElementTree.parse(path).iter("DataSet")]
    has_parts = len({entry.get("part") for entry in entries}) > 1
    for entry in sorted(entries, key=lambda entry: float(entry.get("timestep") or 0)):
        time = {"Time": float(entry.attrib["timestep"])} if entry.get("timestep") else {}
        part = {"Block": int(entry.get("part") or 0)} if has_parts else {}
        yield path.parent / entry.attrib["file"], time | part
