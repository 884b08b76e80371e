"""The TTK that is loaded in ParaView: 1.2 or newer."""

import time
from collections.abc import Iterable

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData

_UNNEEDED = (
    *("CriticalPoints", "Ascending1Separatrices", "SaddleConnectors"),
    *("AscendingSegmentation", "DescendingSegmentation", "MorseSmaleComplexSegmentation"),
)


def _image(field: np.ndarray) -> vtkImageData:
    image, values = vtkImageData(), numpy_to_vtk(field.astype(np.float32).ravel(), deep=True)
    values.SetName("f")
    image.SetDimensions(*field.shape[::-1], 1)
    image.GetPointData().SetScalars(values)
    return image


def seconds_of_ttk(fields: Iterable[np.ndarray], threshold: float) -> float:
    """To simplify each field and find its descending arcs, on all cores, in one reused pipeline."""
    images, source = [*map(_image, fields)], simple.TrivialProducer()
    source.GetClientSideObject().SetOutput(images[0])
    source.UpdatePipeline()
    simplified = simple.TTKTopologicalSimplificationByPersistence(
        Input=source,
        InputArray=["POINTS", "f"],
        PersistenceThreshold=threshold,
        ThresholdIsAbsolute=1,
        DebugLevel=0,
    )
    morse = simple.TTKMorseSmaleComplex(
        Input=simplified, ScalarField=["POINTS", "f"], DebugLevel=0, **dict.fromkeys(_UNNEEDED, 0)
    )
    morse.UpdatePipeline()
    first, last = simplified.GetClientSideObject(), morse.GetClientSideObject()
    start = time.perf_counter()
    for image in images:
        first.SetInputDataObject(image)
        last.Update()
    return time.perf_counter() - start
