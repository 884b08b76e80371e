"""Find where the arcs of two groups of a map's members differ, and whether significantly.

The output folder gets comparison.png, comparison.csv with a row for each pixel, comparison.npz
with the same as images and the mean fields, and settings.json.
"""

import argparse

from morse_atlas.cli.options import add_map, add_options, add_output, settings_in
from morse_atlas.core.analysis.settings import FormatSettings, PermutationSettings, SideSettings
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.reporting import log
from morse_atlas.figures.settings import FigureSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_output(parser)
    add_options(parser, SideSettings, PermutationSettings, FormatSettings, FigureSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.core.analysis.comparison import compare_members
    from morse_atlas.core.analysis.sides import sides_by
    from morse_atlas.figures.comparison import comparison_figure
    from morse_atlas.figures.style import save_figure
    from morse_atlas.outputs.analyses import COMPARISON, write_comparison
    from morse_atlas.outputs.saved_maps import read_folder, with_fields

    choice, test = settings_in(arguments, SideSettings), settings_in(arguments, PermutationSettings)
    name = f"{COMPARISON.figure}.{settings_in(arguments, FormatSettings).format}"
    size = settings_in(arguments, FigureSettings)
    scatter = read_folder(arguments.map)
    if not choice.by:
        raise AtlasError(f"Say which column to compare by, with --by: {listing(scatter.columns)}.")
    sides = sides_by(scatter.columns, choice)
    COMPARISON.check(arguments.output)
    found = compare_members(with_fields(scatter).arcs, scatter.columns, sides, test, choice.runs)
    provenance = found.provenance.after("comparison", choice.as_dict())
    with COMPARISON.written(arguments.output, provenance, arguments.messages) as folder:
        write_comparison(folder, found)
        save_figure(comparison_figure(found, size=size), folder / name, size)
    log.info(f"The comparison is in {arguments.output}.")
