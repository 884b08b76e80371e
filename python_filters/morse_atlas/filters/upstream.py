"""Looking up the pipeline: all time steps of an input, and the data that a filter was run on."""

from collections.abc import Callable, Iterator
from functools import partial

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithm, vtkAlgorithmOutput
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from morse_atlas.readers.vtk_data import dimensions_of, is_grid, leaves


def time_steps(connection: vtkAlgorithmOutput) -> tuple[float | None, ...]:
    """The times that a connection offers; (None,) if its data does not change."""
    info = connection.GetProducer().GetOutputInformation(connection.GetIndex())
    times = info.Get(Pipeline.TIME_STEPS()) or ()
    return tuple(times) if len(times) > 1 else (None,)


def fetcher(connection: vtkAlgorithmOutput, time: float | None) -> Callable[[], vtkDataObject]:
    """What brings a connection's whole data at one time, now or later."""
    return partial(_fetch, connection.GetProducer(), connection.GetIndex(), time)


def _fetch(producer: vtkAlgorithm, port: int, time: float | None) -> vtkDataObject:
    if time is None:
        return producer.GetOutputDataObject(port)
    info = producer.GetOutputInformation(port)
    info.Set(Pipeline.UPDATE_TIME_STEP(), time)
    update(producer, port)
    # A copy, since some sources fill the same arrays again at the next step.
    step = producer.GetOutputDataObject(port).NewInstance()
    step.DeepCopy(producer.GetOutputDataObject(port))
    return step


def update(producer: vtkAlgorithm, port: int) -> None:
    info = producer.GetOutputInformation(port)
    if info.Has(Pipeline.WHOLE_EXTENT()):
        info.Set(Pipeline.UPDATE_EXTENT(), info.Get(Pipeline.WHOLE_EXTENT()), 6)
    producer.Update(port)


def connections_upstream(connection: vtkAlgorithmOutput) -> Iterator[vtkAlgorithmOutput]:
    """This connection, and those that feed it through first inputs."""
    while True:
        yield connection
        algorithm = connection.GetProducer()
        if not (algorithm.GetNumberOfInputPorts() and algorithm.GetNumberOfInputConnections(0)):
            return
        connection = algorithm.GetInputConnection(0, 0)


def member_count(connection: vtkAlgorithmOutput) -> int:
    """How many members a connection holds, if its other time steps are like the present one."""
    update(connection.GetProducer(), connection.GetIndex())
    data = fetcher(connection, None)()
    if data.IsA("vtkTable"):
        return data.GetNumberOfRows()
    blocks = [block for _, block in leaves(data, keep_empty=True)]
    sizes = [dimensions_of(block) if is_grid(block) else (1, 1, 1) for block in blocks]
    slices = sum(int(size[2]) if min(size) > 1 else int(min(size) > 0) for size in sizes)
    return slices * len(time_steps(connection))
