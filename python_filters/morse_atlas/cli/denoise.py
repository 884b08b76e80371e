"""De-noise a point cloud, and say which of its components, loops and voids are real.

The output folder gets points.csv, barcode.csv, barcode.png, settings.json, and view.pvsm to see
them in ParaView.
"""

import argparse
from functools import partial
from pathlib import Path

from morse_atlas.cli.options import add_options, settings_in
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.core.reporting import log

_MOST_DRAWN = 20_000  # Of the input's points, in the view.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "points", type=Path, metavar="POINTS", help="A CSV, TSV, NumPy, MATLAB or VTK file."
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="Where to write."
    )
    add_options(parser, PointSettings, DenoiseSettings, BarcodeSettings)


def run(arguments: argparse.Namespace) -> None:
    import numpy as np

    from morse_atlas.core.clouds.denoising import denoised
    from morse_atlas.core.clouds.sampling import random_rows
    from morse_atlas.core.clouds.studies import Study
    from morse_atlas.core.provenance import Provenance, fingerprint_of
    from morse_atlas.figures.barcode import picture_of
    from morse_atlas.outputs.cloud_view import write_cloud_view
    from morse_atlas.outputs.folders import check_folder, results_folder
    from morse_atlas.outputs.saved_clouds import DATA_FILES, KIND, SavedCloud
    from morse_atlas.readers.points import read_point_table

    points = settings_in(arguments, PointSettings)
    denoising = settings_in(arguments, DenoiseSettings)
    judging = settings_in(arguments, BarcodeSettings)
    source, files = read_point_table(arguments.points, points), (*DATA_FILES, "view.pvsm")
    check_folder(arguments.output, KIND, files, [arguments.points.expanduser()])

    study = Study.of(source, points, partial(denoised, settings=denoising))
    barcodes = study.barcodes(judging)

    usable = np.concatenate([cloud.data.rows for cloud in study.clouds.values()])
    drawn = usable[random_rows(len(usable), _MOST_DRAWN, np.random.default_rng(0))]
    steps = {
        "point_cloud_reader": {"file_name": str(arguments.points.absolute())},
        "topological_denoise": points.as_dict() | denoising.as_dict() | study.chosen,
        "persistence_barcode": judging.as_dict() | barcodes.findings,
    }
    saved = SavedCloud(
        study.result.columns,
        study.positions,
        source.in_space(source.points[drawn]),
        barcodes.bar_columns(),
        picture_of(barcodes),
        Provenance(steps, fingerprint_of(source.points)),
    )
    record = saved.record | {"messages": arguments.messages}
    with results_folder(arguments.output, record, files) as folder:
        saved.write(folder)
        write_cloud_view(folder / "view.pvsm", saved)
    log.info(f"The points and their barcode are in {arguments.output}.")
