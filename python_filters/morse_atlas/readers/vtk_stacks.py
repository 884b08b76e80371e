"""The grids of a VTK data object as stacks, kept in memory only while there is room."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import muted
from morse_atlas.readers.vtk_data import block_columns, grid_stack, leaves

KEPT_KIB = 256 * 1024


class Steps:
    """Data objects that can be fetched again: the files of a series, or a pipeline's time steps."""

    def __init__(self, settings: FieldSettings, use_active: bool) -> None:
        self._settings, self._use_active = settings, use_active
        self._room = KEPT_KIB
        self._recent: tuple[Any, list[Stack]] = None, []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recent": (None, [])}

    def stacks(self, fetch: Callable[[], vtkDataObject], **columns: Any) -> list[Stack]:
        data = fetch()
        self._room -= data.GetActualMemorySize()
        found = list(self._grids(data))
        self._recent = fetch, found
        return [
            _Step(self, fetch, block, stack, columns, keep=self._room > 0)
            for block, stack in enumerate(found)
        ]

    def again(self, fetch: Callable[[], vtkDataObject]) -> list[Stack]:
        if self._recent[0] is not fetch:
            with muted():
                self._recent = fetch, list(self._grids(fetch()))
        return self._recent[1]

    def _grids(self, data: vtkDataObject) -> Iterator[Stack]:
        blocks = list(leaves(data))
        for number, (name, block) in enumerate(blocks):
            stack = grid_stack(block, self._settings, self._use_active)
            stack.describe(block_columns(name, number, block, alone=len(blocks) == 1))
            yield stack


class _Step(Stack):
    threadsafe = False

    def __init__(
        self,
        steps: Steps,
        fetch: Callable[[], vtkDataObject],
        block: int,
        first_read: Stack,
        columns: dict[str, Any],
        keep: bool,
    ) -> None:
        super().__init__(first_read.shape, columns | first_read.columns)
        self._steps, self._fetch, self._block = steps, fetch, block
        self._kept = first_read if keep else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None}

    def read(self, indices: np.ndarray) -> np.ndarray:
        if self._kept:
            return self._kept.read(indices)
        stacks = self._steps.again(self._fetch)
        if self._block >= len(stacks) or stacks[self._block].shape != self.shape:
            raise AtlasError("An input changed its size after it was opened. Open it again.")
        return stacks[self._block].read(indices)
