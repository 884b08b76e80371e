"""Looking up the pipeline: all time steps of an input, and the filters that feed it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithm, vtkAlgorithmOutput
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline


def time_steps(connection: vtkAlgorithmOutput) -> tuple[float | None, ...]:
    """Return the times that a connection offers, or (None,) if its data does not change."""
    info = connection.GetProducer().GetOutputInformation(connection.GetIndex())
    times = info.Get(Pipeline.TIME_STEPS()) or ()
    return tuple(times) if len(times) > 1 else (None,)


def current(connection: vtkAlgorithmOutput) -> vtkDataObject:
    return connection.GetProducer().GetOutputDataObject(connection.GetIndex())


def fetcher(
    connection: vtkAlgorithmOutput, time: float | None, copy: bool = True
) -> Callable[[], vtkDataObject]:
    """Return a function that brings a connection's whole data at one time, now or later.

    Without a copy, a time step lasts only until the next one is fetched.
    """
    return partial(_fetch, connection.GetProducer(), connection.GetIndex(), time, copy)


def _fetch(producer: vtkAlgorithm, port: int, time: float | None, copy: bool) -> vtkDataObject:
    info = producer.GetOutputInformation(port)
    if time is not None:
        info.Set(Pipeline.UPDATE_TIME_STEP(), time)
    if info.Has(Pipeline.WHOLE_EXTENT()):
        info.Set(Pipeline.UPDATE_EXTENT(), info.Get(Pipeline.WHOLE_EXTENT()), 6)
    producer.Update(port)
    data = producer.GetOutputDataObject(port)
    if time is None or not copy:
        return data
    step = data.NewInstance()
    step.DeepCopy(data)
    return step


def connections_upstream(connection: vtkAlgorithmOutput) -> Iterator[vtkAlgorithmOutput]:
    """Yield this connection, and those that feed it through first inputs."""
    while True:
        yield connection
        algorithm = connection.GetProducer()
        if not (algorithm.GetNumberOfInputPorts() and algorithm.GetNumberOfInputConnections(0)):
            return
        connection = algorithm.GetInputConnection(0, 0)


def geometry_upstream(connection: vtkAlgorithmOutput) -> Iterator[vtkAlgorithmOutput]:
    """Yield the connections upstream as far as the first table, which stands for all members."""
    links = connections_upstream(connection)
    return takewhile(lambda link: not current(link).IsA("vtkTable"), links)


def source_of(connection: vtkAlgorithmOutput) -> vtkAlgorithm:
    """Return the reader or source at the head of the pipeline."""
    source = [*connections_upstream(connection)][-1].GetProducer()
    return source.GetReader() if source.IsA("vtkMetaReader") else source
