"""Make a map of the Morse complexes of many fields.

The output folder gets scatter.csv, scatter.png, arcs.npy, latent.npy, settings.json, and
view.pvsm to explore it in ParaView. With --group-by it also gets groups.csv, distances.csv and
groups.png.
"""

import argparse
from pathlib import Path

from morse_atlas.cli.inputs import INPUT_SETTINGS, add_inputs
from morse_atlas.cli.options import add_options, add_output, options_in
from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.models.settings import EncoderSettings, ErrorSettings
from morse_atlas.core.reporting import log

_SETTINGS = (
    *INPUT_SETTINGS,
    ArcSettings,
    EncoderSettings,
    ErrorSettings,
    ProjectionSettings,
    GroupSettings,
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    add_options(parser, *_SETTINGS)
    parser.add_argument(
        "--into",
        type=Path,
        metavar="DIR",
        help="Place the members in the map of this earlier output, with its settings.",
    )
    parser.add_argument(
        "--scheduler",
        default="",
        metavar="ADDRESS",
        help="Draw and encode on this Dask cluster, whose workers must see the same files.",
    )


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.api.atlas import embed

    embed(
        arguments.inputs,
        into=arguments.into,
        output=arguments.output,
        scheduler=arguments.scheduler,
        **options_in(arguments, *_SETTINGS),
    )
    log.info(f"The map is in {arguments.output}. Explore it with morse-atlas open.")
