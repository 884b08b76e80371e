"""What Track Statistics and Feature Matcher share: a figure that fills its view."""

from collections.abc import Callable
from typing import Any

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.figures.settings import SheetSettings
from morse_atlas.filters.analysis.base import AnalysisFilter
from morse_atlas.filters.base import set_extent

_SHEET_SIDE = 10  # In inches. However small the view is, the many panels get this room.


class _Sheet(SheetSettings):
    @property
    def dpi(self) -> float:
        return float((self.sheet_size[0] * self.sheet_size[1]) ** 0.5 / _SHEET_SIDE)


class FindingsFilter(AnalysisFilter):
    """Its settings end with SheetSettings, and its outputs with the picture."""

    _made_from: tuple[object, ...] = ()

    def announce(self, outputs: list[vtkInformation]) -> None:
        set_extent(outputs[-1], (*self.values["sheet_size"], 1))

    def result(self) -> Any:
        """Compute it, unless only the view's size has changed."""
        if (key := (self.source(), self.values | {"sheet_size": ()})) != self._made_from:
            self._found, self._made_from = super().result(), key
        return self._found

    def picture(
        self, draw: Callable[..., Any], result: Any, sheet: SheetSettings | None = None
    ) -> vtkDataObject:
        return super().picture(draw, result, self.settings_of(_Sheet))
