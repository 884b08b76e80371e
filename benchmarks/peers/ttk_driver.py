"""Run by TTK 0.9.9's own Python: FIELDS.npz THRESHOLD FOLDER.

Writes each field's separatrices as FOLDER/NAME.vtu, and prints the seconds that TTK took.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import vtkmodules.vtkCommonExecutionModel  # noqa: F401 (TTK's wrappers need it loaded first)
from vtkmodules.vtkCommonCore import vtkFloatArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkThreshold
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

import topologytoolkit as ttk  # isort: skip


def run(algorithm: Any, *inputs: Any, array: tuple = (0, "f"), port: int = 0) -> Any:
    for number, data in enumerate(inputs):
        algorithm.SetInputDataObject(number, data)
    algorithm.SetInputArrayToProcess(0, 0, 0, *array)
    algorithm.Update()
    return algorithm.GetOutputDataObject(port)


fields, threshold, folder = np.load(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3])
diagram, simplify = ttk.ttkPersistenceDiagram(), ttk.ttkTopologicalSimplification()
morse, persistent = ttk.ttkMorseSmaleComplex(), vtkThreshold()
persistent.ThresholdByUpper(threshold)
for algorithm in (diagram, simplify, morse):
    algorithm.SetDebugLevel(0)
    algorithm.SetUseAllCores(True)
for unneeded in (
    *("CriticalPoints", "AscendingSeparatrices1", "SaddleConnectors"),
    *("AscendingSegmentation", "DescendingSegmentation", "FinalSegmentation"),
):
    getattr(morse, f"SetCompute{unneeded}")(False)

seconds = 0.0
for name, field in fields.items():
    image, values, flat = vtkImageData(), vtkFloatArray(), field.astype(np.float32).ravel()
    values.SetVoidArray(flat, flat.size, 1)
    values.SetName("f")
    image.SetDimensions(*field.shape[::-1], 1)
    image.GetPointData().SetScalars(values)
    start = time.perf_counter()
    if threshold:
        kept = run(persistent, run(diagram, image), array=(1, "Persistence"))
        image = run(simplify, image, kept)
    lines = run(morse, image, port=1)
    seconds += time.perf_counter() - start
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetFileName(str(folder / f"{name}.vtu"))
    writer.SetInputData(lines)
    writer.Write()
print("\n", seconds)
