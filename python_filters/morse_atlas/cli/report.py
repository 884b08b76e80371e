"""Write a map as one HTML page, which opens with no network, no Python and no data.

The map's groups and its course in time come by themselves. Comparisons and feature tracks come
from the folders that follow it.
"""

import argparse
from pathlib import Path

from morse_atlas.cli.options import add_map, add_options, add_output, options_in
from morse_atlas.core.reporting import log
from morse_atlas.report.settings import ReportSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    parser.add_argument(
        "results",
        type=Path,
        nargs="*",
        metavar="RESULT",
        help="An output folder of compare, time or track, to show as well.",
    )
    add_output(parser, "FILE", "The .html file to write.")
    add_options(parser, ReportSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.api.atlas import load

    options = options_in(arguments, ReportSettings)
    report = load(arguments.map).report(arguments.output, *arguments.results, **options)
    log.info(f"The report is in {report.path}. Open it in a browser.")
