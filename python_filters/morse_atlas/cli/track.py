"""Follow the maxima and minima of fields through time.

The output folder gets points.csv, features.csv, events.csv, tracks.png, settings.json, and
view.pvsm to explore the tracks in ParaView.
"""

import argparse

from morse_atlas.cli.inputs import INPUT_SETTINGS, add_inputs, collection_in
from morse_atlas.cli.options import add_options, add_output, settings_in
from morse_atlas.core.analysis.settings import FormatSettings
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.reporting import log
from morse_atlas.figures.settings import FigureSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    add_options(parser, TrackSettings, *INPUT_SETTINGS, FormatSettings, FigureSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.core.features.tracks import track
    from morse_atlas.outputs.folders import files_behind
    from morse_atlas.outputs.tracks import TRACKS, write_tracks_folder

    settings, size = settings_in(arguments, TrackSettings), settings_in(arguments, FigureSettings)
    name = f"{TRACKS.figure}.{settings_in(arguments, FormatSettings).format}"
    fields = collection_in(arguments)
    TRACKS.check(arguments.output, files_behind(fields))
    write_tracks_folder(
        arguments.output, track(fields, settings), arguments.messages, name, size=size
    )
    log.info(f"The tracks are in {arguments.output}. Explore them with morse-atlas open.")
