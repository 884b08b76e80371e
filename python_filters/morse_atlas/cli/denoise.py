"""De-noise a point cloud, and say which of its components, loops and voids are real.

The output folder gets points.csv, barcode.csv, barcode.png, each row's angle around the loops in
angles.csv, their lines in loops.csv, settings.json, and view.pvsm to see them in ParaView.
"""

import argparse
from functools import partial
from pathlib import Path

from morse_atlas.cli.options import add_options, add_output, settings_in
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.core.reporting import log
from morse_atlas.figures.settings import FigureSettings
from morse_atlas.outputs.settings import FormatSettings

_MAX_DRAWN = 20_000  # Of the input's points, in the view.
_DRAWINGS = ("barcode.pdf", "barcode.svg")
_TABLES = ("points.csv", "barcode.csv", "angles.csv", "loops.csv")
_FILES = (*_TABLES, "barcode.png", *_DRAWINGS, "view.pvsm")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "points",
        type=Path,
        metavar="POINTS",
        help="A CSV, TSV, NumPy, MATLAB, HDF5 or VTK file of points, or of their distances.",
    )
    add_output(parser)
    add_options(parser, PointSettings, DenoiseSettings, BarcodeSettings)
    add_options(parser, FormatSettings, FigureSettings)


def run(arguments: argparse.Namespace) -> None:
    import numpy as np

    from morse_atlas.core.clouds.denoising import denoised
    from morse_atlas.core.clouds.point_tables import SOURCE_ROW
    from morse_atlas.core.clouds.sampling import random_rows
    from morse_atlas.core.clouds.studies import Study
    from morse_atlas.core.provenance import Provenance, fingerprint_of
    from morse_atlas.core.tables import beside, take_rows
    from morse_atlas.figures.barcode import barcode_figure, picture_of
    from morse_atlas.figures.style import save_figure
    from morse_atlas.outputs.cloud_view import write_cloud_view
    from morse_atlas.outputs.csv_tables import write_table
    from morse_atlas.outputs.folders import check_folder, results_folder
    from morse_atlas.outputs.saved_clouds import KIND, SavedCloud
    from morse_atlas.readers.points import read_point_table

    points = settings_in(arguments, PointSettings)
    denoising = settings_in(arguments, DenoiseSettings)
    judging = settings_in(arguments, BarcodeSettings)
    size = settings_in(arguments, FigureSettings)
    figure = f"barcode.{settings_in(arguments, FormatSettings).format}"
    source = read_point_table(arguments.points, points)
    unwritten = [name for name in _DRAWINGS if name != figure]
    check_folder(arguments.output, KIND, _FILES, [arguments.points.expanduser()], unwritten)

    study = Study.of(source, points, partial(denoised, settings=denoising))
    barcodes = study.barcodes(judging)
    angles = study.angles(barcodes)
    labels = {name: column for name, column in source.columns.items() if name not in source.names}
    rows = {SOURCE_ROW: np.arange(len(source.points))}

    usable = np.concatenate([cloud.data.rows for cloud in study.clouds.values()])
    drawn = usable[random_rows(len(usable), _MAX_DRAWN, np.random.default_rng(0))]
    steps = {
        "point_cloud_reader": {"file_name": str(arguments.points.absolute())},
        "topological_denoise": points.as_dict() | denoising.as_dict() | study.chosen,
        "persistence_barcode": judging.as_dict() | barcodes.findings,
    }
    moved = study.result.columns
    saved = SavedCloud(
        beside(moved, take_rows(angles.columns, moved[SOURCE_ROW])),
        study.positions,
        source.in_space(source.points[drawn]),
        barcodes.bar_columns(),
        picture_of(barcodes),
        Provenance(steps, fingerprint_of(source.points)),
        take_rows(angles.drawn_columns, drawn),
        study.drawn_lines(barcodes),
    )
    record = saved.record | {"messages": arguments.messages}
    with results_folder(arguments.output, record, _FILES) as folder:
        write_table(folder / "points.csv", saved.columns)
        write_table(folder / "barcode.csv", saved.bars)
        write_table(folder / "angles.csv", beside(rows | angles.columns, labels))
        write_table(folder / "loops.csv", study.line_columns(barcodes))
        for name in {"barcode.png", figure}:
            save_figure(barcode_figure(barcodes, size=size), folder / name, size)
        write_cloud_view(folder / "view.pvsm", saved)
    log.info(f"The points and their barcode are in {arguments.output}.")
