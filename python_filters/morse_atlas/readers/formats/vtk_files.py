"""The files that VTK reads."""

import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from morse_atlas.core.errors import AtlasError, require

# Each format's module and reader in VTK, and the calls that make the reader load all that it has.
_READERS = {
    ".vtk": "Legacy GenericDataObject ReadAllScalarsOn ReadAllVectorsOn ReadAllFieldsOn"
    " ReadAllColorScalarsOn",
    ".vti": "XML XMLImageData",
    ".vtr": "XML XMLRectilinearGrid",
    ".vts": "XML XMLStructuredGrid",
    ".vtp": "XML XMLPolyData",
    ".vtu": "XML XMLUnstructuredGrid",
    ".vtt": "XML XMLTable",
    ".pvti": "XML XMLPImageData",
    ".pvtr": "XML XMLPRectilinearGrid",
    ".pvts": "XML XMLPStructuredGrid",
    ".pvtp": "XML XMLPPolyData",
    ".pvtu": "XML XMLPUnstructuredGrid",
    ".vtm .vtmb": "XML XMLMultiBlockData",
    ".vtpd": "XML XMLPartitionedDataSet",
    ".vtpc": "XML XMLPartitionedDataSetCollection",
    ".vthb .vth": "XML XMLUniformGridAMR",
    ".vtkhdf": "HDF HDF",
    ".xdmf .xmf": "Xdmf2 Xdmf",
    ".e .exo .ex2": "IOSS IOSS",
    ".cgns": "CGNSReader CGNS EnableAllBases EnableAllPointArrays EnableAllCellArrays",
    ".case": "EnSight GenericEnSight",
    ".foam": "Geometry OpenFOAM EnableAllCellArrays",
    ".nii .nii.gz": "Image NIFTIImage TimeAsVectorOn",
    ".mrc": "Image MRC",
}
READERS = {suffix: how.split() for names, how in _READERS.items() for suffix in names.split()}
SUFFIXES = tuple(READERS)
# How the suffixes of lists of other files start.
OF_PARTS = (".pvt", ".vtm", ".vtpc", ".vtpd", ".vth", ".xdmf", ".xmf")

MAX_VALUES = 2**32
_MRC_BYTES = {0: 1, 1: 2, 2: 4, 6: 2}  # Of a value, in each mode of real numbers.

_WINDOW_LOCK = threading.RLock()
# The legacy reader gives mere warnings for a file that is cut short.
_FAILURE = re.compile("error|premature|unrecognized|cannot|could not|unsupported", re.IGNORECASE)


def require_vtk(name: str) -> Any:
    return require(f"vtkmodules.{name}", "Reading this format outside ParaView", "vtk")


@contextmanager
def _failing() -> Iterator[None]:
    """VTK reports trouble to its output window and carries on, so the window is borrowed."""
    core = require_vtk("vtkCommonCore")
    with _WINDOW_LOCK:
        window, captured = core.vtkOutputWindow.GetInstance(), core.vtkStringOutputWindow()
        core.vtkOutputWindow.SetInstance(captured)
        core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
        try:
            yield
        finally:
            core.vtkOutputWindow.SetInstance(window)
            core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_INFO)
    if failure := next(filter(_FAILURE.search, captured.GetOutput().split("\n\n")), ""):
        raise ValueError("VTK: " + failure.split("): ", 1)[-1].strip().partition("\n")[0])


class VtkFile:
    """Called with one of its `times`, it gives its data. paths: the file, or a step's pieces."""

    def __init__(self, paths: Sequence[Path], kind: str) -> None:
        self._paths, self._kind, self._reader = paths, kind, None
        self.reader_name = READERS[kind][1]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reader": None}

    def times(self) -> Sequence[float | None]:
        self._reader = reader = self._reader or _opened(self._paths[0], self._kind)
        if self.reader_name == "NIFTIImage" and reader.GetTimeDimension() > 1:
            return [k * (reader.GetTimeSpacing() or 1) for k in range(reader.GetTimeDimension())]
        pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
        return reader.GetOutputInformation(0).Get(pipeline.TIME_STEPS()) or [None]

    def __call__(self, time: float | None = None) -> Any:
        times, model = self.times(), require_vtk("vtkCommonDataModel")
        reader: Any = self._reader
        self._reader = reader if len(times) > 1 else None  # It holds on to what it has read.
        is_nifti = self.reader_name == "NIFTIImage"
        with _failing():
            reader.UpdateTimeStep(time) if len(times) > 1 and not is_nifti else reader.Update()
        data = reader.GetOutputDataObject(0)
        if is_nifti:
            data = _nifti_step(reader, times.index(time))
        elif len(times) > 1:
            (data := data.NewInstance()).DeepCopy(reader.GetOutputDataObject(0))
        parts = [data, *map(read_vtk, self._paths[1:])]
        # These readers let a ghost overwrite its owner.
        if self._kind in (".pvti", ".pvtr", ".pvts") and (
            data.HasAnyGhostCells() or data.HasAnyGhostPoints()
        ):
            parts[:1] = map(read_vtk, parts_of(self._paths[0]))
        if len(parts) == 1:
            return parts[0]
        are_pieces = all(part.IsA("vtkDataSet") for part in parts)
        whole = model.vtkMultiPieceDataSet() if are_pieces else model.vtkMultiBlockDataSet()
        for number, part in enumerate(parts):
            (whole.SetPiece if are_pieces else whole.SetBlock)(number, part)
        return whole


