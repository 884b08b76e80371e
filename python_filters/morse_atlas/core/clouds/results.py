"""De-noising and its verdict as one result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from morse_atlas.core.clouds.barcode import Barcodes
from morse_atlas.core.clouds.denoising import denoised
from morse_atlas.core.clouds.point_tables import SOURCE_ROW, PointTable
from morse_atlas.core.clouds.sampling import random_rows
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.core.clouds.studies import Study
from morse_atlas.core.provenance import Provenance, fingerprint_of
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, beside, take_rows

_MAX_DRAWN = 20_000  # Of the input's points.


@dataclass(frozen=True, eq=False, repr=False)
class CloudShape(Result):
    """The de-noised points of a cloud, its barcode, each row's angles, and the lines of its loops.

    positions, lines: where the de-noised points and the loops are drawn.
    data_positions, data_angles: the same of the input, or of a sample of it, and its angles.
    """

    step = "barcode"

    points: Columns
    barcode: Columns
    angles: Columns
    loops: Columns
    positions: np.ndarray
    lines: Sequence[np.ndarray]
    data_positions: np.ndarray
    data_angles: Columns

    @property
    def barcodes(self) -> Barcodes:
        group_by = self.provenance.of("topological_denoise").get("group_by", "")
        return Barcodes.of(self.barcode, group_by, self.provenance.of("persistence_barcode"))

    @property
    def summary(self) -> str:
        found = self.barcodes
        return " ".join(
            f"{found.group_by} {value}: " * bool(found.group_by) + f"{barcode.summary()}."
            for value, barcode in found.groups.items()
        )


def shape_of(
    source: PointTable, points: PointSettings, denoising: DenoiseSettings, judging: BarcodeSettings
) -> CloudShape:
    study = Study.of(source, points, partial(denoised, settings=denoising))
    barcodes = study.barcodes(judging)
    angles, moved = study.angles(barcodes), study.result.columns
    labels = {name: column for name, column in source.columns.items() if name not in source.names}
    usable = np.concatenate([cloud.data.rows for cloud in study.clouds.values()])
    drawn = usable[random_rows(len(usable), _MAX_DRAWN, np.random.default_rng(0))]
    steps = {
        "point_cloud_reader": {"file_name": source.file_name},
        "topological_denoise": points.as_dict() | denoising.as_dict() | study.chosen,
        "persistence_barcode": judging.as_dict() | barcodes.findings,
    }
    return CloudShape(
        beside(moved, take_rows(angles.columns, moved[SOURCE_ROW])),
        barcodes.bar_columns(),
        beside({SOURCE_ROW: np.arange(len(source.points))} | angles.columns, labels),
        study.line_columns(barcodes),
        study.positions,
        study.drawn_lines(barcodes),
        source.in_space(source.points[drawn]),
        take_rows(angles.drawn_columns, drawn),
        provenance=Provenance(steps, fingerprint_of(source.points)),
        made_from=source,
    )
