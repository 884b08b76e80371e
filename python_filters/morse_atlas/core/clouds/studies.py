"""The treatment and the barcode of each group of rows in a table."""

import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from morse_atlas.core.clouds.angles import LOOP, Angles
from morse_atlas.core.clouds.barcode import Barcodes
from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.denoising import denoising_steps
from morse_atlas.core.clouds.point_tables import PointTable
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.core.clouds.verdict import barcode_of
from morse_atlas.core.reporting import filtered_by
from morse_atlas.core.tables import Columns, beside

Part = TypeVar("Part")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Study:
    """A table, and each of its groups after a treatment.

    clouds: by the value of the grouping column, or under None.
    made_from: the result that the source table shows, such as a collection's latents.
    """

    source: PointTable
    settings: PointSettings
    clouds: Mapping[Any, Cloud]
    made_from: object = None

    @classmethod
    def of(
        cls, source: PointTable, settings: PointSettings, treat: Callable[[Data], Cloud]
    ) -> "Study":
        return cls(source, settings, _for_each(source.groups(settings), settings, treat))

    @cached_property
    def result(self) -> PointTable:
        return self.source.after(list(self.clouds.values()))

    @property
    def positions(self) -> np.ndarray:
        """The result's points, to be drawn over the source's."""
        return self.source.in_space(self.result.points)

    @property
    def chosen(self) -> dict[str, Any]:
        if not self.settings.group_by:
            return self.clouds[None].chosen
        return {"groups": {str(value): cloud.chosen for value, cloud in self.clouds.items()}}

    def barcodes(self, settings: BarcodeSettings) -> Barcodes:
        found = _for_each(
            self.clouds.items(), self.settings, partial(barcode_of, settings=settings)
        )
        return Barcodes(self.settings.group_by, found)

    def angles(self, barcodes: Barcodes) -> Angles:
        """The angles of every row of the source, around the loops of its own group."""
        groups = [
            (self.clouds[value].data, found.loops) for value, found in barcodes.groups.items()
        ]
        return Angles.of(len(self.source.points), groups)

    def line_columns(self, barcodes: Barcodes) -> Columns:
        """The points of each significant loop's closed line, under its group and number."""
        found = [
            (value, number, loop.line)
            for value, barcode in barcodes.groups.items()
            for number, loop in enumerate(barcode.loops, 1)
        ]
        lengths = [len(line) for *_, line in found]
        labels = {LOOP: np.repeat(np.array([number for _, number, _ in found], int), lengths)}
        if barcodes.group_by:
            groups = np.repeat([value for value, *_ in found], lengths)
            labels = beside(labels, {barcodes.group_by: groups})
        points = np.vstack([self.source.points[:0], *(line for *_, line in found)])
        return beside(labels, self.source.columns_of(points))

    def drawn_lines(self, barcodes: Barcodes) -> list[np.ndarray]:
        """The same lines, to be drawn over the source's points."""
        loops = (loop for barcode in barcodes.groups.values() for loop in barcode.loops)
        return [self.source.in_space(loop.line) for loop in loops]


def studies_by_iteration(
    source: PointTable, points: PointSettings, settings: DenoiseSettings
) -> list[Study]:
    """The study after each iteration. A group that stops early keeps its last points."""
    steps = _for_each(source.groups(points), points, partial(denoising_steps, settings=settings))
    return [
        Study(source, points, {v: own[min(step, len(own) - 1)] for v, own in steps.items()})
        for step in range(max(map(len, steps.values())))
    ]


def _for_each(
    groups: Iterable[tuple[Any, Part]], settings: PointSettings, work: Callable[[Part], Result]
) -> dict[Any, Result]:
    """Work on each group. Every message about it starts with its name."""
    results = {}
    for value, part in groups:
        with _prefixed(f"{settings.group_by} {value}: " if settings.group_by else ""):
            results[value] = work(part)
    return results


def _prefixed(prefix: str) -> AbstractContextManager[None]:
    def rename(record: logging.LogRecord) -> bool:
        record.msg, record.args = prefix + record.getMessage(), ()
        return True

    return filtered_by(rename)
