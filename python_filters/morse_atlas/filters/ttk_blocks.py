"""TTK's separatrices of a data set with several blocks.

TTK's outputs point into its filter's memory. VTK runs that filter once for each block, so
afterwards every block but the last points at another block's arcs, or at freed memory. The
filter is therefore run again here, with its own settings, and each block is read at once.
"""

from typing import Any

from vtkmodules.vtkCommonCore import vtkCollection, vtkInformation, vtkInformationVector
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataSet
from vtkmodules.vtkCommonExecutionModel import vtkDemandDrivenPipeline

from morse_atlas.core.errors import AtlasError
from morse_atlas.readers.vtk_data import leaves


def _holding(objects: list[vtkDataObject]) -> vtkInformationVector:
    vector = vtkInformationVector()
    vector.SetNumberOfInformationObjects(len(objects))
    for port, data in enumerate(objects):
        vector.GetInformationObject(port).Set(vtkDataObject.DATA_OBJECT(), data)
    return vector


def separatrices_of(morse_smale: Any, block: vtkDataSet) -> vtkDataSet:
    """Valid until the next call."""
    kinds = [
        next(leaves(morse_smale.GetOutputDataObject(port), keep_empty=True))[1] for port in range(3)
    ]
    outputs = [kind.NewInstance() for kind in (*kinds, block)]
    request, inputs = vtkInformation(), vtkCollection()
    request.Set(vtkDemandDrivenPipeline.REQUEST_DATA())
    inputs.AddItem(_holding([block]))
    if not morse_smale.ProcessRequest(request, inputs, _holding(outputs)):
        raise AtlasError("TTK's Morse-Smale Complex failed on a block. Check its Scalar Field.")
    return outputs[1]
