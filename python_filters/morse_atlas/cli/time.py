"""Follow a map's members in time: their change, key frames, lag curves and periods.

The output folder gets time.png, steps.csv, lags.csv, periods.csv, events.csv and settings.json.
"""

import argparse

from morse_atlas.cli.options import add_map, add_options, add_output, settings_in
from morse_atlas.core.analysis.settings import FormatSettings, TimeSettings
from morse_atlas.core.reporting import log
from morse_atlas.figures.settings import FigureSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_output(parser)
    add_options(parser, TimeSettings, FormatSettings, FigureSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.core.analysis.time_series import analyse_time
    from morse_atlas.figures.style import save_figure
    from morse_atlas.figures.time_series import time_figure
    from morse_atlas.outputs.analyses import TIME, write_time_analysis
    from morse_atlas.outputs.saved_maps import read_folder, with_fields

    settings, size = settings_in(arguments, TimeSettings), settings_in(arguments, FigureSettings)
    name = f"{TIME.figure}.{settings_in(arguments, FormatSettings).format}"
    found = analyse_time(with_fields(read_folder(arguments.map)).source, settings)
    TIME.check(arguments.output)
    with TIME.written(arguments.output, found.provenance, arguments.messages) as folder:
        write_time_analysis(folder, found)
        save_figure(time_figure(found, size=size), folder / name, size)
    log.info(f"The time analysis is in {arguments.output}.")
