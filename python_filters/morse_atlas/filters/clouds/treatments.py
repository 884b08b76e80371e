"""Topological Denoise and Density Threshold.

Their outputs carry the whole study as an attachment, for Persistence Barcode to replay.
"""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from morse_atlas.core.clouds.settings import (
    AnimationSettings,
    DenoiseSettings,
    DensitySettings,
    PointSettings,
)
from morse_atlas.filters.base import Filter, Output, Ports
from morse_atlas.filters.clouds.ports import DRAWN, POINTS_IN, made_by

if TYPE_CHECKING:
    from morse_atlas.core.clouds.point_tables import PointTable
    from morse_atlas.core.clouds.studies import Study


class Treatment(Filter):
    inputs = (POINTS_IN,)
    outputs = (
        Output(
            "Table",
            "vtkTable",
            "The resulting points: SourceRow and that row's columns.",
            shown=False,
        ),
        Output("Points", "vtkPolyData", f"The same, as points. {DRAWN}"),
    )

    def study(self, source: "PointTable", points: PointSettings) -> "Study":
        raise NotImplementedError

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.clouds.studies import Study
        from morse_atlas.filters.convert import to_points, to_table
        from morse_atlas.filters.records import attached
        from morse_atlas.readers.points import vtk_point_table

        points, earlier = self.settings_of(PointSettings), attached(self.input(), Study)
        if earlier and not points.columns and made_by(earlier, self.input()):
            points = replace(points, columns=earlier.settings.columns)
        study = self.study(vtk_point_table(self.input(), points), points)
        study = replace(study, made_from=self.record.attachment)
        # A replay of only the last step would mistake an earlier de-noising's loops for data.
        self.record.attachment = None if self.record.provenance.of("topological_denoise") else study
        self.chosen |= study.chosen
        return [to_table(study.result.columns), to_points(study.positions, study.result.columns)]


class TopologicalDenoise(Treatment):
    """Moves a subset of noisy points onto the shape that they scatter around.

    This is Kloke and Carlsson's iteration, with every parameter chosen from the data unless it is
    given. It also draws loops where there are none: judge the result with Persistence Barcode.
    """

    label = "Topological Denoise"
    settings = PointSettings, DenoiseSettings, AnimationSettings
    extra_xml = (
        '<DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">'
        "<TimeStepsInformationHelper/></DoubleVectorProperty>"
    )

    _steps: tuple["Study", ...] = ()
    _steps_made_from: object = None
    _time = math.inf

    def announce(self, outputs: list[vtkInformation]) -> None:
        if self.settings_of(AnimationSettings).animate:
            last = self.settings_of(DenoiseSettings).max_iterations
            for output in outputs:
                output.Set(Pipeline.TIME_STEPS(), range(last + 1), last + 1)
                output.Set(Pipeline.TIME_RANGE(), (0, last), 2)

    def study(self, source: "PointTable", points: PointSettings) -> "Study":
        from morse_atlas.core.clouds.denoising import denoised
        from morse_atlas.core.clouds.studies import Study, studies_by_iteration

        settings = self.settings_of(DenoiseSettings)
        if not self.settings_of(AnimationSettings).animate:
            return Study.of(source, points, partial(denoised, settings=settings))
        if (made_from := (self.input().GetMTime(), points, settings)) != self._steps_made_from:
            self._steps, self._steps_made_from = (
                tuple(studies_by_iteration(source, points, settings)),
                made_from,
            )
        return self._steps[round(min(max(self._time, 0), len(self._steps) - 1))]

    def RequestData(self, request: vtkInformation, inputs: Ports, outputs: Any) -> int:
        asking = outputs.GetInformationObject(max(request.Get(Pipeline.FROM_OUTPUT_PORT()), 0))
        time = Pipeline.UPDATE_TIME_STEP()
        self._time = asking.Get(time) if asking.Has(time) else math.inf
        return super().RequestData(request, inputs, outputs)


class DensityThreshold(Treatment):
    """Keeps the points whose k-th nearest neighbour is closest: the baseline for de-noising."""

    label = "Density Threshold"
    settings = PointSettings, DensitySettings

    def study(self, source: "PointTable", points: PointSettings) -> "Study":
        from morse_atlas.core.clouds.density import thresholded
        from morse_atlas.core.clouds.studies import Study

        return Study.of(
            source, points, partial(thresholded, settings=self.settings_of(DensitySettings))
        )
