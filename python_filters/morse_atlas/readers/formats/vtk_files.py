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
        self._paths, self._kind, self.reader_name = paths, kind, READERS[kind][1]
        self._reader = reader = _opened(paths[0], kind)
        pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
        stated = reader.GetOutputInformation(0)
        self.times: Sequence[Any] = stated.Get(pipeline.TIME_STEPS()) or [None]
        if ".nii" in kind and (count := reader.GetTimeDimension()) > 1:
            self.times = [step * (reader.GetTimeSpacing() or 1) for step in range(count)]
        x0, x1, y0, y1, z0, z1 = stated.Get(pipeline.WHOLE_EXTENT()) or [0] * 6
        if (size := (x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1)) > MAX_VALUES:
            raise AtlasError(f"It claims {size:,} samples. A VTK file may have {MAX_VALUES:,}.")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reader": None}

    def __call__(self, time: float | None = None) -> Any:
        parts, model = [self._data(time)], require_vtk("vtkCommonDataModel")
        is_parallel_grid = self._kind in (".pvti", ".pvtr", ".pvts")
        if is_parallel_grid and (parts[0].HasAnyGhostCells() or parts[0].HasAnyGhostPoints()):
            parts = [*map(read_vtk, parts_of(self._paths[0]))]  # A ghost may have hidden its owner.
        if len(parts := [*parts, *map(read_vtk, self._paths[1:])]) == 1:
            return parts[0]
        are_pieces = all(part.IsA("vtkDataSet") for part in parts)
        whole = model.vtkMultiPieceDataSet() if are_pieces else model.vtkMultiBlockDataSet()
        for number, part in enumerate(parts):
            (whole.SetPiece if are_pieces else whole.SetBlock)(number, part)
        return whole

    def _data(self, time: float | None) -> Any:
        reader, has_steps = self._reader or _opened(self._paths[0], self._kind), len(self.times) > 1
        self._reader = reader if has_steps else None  # It holds on to what it has read.
        is_nifti = ".nii" in self._kind
        with _failing():
            reader.UpdateTimeStep(time) if has_steps and not is_nifti else reader.Update()
        if is_nifti:
            return _nifti_step(reader, self.times.index(time))
        data = reader.GetOutputDataObject(0)
        if self._kind == ".mrc":
            _sign_bytes(data, self._paths[0])
        if has_steps:
            (data := data.NewInstance()).DeepCopy(reader.GetOutputDataObject(0))
        return data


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
    if "AMR" in name:
        reader.SetMaximumLevelsToReadByDefault(0)
    is_readable = {".mrc": _is_whole_mrc, ".cgns": getattr(reader, "CanReadFile", None)}.get(kind)
    if is_readable and not is_readable(str(path)):  # These two readers would end the process.
        raise AtlasError(f"It is no whole {name} file. Copy it again.")
    with _failing():
        for call in ["UpdateInformation", *calls] + ["UpdateInformation"] * bool(calls):
            getattr(reader, call)()
    # The reader would give a mesh that is only there to be included the arrays of its first step.
    grids = [*ElementTree.parse(path).iter("Grid")] if name == "Xdmf" else []
    filled = {grid.get("Name") for grid in grids if grid.find(".//Attribute") is not None}
    for bare in {grid.get("Name") for grid in grids} - filled - {None} if filled else ():
        reader.SetGridStatus(bare, 0)
    return reader


def _ends_within_a_word(path: Path) -> bool:
    with path.open("rb") as file:
        is_text = [file.readline(1024) for _ in range(3)][2].strip().upper() == b"ASCII"
        return is_text and file.seek(-1, 2) > 0 and not file.read().isspace()


def _is_whole_mrc(name: str) -> bool:
    *sizes, mode = np.fromfile(name, "<u4", 4).tolist()
    return 1024 + math.prod(sizes) * _MRC_BYTES.get(mode, math.inf) <= Path(name).stat().st_size


def _sign_bytes(image: Any, path: Path) -> None:
    """Since MRC2014 bytes are signed, but VTK reads them as in the formats before it."""
    from morse_atlas.readers.vtk_data import named, rows_of

    mode, version = np.fromfile(path, "<i4", 28)[[3, 27]]
    for name, values in rows_of(image).items() if mode == 0 and version >= 20140 else ():
        image.GetPointData().SetScalars(named(name, values.view(np.int8)))


def _nifti_step(reader: Any, step: int) -> Any:
    """VTK gives the times as components, and leaves the values unscaled."""
    from morse_atlas.readers.vtk_data import named, rows_of

    (stored,) = rows_of(whole := reader.GetOutput()).values()
    values = stored.reshape(len(stored), max(reader.GetTimeDimension(), 1), -1)[:, step]
    slope, intercept = reader.GetRescaleSlope(), reader.GetRescaleIntercept()
    values = values * slope + intercept if slope and (slope, intercept) != (1, 0) else values
    (image := whole.NewInstance()).CopyStructure(whole)
    image.GetPointData().SetScalars(named("NIFTI", values))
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
