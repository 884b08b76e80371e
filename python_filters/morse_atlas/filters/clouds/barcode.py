"""Persistence Barcode."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.clouds.settings import BarcodeSettings, PointSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import parameters_of
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Filter, Output
from morse_atlas.filters.clouds.ports import (
    DRAWN,
    LOOPS,
    PICTURE,
    POINTS_IN,
    made_by,
)

if TYPE_CHECKING:
    from morse_atlas.core.clouds.barcode import Barcodes
    from morse_atlas.core.clouds.studies import Study


class PersistenceBarcode(Filter):
    """Finds the components, loops and voids of points, and tests which are significant.

    After Topological Denoise or Density Threshold it takes over their columns and groups, and
    judges both their points and the raw ones. Each significant loop gets a line, and each point
    an angle around it.
    """

    label = "Persistence Barcode"
    inputs = (POINTS_IN,)
    outputs = (
        Output(
            "Bars", "vtkTable", "Dimension, Birth, Death, Significant, its PValue and the Finding."
        ),
        Output("Geometry", "vtkPolyData", "A line for each bar, with x as the scale.", shown=False),
        Output(
            "Betti",
            "vtkTable",
            "The numbers of significant bars: Betti0, Betti1, Betti2, and the Verdict in words.",
            shown=False,
        ),
        PICTURE,
        Output(
            "Angles",
            "vtkTable",
            "The raw rows, with the Loop that each lies on, or 0, and its Angle, Angle2... around"
            " each loop, in turns. Latent Projector colours a map by it.",
            shown=False,
        ),
        Output(
            "Points",
            "vtkPolyData",
            f"The same as points, with LoopAngle around a point's own loop. {DRAWN}",
            shown=False,
        ),
        LOOPS,
    )
    settings = PointSettings, BarcodeSettings
    explorer = "barcode"

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.clouds.cloud import Cloud
        from morse_atlas.core.clouds.point_tables import SOURCE_ROW
        from morse_atlas.core.clouds.studies import Study
        from morse_atlas.core.clouds.verdict import SEVERAL_SERIES
        from morse_atlas.core.tables import beside
        from morse_atlas.figures.barcode import barcode_figure, picture_of
        from morse_atlas.filters.convert import to_picture, to_points, to_polylines, to_table
        from morse_atlas.filters.records import attached
        from morse_atlas.readers.points import vtk_point_table

        points, settings = self.settings_of(PointSettings), self.settings_of(BarcodeSettings)
        study = attached(self.input(), Study)
        if study and made_by(study, self.input()):
            _check_agreement(points, study)
        else:
            table = vtk_point_table(self.input(), points)
            study = Study.of(table, points, Cloud.untreated)
            if settings.significance and SOURCE_ROW in table.columns:
                log.warning(
                    "The bars are not judged, since what made these points cannot be replayed."
                    " Connect one Topological Denoise or Density Threshold directly."
                )
                settings = replace(settings, significance=False)
        if settings.significance and any(c.data.has_several_series for c in study.clouds.values()):
            log.warning(f"The bars are not judged. {SEVERAL_SERIES}")
            settings = replace(settings, significance=False)
        barcodes = study.barcodes(settings)
        self.chosen |= barcodes.findings
        angles, source = study.angles(barcodes), study.source
        self.record.roles |= dict.fromkeys(angles.drawn_columns, "measure")
        self.record.figure = partial(barcode_figure, barcodes)
        return [
            to_table(barcodes.bar_columns()),
            _to_geometry(barcodes),
            to_table(barcodes.betti_columns()),
            to_picture(picture_of(barcodes)),
            to_table(beside(angles.columns, source.columns)),
            to_points(source.in_space(source.points), beside(angles.drawn_columns, source.columns)),
            to_polylines(study.drawn_lines(barcodes)),
        ]


def _check_agreement(points: PointSettings, study: "Study") -> None:
    upstream = replace(study.settings, columns=tuple(study.result.names))
    for declared in parameters_of(PointSettings):
        own = getattr(points, declared.name)
        if own not in (declared.default, getattr(upstream, declared.name)):
            raise AtlasError(f"{declared.camel_name} differs from the filter above. Set it there.")


def _to_geometry(barcodes: "Barcodes") -> vtkDataObject:
    """The bars in the order of their table, from the top down, in a square."""
    import numpy as np

    from morse_atlas.filters.convert import add_columns, to_polylines

    columns = barcodes.bar_columns()
    count, end = len(columns["Birth"]), max(barcode.end for barcode in barcodes.groups.values())
    scales = np.column_stack([columns["Birth"], np.minimum(columns["Death"], end)])
    heights = np.linspace((end, end), 0, count)
    lines = to_polylines(np.stack([scales, heights], axis=-1))
    add_columns(lines.GetCellData(), columns)
    return lines
