"""Write results as one HTML page, which opens with no network, no Python and no data.

A map's groups and its course in time come by themselves.
"""

import argparse
from pathlib import Path

from morse_atlas.cli.options import add_options, add_output, options_in
from morse_atlas.core.reporting import log
from morse_atlas.report.settings import ReportSettings


def configure(parser: argparse.ArgumentParser) -> None:
    text = "Output folders: at most one of embed, and any of track, compare or another analysis."
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help=text)
    add_output(parser, "FILE", "The .html file to write.")
    add_options(parser, ReportSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.api.loading import make_report

    options = options_in(arguments, ReportSettings)
    report = make_report(arguments.output, *arguments.folders, **options)
    log.info(f"The report is in {report.path}. Open it in a browser.")
