"""The routine that every filter shares: properties, ports, progress, messages and failure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkInformation, vtkInformationVector, vtkOutputWindow
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataObjectTypes
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from morse_atlas.core.errors import AtlasError, one_line
from morse_atlas.core.parameters import Parameter, S, Settings, parameters_in, parameters_of
from morse_atlas.core.reporting import (
    Messages,
    library_warnings_as_ours,
    messages_to,
    muted,
    progress_to,
)
from morse_atlas.filters.properties import properties_of, value_of

if TYPE_CHECKING:
    from morse_atlas.filters.records import Record

Explorer = Literal["", "map", "barcode", "picture", "tracks", "statistics", "matches"]
Ports = Sequence[vtkInformationVector]

TIME_STEPS_XML = """
    <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1"
                          si_class="vtkSITimeStepsProperty"/>"""


@dataclass(frozen=True)
class Input:
    name: str
    types: tuple[str, ...]
    help: str
    optional: bool = False
    repeatable: bool = False


@dataclass(frozen=True)
class Output:
    name: str
    type: str
    help: str
    shown: bool = True  # Whether the GUI displays it on the first Apply.
    coloured_by: str = ""  # The array that it is then coloured by.
    picture_size: tuple[int, int] | None = None  # Width and height, if it is a fixed picture.


class _Clearing:
    """Empties a dictionary. Unlike a closure, it may be called while it is being collected."""

    def __init__(self, attributes: Any) -> None:
        self.attributes = attributes

    def __call__(self, *_: Any) -> None:
        getattr(self, "attributes", {}).clear()


class Filter(VTKPythonAlgorithmBase):
    """Declare `label`, `inputs`, `outputs` and `settings`, and write `execute`.

    The docstring is the filter's help. Modules of filters import the core inside `execute`,
    so that loading the plugin costs ParaView no time.
    """

    label: ClassVar[str]
    step: ClassVar[str] = ""  # Its key in stored records; by default its name in snake_case.
    inputs: ClassVar[tuple[Input, ...]] = ()
    outputs: ClassVar[tuple[Output, ...]]
    settings: ClassVar[tuple[type[Settings], ...]] = ()
    spans_time: ClassVar[bool] = False  # It reads all time steps, and its output has none.
    explorer: ClassVar[Explorer] = ""  # What its Explore button opens.
    selected_by: ClassVar[str] = (
        "MemberId"  # The column that its Selection input is handed over as.
    )
    extensions: ClassVar[tuple[str, ...]] = ()  # The files that File > Open offers it for.
    extra_xml: ClassVar[str] = ""  # Widgets that no declaration describes.

    def __init_subclass__(cls) -> None:
        for shown in cls.properties():
            for name, method in _setters(shown).items():
                setattr(cls, name, method)

    def __init__(self) -> None:
        super().__init__(nInputPorts=len(self.inputs), nOutputPorts=len(self.outputs))
        self.values = {shown.name: shown.default for shown in self.properties()}
        self.chosen: dict[str, Any] = {}
        self.record: Record = None  # type: ignore[assignment]  # Set for each execution.
        self.time: float | None = None  # The time that this execution is asked for.
        self._unannounced: Exception | None = None
        self._failed_attempt: object = None
        # VTK frees a deleted filter's attributes late, and crashes if they then hold VTK objects.
        self.AddObserver("DeleteEvent", _Clearing(vars(self)))

    @classmethod
    def properties(cls) -> list[Parameter]:
        return [shown for p in parameters_in(*cls.settings) for shown in properties_of(p)]

    def execute(self) -> Sequence[vtkDataObject]:
        """One data object per output.

        Automatic choices go into `self.chosen`. `self.record` starts as the first input's, and
        is passed on with the outputs.
        """
        raise NotImplementedError

    def attach(self, result: Any) -> None:
        """Pass on the result that the outputs show, with its provenance and its members' roles."""
        self.record.attachment, self.record.provenance = result, result.provenance
        if hasattr(result, "columns"):
            self.record.roles = result.columns.roles
        self.chosen |= result.provenance.of(self.step)

    def announce(self, outputs: list[vtkInformation]) -> None:
        """Describe the outputs before execution: extents, or time steps. Must be quick."""

    def settings_of(self, group: type[S]) -> S:
        return group(**{p.name: value_of(p, self.values) for p in parameters_of(group)})

    def options(self) -> dict[str, Any]:
        """Return the checked values of all its settings, by name."""
        return {k: v for g in self.settings for k, v in self.settings_of(g).as_dict().items()}

    def input(self, port: int = 0) -> Any:
        """The data on a port, or None."""
        connected = port < len(self.inputs) and self.GetNumberOfInputConnections(port)
        return self.GetInputDataObject(port, 0) if connected else None

    def Reload(self) -> None:
        self.Modified()

    def FillInputPortInformation(self, port: int, info: vtkInformation) -> int:
        # Any object, so that VTK hands over blocks whole instead of running once for each.
        info.Set(self.INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject")
        info.Set(self.INPUT_IS_OPTIONAL(), self.inputs[port].optional)
        info.Set(self.INPUT_IS_REPEATABLE(), self.inputs[port].repeatable)
        return 1

    def FillOutputPortInformation(self, port: int, info: vtkInformation) -> int:
        info.Set(vtkDataObject.DATA_TYPE_NAME(), self.outputs[port].type)
        return 1

    def RequestDataObject(self, _: Any, inputs: Ports, outputs: vtkInformationVector) -> int:
        for info, output in zip(_each(outputs), self.outputs, strict=True):
            if vtkDataObject.GetData(info) is None:
                info.Set(vtkDataObject.DATA_OBJECT(), vtkDataObjectTypes.NewDataObject(output.type))
        return 1

    def RequestInformation(self, _: Any, inputs: Ports, outputs: vtkInformationVector) -> int:
        for info, output in zip(_each(outputs), self.outputs, strict=True):
            info.Remove(Pipeline.WHOLE_EXTENT())
            if output.type == "vtkImageData":
                set_extent(info, (*output.picture_size, 1) if output.picture_size else (0, 0, 0))
            info.Remove(vtkDataObject.ORIGIN())
            info.Remove(vtkDataObject.SPACING())
            if self.spans_time:
                info.Remove(Pipeline.TIME_STEPS())
                info.Remove(Pipeline.TIME_RANGE())
        self._unannounced = None
        try:
            with muted():
                self.announce(_each(outputs))
        except Exception as error:
            # Properties may be half set here, so it is reported only if execution follows.
            self._unannounced = error
        return 1

    def RequestUpdateExtent(self, _: Any, inputs: Ports, outputs: vtkInformationVector) -> int:
        for info in (info for port in inputs for info in _each(port)):
            if info.Has(Pipeline.WHOLE_EXTENT()):
                info.Set(Pipeline.UPDATE_EXTENT(), info.Get(Pipeline.WHOLE_EXTENT()), 6)
        return 1

    def RequestData(self, request: Any, inputs: Ports, outputs: vtkInformationVector) -> int:
        """Never raises or returns 0, after which ParaView would show stale data for good."""
        from morse_atlas.filters.records import has_failed, mark_failed

        results = None
        asking = outputs.GetInformationObject(max(request.Get(Pipeline.FROM_OUTPUT_PORT()), 0))
        self.time = asking.Get(Pipeline.UPDATE_TIME_STEP())
        upstream = [vtkDataObject.GetData(info) for port in inputs for info in _each(port)]
        # VTK keeps asking for an image that was announced and did not come. One error will do.
        attempt = self.GetMTime(), [data.GetMTime() for data in upstream if data is not None]
        if attempt != self._failed_attempt and not any(map(has_failed, upstream)):
            try:
                results = self._run()
            except Exception as error:
                self._failed_attempt = attempt
                vtkOutputWindow.GetInstance().DisplayErrorText(f"{self.label}: {one_line(error)}\n")
        for port, target in enumerate(map(vtkDataObject.GetData, _each(outputs))):
            if results is None:
                target.Initialize()
                mark_failed(target)
            else:
                target.ShallowCopy(results[port])
        return 1

    def _run(self) -> Sequence[vtkDataObject]:
        from morse_atlas.filters.records import record_of

        _refuse_ranks()
        if self._unannounced:
            raise self._unannounced
        earlier, self.record, self.chosen = self.record, record_of(self.input()), {}
        messages = Messages(self._show)
        with messages_to(messages), progress_to(self._advance), library_warnings_as_ours():
            used = self.options()
            results = self.execute()
        hidden = {p.name for p in parameters_in(*self.settings) if p.picks == "nothing"}
        used = {name: value for name, value in used.items() if name not in hidden}
        step = self.step or "_".join(re.findall("[A-Z][^A-Z]*", type(self).__name__)).lower()
        used |= self.chosen | {"messages": messages.seen}
        self.record.provenance = self.record.provenance.after(step, used)
        if earlier and earlier.attachment is self.record.attachment:
            # At another time, ParaView keeps its copies of the outputs that it did not ask for.
            self.record.key = earlier.key
        for result in results:
            self.record.stamp(result)
        return results

    def _show(self, text: str, is_warning: bool) -> None:
        window = vtkOutputWindow.GetInstance()
        (window.DisplayWarningText if is_warning else window.DisplayText)(f"{self.label}: {text}\n")

    def _advance(self, task: str, done: int, total: int) -> None:
        self.SetProgressText(task)
        self.UpdateProgress(done / max(total, 1))


def set_extent(output: vtkInformation, dimensions: Sequence[int]) -> None:
    """Announce an image's size. ParaView draws one that was not announced with wrong bounds."""
    output.Set(Pipeline.WHOLE_EXTENT(), [end for size in dimensions for end in (0, size - 1)], 6)


def set_times(output: vtkInformation, times: Any) -> None:
    """Offer time steps. The filter's `extra_xml` must then hold TIME_STEPS_XML."""
    if len(times):
        output.Set(Pipeline.TIME_STEPS(), [*map(float, times)], len(times))
        output.Set(Pipeline.TIME_RANGE(), [float(times[0]), float(times[-1])], 2)


def _each(port: vtkInformationVector) -> list[vtkInformation]:
    return [port.GetInformationObject(k) for k in range(port.GetNumberOfInformationObjects())]


def _refuse_ranks() -> None:
    controller = vtkMultiProcessController.GetGlobalController()
    if controller and controller.GetNumberOfProcesses() > 1:
        raise AtlasError(
            "It cannot run on several MPI ranks, each of which sees a part of the data."
            " Start one pvserver or pvbatch process; it uses all cores."
        )


def _setters(shown: Parameter) -> dict[str, Callable[..., None]]:
    def assign(self: Filter, *values: Any) -> None:
        value = values if shown.several else values[0]
        if value != self.values[shown.name]:
            self.values[shown.name] = value
            self.Modified()

    def add(self: Filter, value: Any) -> None:
        assign(self, *self.values[shown.name], value)

    growing = {f"Add{shown.camel_name}": add} if shown.length is None else {}
    return {f"Set{shown.camel_name}": assign, **growing}
