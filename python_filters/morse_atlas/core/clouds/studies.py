"""A table's groups, taken together through a treatment and into barcodes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from morse_atlas.core.clouds.barcode import Barcode, Barcodes
from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.denoising import denoising_film
from morse_atlas.core.clouds.point_tables import PointTable
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.core.clouds.verdict import barcode_of
from morse_atlas.core.reporting import log

Part = TypeVar("Part")


@dataclass(frozen=True)
class Study:
    """clouds: by the value of the grouping column, or under None."""

    source: PointTable
    settings: PointSettings
    clouds: Mapping[Any, Cloud]

    @classmethod
    def of(
        cls, source: PointTable, settings: PointSettings, treat: Callable[[Data], Cloud]
    ) -> "Study":
        groups = _announced(source.groups(settings), settings)
        return cls(source, settings, {value: treat(data) for value, data in groups})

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
        groups = _announced(self.clouds.items(), self.settings)
        found: dict[Any, Barcode] = {value: barcode_of(cloud, settings) for value, cloud in groups}
        return Barcodes(self.settings.group_by, found)


def film_of(source: PointTable, points: PointSettings, settings: DenoiseSettings) -> list[Study]:
    """The study after each iteration. Groups that stop early stand still."""
    groups = _announced(source.groups(points), points)
    films = {value: denoising_film(data, settings) for value, data in groups}
    return [
        Study(source, points, {v: film[min(frame, len(film) - 1)] for v, film in films.items()})
        for frame in range(max(map(len, films.values())))
    ]


def _announced(
    groups: Iterable[tuple[Any, Part]], settings: PointSettings
) -> Iterator[tuple[Any, Part]]:
    for value, part in groups:
        if settings.group_by:
            log.info(f"{settings.group_by} {value}:")
        yield value, part