def read_vtk(path: Path) -> Any:
    return VtkFile([path], path.suffix.lower())()


def _opened(path: Path, kind: str) -> Any:
    module, name, *calls = READERS[kind]
    reader = getattr(require_vtk(f"vtkIO{module}"), f"vtk{name}Reader")()
    (reader.SetCaseFileName if kind == ".case" else reader.SetFileName)(str(path))
    if kind == ".vtk" and _ends_within_a_word(path):  # VTK 9.7 would make up what is missing.
        reader.SetInputString(path.read_text("latin-1") + "\n")
        reader.ReadFromInputStringOn()
    if kind == ".foam":  # Initial conditions that are uniform are no field.
        files = filter(Path.is_file, path.parent.glob("0/*"))
        reader.SetSkipZeroTime(not any(b"nonuniform" in file.read_bytes() for file in files))
    # These two readers end the process on a file that is not theirs.
    if (kind == ".mrc" and not _is_whole_mrc(path)) or (
        kind == ".cgns" and not reader.CanReadFile(str(path))
    ):
        raise AtlasError(f"It is no whole {name} file. Copy it again.")
    if "AMR" in name:
        reader.SetMaximumLevelsToReadByDefault(0)
    with _failing():
        for call in ["UpdateInformation", *calls] + ["UpdateInformation"] * bool(calls):
            getattr(reader, call)()
    # The reader would give a mesh that is only there to be included the arrays of its first step.
    grids = [*ElementTree.parse(path).iter("Grid")] if name == "Xdmf" else []
    filled = {grid.get("Name") for grid in grids if grid.find(".//Attribute") is not None}
    for bare in {grid.get("Name") for grid in grids} - filled - {None} if filled else ():
        reader.SetGridStatus(bare, 0)
    pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
    x0, x1, y0, y1, z0, z1 = reader.GetOutputInformation(0).Get(pipeline.WHOLE_EXTENT()) or [0] * 6
    if (values := (x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1)) > MAX_VALUES:
        raise AtlasError(
            f"It claims {values:,} samples, over the limit of {MAX_VALUES:,} for one VTK file."
        )
    return reader


def _ends_within_a_word(path: Path) -> bool:
    with path.open("rb") as file:
        is_text = [file.readline(1024) for _ in range(3)][2].strip().upper() == b"ASCII"
        return is_text and file.seek(-1, 2) > 0 and not file.read().isspace()


def _is_whole_mrc(path: Path) -> bool:
    *sizes, mode = np.fromfile(path, "<u4", 4).tolist()
    return 1024 + math.prod(sizes) * _MRC_BYTES.get(mode, math.inf) <= path.stat().st_size


def _nifti_step(reader: Any, step: int) -> Any:
    """VTK gives the times as components, and leaves the values unscaled."""
    arrays, whole = require_vtk("util.numpy_support"), reader.GetOutput()
    stored = arrays.vtk_to_numpy(whole.GetPointData().GetScalars())
    values = stored.reshape(len(stored), max(reader.GetTimeDimension(), 1), -1)[:, step]
    if (scaling := (reader.GetRescaleSlope(), reader.GetRescaleIntercept())) != (1, 0) and scaling[
        0
    ]:
        values = values * scaling[0] + scaling[1]
    (image := whole.NewInstance()).CopyStructure(whole)
    (array := arrays.numpy_to_vtk(values, deep=True)).SetName("NIFTI")
    image.GetPointData().SetScalars(array)
    return image


def kind_by_content(name: str) -> str:
    xml, legacy = require_vtk("vtkIOXML"), require_vtk("vtkIOLegacy").vtkDataSetReader()
    legacy.SetFileName(name)
    with _failing():
        for kind, (module, reader, *_) in READERS.items():
            if module == "XML" and getattr(xml, f"vtk{reader}Reader")().CanReadFile(name):
                return kind
        return ".vtk" if legacy.ReadOutputType() >= 0 else ""


def parts_of(path: Path) -> list[Path]:
    """The other files that a composite or parallel file keeps its data in."""
    if not path.suffix.lower().startswith(OF_PARTS) or path.suffix.lower() in (".xdmf", ".xmf"):
        return []
    names = (node.get("file") or node.get("Source") for node in ElementTree.parse(path).iter())
    return [path.parent / name for name in names if name]
