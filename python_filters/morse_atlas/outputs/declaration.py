"""What there is to declare of an analysis, and what Python's results do with it."""

import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from morse_atlas.core.errors import listing
from morse_atlas.core.parameters import Settings, parameters_in, settings_from
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.reporting import recorded
from morse_atlas.figures.saving import drawn
from morse_atlas.figures.settings import FigureSettings
from morse_atlas.outputs.settings import FormatSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from morse_atlas.core.results import Result

SAVING = FormatSettings, FigureSettings

# A function, or its address within the package, as in "figures.groups:groups_figure". An address
# is imported on first use, so that neither --help nor loading the plugin waits for the core.
Function = Callable[..., Any] | str


@dataclass(frozen=True)
class Table:
    """One of a result's `tables`. It is saved as NAME.csv, and is a port if that has a name."""

    name: str
    port: str = ""
    help: str = ""
    is_saved: bool = True


@dataclass(frozen=True)
class Picture:
    """The port with the result's figure. shown: the window displays it on the first Apply."""

    help: str
    shown: bool = False


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """An analysis. Its folder, its command, its filter and its part of a report follow from this.

    name: the `step` of its result, and the name of its figure's file.
    noun: what messages call its result. It marks users' folders, so it must not change.
    command, label: the names of its command and of its filter.
    help: what it does. The first line must stand alone.
    source: what it is computed from.
    compute: takes the source and one of each of the `settings`, and is annotated with its result.
    figure: takes the result and the keyword `size`.
    outputs: its tables and its picture, in the order of the ports.
    heading, guide: of its part of a report. The heading is formatted with the result, and the
        guide says how to read the figure.
    method: a sentence for the report's methods, or a function of the step's record that gives one.
    has_arrays: the result's `arrays` are saved, as NAME.npz.
    more_files, write_more: further files of its folder, and what writes them, given the folder
        and the result.
    """

    name: str
    noun: str
    command: str
    label: str
    help: str
    source: Literal["fields", "map", "tracks", "points"]
    settings: tuple[type[Settings], ...]
    compute: Function
    figure: Function
    outputs: tuple[Table | Picture, ...]
    heading: str
    guide: str
    method: str | Callable[[Mapping[str, Any]], str]
    has_arrays: bool = False
    more_files: tuple[str, ...] = ()
    write_more: Function | None = None

    def __post_init__(self) -> None:
        ANALYSES[self.name] = self

    @property
    def kind(self) -> str:
        """The format that its folders and saved views state."""
        return f"Morse Atlas {self.noun}"

    @property
    def result_type(self) -> type["Result"]:
        declared: type[Result] = get_type_hints(resolved(self.compute))["return"]
        return declared

    @property
    def saved_tables(self) -> list[str]:
        return [part.name for part in self.outputs if isinstance(part, Table) and part.is_saved]

    @property
    def data_files(self) -> list[str]:
        arrays = [f"{self.name}.npz"] * self.has_arrays
        return [*(f"{name}.csv" for name in self.saved_tables), *arrays, *self.more_files]

    def run(self, source: Any, options: Mapping[str, Any]) -> Any:
        """Compute it. The result keeps its messages, and the options that would repeat it."""
        settings = [settings_from(group, options) for group in self.settings]
        with recorded() as messages:
            found = resolved(self.compute)(source, *settings)
        given = {name: value for group in settings for name, value in group.as_dict().items()}
        provenance = found.provenance.after(self.name, {"options": given})
        return replace(found, provenance=provenance, messages=messages)

    def plot(
        self, result: "Result", path: str | os.PathLike[str] | None = None, **options: Any
    ) -> "Figure":
        own = options.keys() - {declared.name for declared in parameters_in(FigureSettings)}
        draw = partial(resolved(self.figure), result, **{name: options[name] for name in own})
        return drawn(draw, path, options)

    def save(self, result: "Result", folder: str | os.PathLike[str], **options: Any) -> Path:
        from morse_atlas.outputs.analyses import write_folder

        if unknown := options.keys() - {declared.name for declared in parameters_in(*SAVING)}:
            raise TypeError(f"save() has no option {listing(unknown)}")
        write_folder(folder := Path(folder).expanduser(), self, result, options)
        return folder


def resolved(function: Function) -> Callable[..., Any]:
    return (
        pkgutil.resolve_name(f"morse_atlas.{function}") if isinstance(function, str) else function
    )
