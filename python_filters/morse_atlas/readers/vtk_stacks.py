"""The members of any VTK data as stacks, kept in memory only while there is room."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.collection import Stack, StandIn, opened
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import muted, progress
from morse_atlas.readers.vtk_data import (
    Marks,
    block_columns,
    columns_of,
    is_grid,
    stored_time,
    units_of,
)
from morse_atlas.readers.vtk_grids import grid_array
from morse_atlas.readers.vtk_meshes import Mesh
from morse_atlas.readers.vtk_pieces import members_of

KEPT_KIB = 256 * 1024

# The readers whose blocks are the regions or partitions of one domain.
_OF_ONE_DOMAIN = re.compile("Xdmf|Exodus|IOSS|CGNS|EnSight|OpenFOAM|PVD")
# The active scalars, and then the arrays that only describe the mesh.
_KINDS = Marks.SCALARS, Marks.NORMALS, Marks.TANGENTS, Marks.TCOORDS, Marks.GLOBALIDS
_TENSOR = ["xx", "yy", "zz", "xy", "yz", "zx"]  # A symmetric one, as Exodus orders it.
_COMPONENT = re.compile(f"(?i)(.+?)_?({'|'.join(_TENSOR)}|[xyz])")

Fetch = Callable[[float | None], vtkDataObject]


class Steps:
    """Data objects that can be fetched again: the steps of files, or those of a pipeline.

    use_active: among several arrays, take a Calculator's result or the active scalars.
    """

    def __init__(self, use_active: bool) -> None:
        self._use_active = use_active
        self._room = KEPT_KIB
        self._recent: tuple[Any, list[Stack]] = None, []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recent": (None, [])}

    def stacks(
        self, fetch: Fetch, times: Sequence[float | None], reader: str, settings: FieldSettings
    ) -> list[Stack]:
        """Return the stacks of all steps. `reader` names the class that the data come from."""
        stacks: list[Stack] = []
        for done, time in enumerate(times):
            if len(times) > 1:
                progress("Reading time steps", done, len(times))
            stacks += opened(partial(self._step, fetch, time, reader), settings)
        return stacks

    def _step(
        self, fetch: Fetch, time: float | None, reader: str, settings: FieldSettings
    ) -> list[Stack]:
        data, step = fetch(time), (partial(fetch, time), reader, settings)
        self._room -= data.GetActualMemorySize()
        if not (found := list(self._stacks_in(data, reader, settings))):
            raise AtlasError("It holds no grid or mesh. Check its reader or file.")
        self._recent = step, found
        for stack in found:
            if time is not None:  # A filter may have shifted the time that the file stores.
                stack.set_time(time)
        return [_Step(self, step, k, stack, self._room > 0) for k, stack in enumerate(found)]

    def again(self, step: tuple[Callable[[], vtkDataObject], str, FieldSettings]) -> list[Stack]:
        if self._recent[0] is not step:
            with muted():
                self._recent = step, list(self._stacks_in(step[0](), *step[1:]))
        return self._recent[1]

    def _stacks_in(self, data: Any, reader: str, settings: FieldSettings) -> Iterator[Stack]:
        blocks = members_of(data, bool(_OF_ONE_DOMAIN.search(reader)), settings.array)
        described = [
            stored_time(data) | block_columns(name, number, pieces[0], alone=len(blocks) == 1)
            for number, (name, pieces) in enumerate(blocks)
        ]
        are_steps = len({columns.get("Time") for columns in described}) == len(blocks) > 1
        for (_, pieces), columns in zip(blocks, described, strict=True):
            is_mesh = not is_grid(pieces[0])
            array = Mesh(pieces[0], settings).array if is_mesh else partial(grid_array, pieces)
            # OpenFOAM's reader makes up point data from the cells' values.
            candidates, on_cells = self._candidates(pieces[0], cells_first="OpenFOAM" in reader)
            names = chosen(candidates | _components(candidates, settings), settings)
            arrays = [_array(array, pieces[0], on_cells, name) for name in names]
            stack = LabelledStack(arrays, settings)
            stack.describe(columns)
            stack.clock = stack.clock or (("", "") if "Time" in columns else None)
            stack.roles |= {"Block": "identity"} if are_steps else {}
            yield stack

    def _candidates(self, block: Any, cells_first: bool) -> tuple[dict[str, Candidate], Any]:
        """Return a block's arrays, and whether each is cell data."""
        candidates, on_cells = {}, {}
        for rank, kind in (1, int(not cells_first)), (3, int(cells_first)):
            arrays, count = block.GetAttributes(kind), block.GetNumberOfElements(kind)
            active, *aside = (a and a.GetName() for a in map(arrays.GetAbstractAttribute, _KINDS))
            for name, values in columns_of(arrays).items():
                if values.dtype.kind != "U" and len(values) == count:
                    more = self._use_active * (4 if name == "Result" else name == active)
                    own = 0 if name in aside else rank + more
                    candidates[name] = Candidate(own, values.ndim > 1)
                    on_cells[name] = bool(kind)
        return candidates, on_cells


def _components(arrays: dict[str, Candidate], settings: FieldSettings) -> dict[str, Candidate]:
    """Readers join arrays such as vel_x and vel_y into a vector, whose parts may be asked for."""
    named = map(_COMPONENT.fullmatch, (settings.array, settings.array_y, settings.array_z))
    return {m[0]: Candidate() for m in named if m and arrays.get(m[1], Candidate()).is_vector}


def _array(read: Any, block: Any, on_cells: dict[str, bool], name: str) -> Any:
    part = None if name in on_cells else _COMPONENT.fullmatch(name)
    whole = part[1] if part else name
    (array := read(whole, on_cells[whole])).attrs["units"] = units_of(block, whole, on_cells[whole])
    if part:
        k = (["x", "y", "z"] if len(part[2]) == 1 else _TENSOR).index(part[2].lower())
        array = array.isel({array.dims[-1]: slice(k, k + 1)}).rename(name)
    return array


class _Step(StandIn):
    threadsafe = False

    def __init__(self, steps: Steps, step: Any, block: int, first: Stack, keep: bool) -> None:
        super().__init__(first)
        self._steps, self._step, self._block = steps, step, block
        self._kept = first if keep else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None}

    def read(self, indices: np.ndarray) -> np.ndarray:
        if self._kept:
            return self._kept.read(indices)
        stacks = self._steps.again(self._step)
        if self._block >= len(stacks) or stacks[self._block].shape != self.shape:
            raise AtlasError("An input changed its size after it was opened. Open it again.")
        return stacks[self._block].read(indices)
