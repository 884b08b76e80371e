"""The files that VTK reads."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.file_errors import check_count
from morse_atlas.readers.formats.vtk_preparations import ALL_ARRAYS, DISTINCT, PREPARATIONS

# Each format's module and reader in VTK, and the calls that set its defaults.
_READERS = {
    ".vtk": "Legacy GenericDataObject ReadAllScalarsOn ReadAllVectorsOn ReadAllFieldsOn"
    " ReadAllColorScalarsOn ReadAllNormalsOn ReadAllTensorsOn",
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
    ".e .exo .ex2": "IOSS IOSS ApplyDisplacementsOff ScanForRelatedFilesOn",
    ".cgns": "CGNSReader CGNS EnableAllBases EnableAllPointArrays EnableAllCellArrays",
    ".case": "EnSight GenericEnSight ReadAllVariablesOn",
    ".foam": "Parallel POpenFOAM CreateCellToPointOff SkipZeroTimeOff DisableAllLagrangianArrays",
}
READERS = {suffix: how.split() for names, how in _READERS.items() for suffix in names.split()}
SUFFIXES = tuple(READERS)
# How the suffixes of lists of other files start.
OF_PARTS = (".pvt", ".vtm", ".vtpc", ".vtpd", ".vth", ".xdmf", ".xmf")

MAX_VALUES = 2**32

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

    def __init__(self, paths: Sequence[Path], kind: str, settings: FieldSettings) -> None:
        self._paths, self._kind, self.reader_name = paths, kind, READERS[kind][1]
        self._settings = settings
        self._reader, self.times = _opened(paths[0], kind, settings)
        pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
        stated = self._reader.GetOutputInformation(0)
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
        reader = self._reader or _opened(self._paths[0], self._kind, self._settings)[0]
        self._reader = reader if len(self.times) > 1 else None  # It holds on to what it has read.
        with _failing():
            reader.Update() if time is None else reader.UpdateTimeStep(time)
        data = reader.GetOutputDataObject(0)
        if self._reader:
            (data := data.NewInstance()).DeepCopy(reader.GetOutputDataObject(0))
        return data


def read_vtk(path: Path) -> Any:
    file = VtkFile([path], path.suffix.lower(), FieldSettings(array=ALL_ARRAYS))
    return file(file.times[0])


def _opened(path: Path, kind: str, settings: FieldSettings) -> tuple[Any, Sequence[Any]]:
    """Return a reader that is ready, and the times at which it has the array."""
    module, name, *calls = READERS[kind]
    reader = getattr(require_vtk(f"vtkIO{module}"), f"vtk{name}Reader")()
    (reader.SetCaseFileName if kind == ".case" else reader.SetFileName)(str(path))
    pipeline = require_vtk("vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline

    def inform() -> Sequence[Any]:
        with _failing():
            if name == "CGNS" and not reader.CanReadFile(str(path)):  # It would end the process.
                raise AtlasError("It is no whole CGNS file. Copy it again.")
            for call in "UpdateInformation", *calls, "UpdateInformation":
                getattr(reader, call)()
        return reader.GetOutputInformation(0).Get(pipeline.TIME_STEPS()) or [None]

    prepare = PREPARATIONS.get(name)
    times = prepare(reader, path, settings, inform) if prepare else inform()
    check_count(len(times), len({*times}), "steps", DISTINCT)
    return reader, times


def kind_by_content(name: str) -> str:
    xml, legacy = require_vtk("vtkIOXML"), require_vtk("vtkIOLegacy").vtkDataSetReader()
    legacy.SetFileName(name)
    with _failing():
        for kind, (module, reader, *_) in READERS.items():
            if module == "XML" and getattr(xml, f"vtk{reader}Reader")().CanReadFile(name):
                return kind
        return ".vtk" if legacy.ReadOutputType() >= 0 else ""


def parts_of(path: Path) -> list[Path]:
    """Return the other files that a composite or parallel file keeps its data in."""
    if not path.suffix.lower().startswith(OF_PARTS) or path.suffix.lower() in (".xdmf", ".xmf"):
        return []
    names = (node.get("file") or node.get("Source") for node in ElementTree.parse(path).iter())
    return [path.parent / name for name in names if name]
