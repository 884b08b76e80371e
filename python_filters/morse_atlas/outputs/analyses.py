"""The output folder of any analysis."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.results import Result
from morse_atlas.figures.settings import FigureSettings
from morse_atlas.outputs import folders, saved_results
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.outputs.declaration import Analysis, resolved
from morse_atlas.outputs.settings import FormatSettings


def check_folder(folder: Path, analysis: Analysis, source: Any, options: Mapping[str, Any]) -> None:
    """Refuse, before any work, a folder in which the analysis would replace something else."""
    inputs = folders.files_behind(saved_results.fields_behind(source))
    inputs += [Path(source.file_name)] if analysis.source == "points" and source else []
    drawings = {"pdf", "svg"} - {settings_from(FormatSettings, options).format}
    unwritten = [f"{analysis.name}.{suffix}" for suffix in drawings]
    folders.check_folder(folder, analysis.kind, _files_of(analysis), inputs, unwritten)


def write_folder(
    folder: Path, analysis: Analysis, result: Result, options: Mapping[str, Any]
) -> None:
    figure = f"{analysis.name}.{settings_from(FormatSettings, options).format}"
    size = settings_from(FigureSettings, options).as_dict()
    check_folder(folder, analysis, result.made_from, options)
    record = saved_results.record_of(result)
    with folders.results_folder(folder, record, _files_of(analysis)) as scratch:
        write_tables(scratch, result, analysis.saved_tables)
        if analysis.has_arrays:
            np.savez_compressed(scratch / f"{analysis.name}.npz", **result.arrays)
        saved_results.write_whole(scratch, result)
        analysis.plot(result, scratch / figure, **size)
        if analysis.write_more:
            resolved(analysis.write_more)(scratch, result)


def write_tables(folder: Path, result: Result, names: Iterable[str]) -> None:
    """A table with no columns gets no file."""
    tables = result.tables
    for name in filter(tables.get, names):
        write_table(folder / f"{name}.csv", tables[name])


def read_result(folder: Path) -> Result:
    """The result in the folder of any analysis, of any release."""
    kind = folders.kind_of(folder)
    for analysis in ANALYSES.values():
        if analysis.kind == kind:
            return saved_results.read_whole(folder, analysis.name)
    commands = ", ".join(analysis.command for analysis in ANALYSES.values())
    raise AtlasError(f"{folder} is no output folder of embed, {commands}.")


def _files_of(analysis: Analysis) -> list[str]:
    figures = [f"{analysis.name}.{suffix}" for suffix in ("png", "pdf", "svg")]
    return [*analysis.data_files, *figures, saved_results.WHOLE]
