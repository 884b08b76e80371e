"""Run by TTK 0.9.9's own Python: JOB FIELDS.npz THRESHOLD FOLDER. Prints the seconds of TTK.

separatrices and diagram write FOLDER/NAME.vtu for each field, and tracks writes one for all.
segmentation takes the fields on the mesh in FOLDER/mesh.vtp, and writes nothing.
"""

import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import vtkmodules.vtkCommonExecutionModel  # noqa: F401 (TTK's wrappers need it loaded first)
from vtkmodules.vtkCommonCore import vtkFloatArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkThreshold
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUnstructuredGridWriter

import topologytoolkit as ttk  # isort: skip


def run(algorithm: Any, *inputs: Any, array: tuple = (0, "f"), port: int = 0) -> Any:
    for number, data in enumerate(inputs):
        algorithm.SetInputDataObject(number, data)
    algorithm.SetInputArrayToProcess(0, 0, 0, *array)
    algorithm.Update()
    return algorithm.GetOutputDataObject(port)


def on_all_cores(algorithm: Any) -> Any:
    algorithm.SetDebugLevel(0)
    algorithm.SetUseAllCores(True)
    return algorithm


def image_of(arrays: dict[str, np.ndarray]) -> vtkImageData:
    image = vtkImageData()
    for name, field in arrays.items():
        values, flat = vtkFloatArray(), field.astype(np.float32).ravel()
        values.SetVoidArray(flat, flat.size, 1)
        (own := vtkFloatArray()).DeepCopy(values)
        own.SetName(name)
        image.SetDimensions((*field.shape[::-1], 1)[:3])
        image.GetPointData().AddArray(own)
    return image


def separatrices(image: Any, port: int = 1) -> Any:
    if threshold:
        kept = run(persistent, run(diagram, image), array=(1, "Persistence"))
        image = run(simplify, image, kept)
    return run(morse, image, port=port)


def seconds_to_segment() -> float:
    """Time every field but the first, during which TTK prepares the mesh."""
    (reader := vtkXMLPolyDataReader()).SetFileName(str(folder / "mesh.vtp"))
    reader.Update()
    mesh, seconds = reader.GetOutput(), []
    morse.SetComputeDescendingSeparatrices1(False)
    morse.SetComputeAscendingSegmentation(True)
    morse.SetComputeDescendingSegmentation(True)
    for field in fields.values():
        mesh.GetPointData().Initialize()
        mesh.GetPointData().AddArray(image_of({"f": field}).GetPointData().GetArray("f"))
        start = time.perf_counter()
        separatrices(mesh, port=3)
        seconds.append(time.perf_counter() - start)
    return sum(seconds[1:])


def tracks(image: vtkImageData) -> Any:
    tracker = on_all_cores(ttk.ttkTrackingFromFields())
    tracker.SetTolerance(threshold)
    tracker.SetInputDataObject(0, image)
    tracker.Update()
    return tracker.GetOutputDataObject(0)


job, fields = sys.argv[1], np.load(sys.argv[2])
threshold, folder = float(sys.argv[3]), Path(sys.argv[4])
diagram = on_all_cores(ttk.ttkPersistenceDiagram())
simplify = on_all_cores(ttk.ttkTopologicalSimplification())
morse, persistent = on_all_cores(ttk.ttkMorseSmaleComplex()), vtkThreshold()
persistent.ThresholdByUpper(threshold)
for unneeded in (
    *("CriticalPoints", "AscendingSeparatrices1", "SaddleConnectors"),
    *("AscendingSegmentation", "DescendingSegmentation", "FinalSegmentation"),
):
    getattr(morse, f"SetCompute{unneeded}")(False)

if job == "segmentation":
    print("\n", seconds_to_segment())
    sys.exit()
inputs = {name: {"f": field} for name, field in fields.items()}
if job == "tracks":  # It takes the steps as arrays of one image, and crashes on longer names.
    inputs = {"0": {f"f{int(name):03}": field for name, field in fields.items()}}
work = {"separatrices": separatrices, "tracks": tracks, "diagram": partial(run, diagram)}[job]
seconds = 0.0
for name, arrays in inputs.items():
    image, start = image_of(arrays), time.perf_counter()
    result = work(image)  # type: ignore[operator]
    seconds += time.perf_counter() - start
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetFileName(str(folder / f"{name}.vtu"))
    writer.SetInputData(result)
    writer.Write()
print("\n", seconds)
