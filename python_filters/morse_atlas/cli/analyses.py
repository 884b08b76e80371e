"""The command of any analysis."""

import argparse
import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any

from morse_atlas.cli.inputs import INPUT_SETTINGS, add_inputs, collection_in
from morse_atlas.cli.options import add_map, add_options, add_output, options_in, settings_in
from morse_atlas.core.clouds.settings import PointSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.outputs.declaration import SAVING, Analysis

_SOURCES = {
    "tracks": "An output folder of track.",
    "points": "A CSV, TSV, NumPy, MATLAB, HDF5 or VTK file of points, or of their distances.",
}


class AnalysisCommand:
    """It has what the module of any other command has."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        files = ", ".join([*analysis.data_files, f"{analysis.name}.png"])
        self.__doc__ = inspect.cleandoc(analysis.help)
        self.__doc__ += f"\n\nThe output folder gets {files} and settings.json."

    def configure(self, parser: argparse.ArgumentParser) -> None:
        reads_fields = (source := self._analysis.source) == "fields"
        if reads_fields:
            add_inputs(parser)
        elif source == "map":
            add_map(parser)
        else:
            parser.add_argument(source, type=Path, metavar=source.upper(), help=_SOURCES[source])
        add_output(parser)
        add_options(parser, *self._analysis.settings, *INPUT_SETTINGS * reads_fields, *SAVING)

    def run(self, arguments: argparse.Namespace) -> None:
        from morse_atlas.outputs.analyses import check_folder

        source = self._source(arguments)
        check_folder(arguments.output.expanduser(), self._analysis, source, vars(arguments))
        found = replace(self._analysis.run(source, vars(arguments)), messages=arguments.messages)
        found.save(arguments.output, **options_in(arguments, *SAVING))
        log.info(f"The result is in {arguments.output}.")

    def _source(self, arguments: argparse.Namespace) -> Any:
        from morse_atlas.outputs.analyses import read_result
        from morse_atlas.outputs.saved_maps import latents_of, read_folder, with_fields

        if self._analysis.source == "fields":
            return collection_in(arguments)
        if self._analysis.source == "map":
            return latents_of(with_fields(read_folder(arguments.map)))
        if self._analysis.source == "points":
            from morse_atlas.readers.points import read_point_table

            path = arguments.points.expanduser()
            table = read_point_table(path, settings_in(arguments, PointSettings))
            return replace(table, file_name=str(path.absolute()))
        if (tracks := read_result(arguments.tracks.expanduser())).step != "tracks":
            raise AtlasError(f"{arguments.tracks} is no output folder of track. Run that first.")
        return tracks
