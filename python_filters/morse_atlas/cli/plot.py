"""Save a figure of an output folder's map as PDF, SVG or PNG, at any size."""

import argparse

from morse_atlas.cli.options import add_map, add_options, add_output, options_in
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.figures.settings import ColourSettings, FigureSettings, PickSettings

_OWN_SETTINGS: dict[str, list] = {"map": [ColourSettings], "gallery": [PickSettings], "curve": []}


def configure(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_output(parser, "FILE", "A .pdf, .svg or .png.")
    parser.add_argument(
        "--figure",
        choices=_OWN_SETTINGS,
        default="map",
        help="The map, a gallery of members, or the persistence curve. Default: map.",
    )
    add_options(parser, FigureSettings, ColourSettings, PickSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.api.atlas import load_atlas
    from morse_atlas.figures.style import check_figure_path

    path = check_figure_path(arguments.output)
    options = options_in(arguments, FigureSettings, *_OWN_SETTINGS[arguments.figure])
    if unused := sorted(options_in(arguments, ColourSettings, PickSettings).keys() - options):
        option = "--" + unused[0].replace("_", "-")
        raise AtlasError(f"{option} is not for the {arguments.figure}. Drop it, or set --figure.")
    atlas = load_atlas(arguments.map)
    plots = {"map": atlas.plot, "gallery": atlas.gallery, "curve": atlas.plot_curve}
    plots[arguments.figure](path, **options)
    log.info(f"The figure is in {path}.")
