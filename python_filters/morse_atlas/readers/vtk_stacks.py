"""The members of a VTK data object as stacks, kept in memory only while there is room."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Stack, StandIn
from morse_atlas.core.fields.labelled import DEGREES_EAST, DEGREES_NORTH, Key, Variable, units_named
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.variable_stack import VariableStack
from morse_atlas.core.reporting import log, muted
from morse_atlas.readers.vtk_data import block_columns, is_grid, is_upside_down, stored_time
from morse_atlas.readers.vtk_grids import grid_variables
from morse_atlas.readers.vtk_meshes import Mesh
from morse_atlas.readers.vtk_pieces import members_of

KEPT_KIB = 256 * 1024

_CALCULATED = "Result"
_LEAST_FILL = 1e19
_FILLS_KEPT = (
    f"Values beyond {_LEAST_FILL:g} are taken for holes. Other fill values need the NetCDF"
    " reader's Replace Fill Value With Nan."
)


class Steps:
    """Data objects that can be fetched again: the files of a series, or a pipeline's time steps.

    use_active: among several arrays, take a Calculator's result or the active scalars.
    reader: the reader at the head of the pipeline, for whose habits allowance is made.
    """

    def __init__(self, settings: FieldSettings, use_active: bool, reader: Any = None) -> None:
        self._settings, self._use_active = settings, use_active
        self._upside_down, self._from_netcdf, self._from_pvd = (
            reader is not None and bool(reader.IsA(f"vtk{kind}Reader"))
            for kind in ("TIFF", "NetCDF", "PVD")
        )
        if self._from_netcdf:
            log.info(_FILLS_KEPT)
        self._in_degrees = self._from_netcdf and _reads_degrees(reader)
        self._room = KEPT_KIB
        self._recent: tuple[Any, list[Stack]] = None, []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recent": (None, [])}

    def stacks(self, fetch: Callable[[], vtkDataObject]) -> list[Stack]:
        data = fetch()
        self._room -= data.GetActualMemorySize()
        if not (found := list(self._stacks_in(data))):
            raise AtlasError("It holds no grid or mesh. Check its reader or file.")
        self._recent = fetch, found
        return [_Step(self, fetch, k, stack, self._room > 0) for k, stack in enumerate(found)]

    def again(self, fetch: Callable[[], vtkDataObject]) -> list[Stack]:
        if self._recent[0] is not fetch:
            with muted():
                self._recent = fetch, list(self._stacks_in(fetch()))
        return self._recent[1]

    def _stacks_in(self, data: vtkDataObject) -> Iterator[Stack]:
        blocks = members_of(data, self._from_pvd)
        described = [
            stored_time(data) | block_columns(name, number, block, alone=len(blocks) == 1)
            for number, (name, block) in enumerate(blocks)
        ]
        are_steps = len({columns.get("Time") for columns in described}) == len(blocks) > 1
        for (_, block), columns in zip(blocks, described, strict=True):
            stack = self._stack(block)
            stack.describe(columns)
            stack.clock = stack.clock or (("", "") if "Time" in columns else None)
            stack.roles |= {"Block": "identity"} if are_steps else {}
            yield stack

    def _stack(self, block: vtkDataObject) -> Stack:
        if not block.IsA("vtkDataSet"):
            raise AtlasError(f"A {block.GetClassName()} is no grid or mesh, so it holds no field.")
        if not block.GetNumberOfPoints():
            raise AtlasError("The grid is empty. Check its reader or file.")
        if is_grid(block):
            upside_down = self._upside_down or is_upside_down(block)
            find: Any = partial(grid_variables, block, upside_down=upside_down)
        else:
            find = Mesh(block).variables
        variables, cells = find(on_cells=False), block.GetCellData()
        wanted = self._settings.array or (_CALCULATED if self._use_active else "")
        is_elsewhere = wanted not in variables and (self._settings.array or cells.HasArray(wanted))
        if is_elsewhere or all(name.startswith("vtk") for name in variables):
            variables = find(on_cells=True) | variables
        if self._from_netcdf:
            variables = {n: _as_in_netcdf(v, self._in_degrees) for n, v in variables.items()}
        active = [a.GetName() for a in (block.GetPointData().GetScalars(), cells.GetScalars()) if a]
        preferred = [
            name for name in (_CALCULATED, *active) if name in variables and self._use_active
        ]
        return VariableStack(variables, self._settings, *preferred[:1])


def _reads_degrees(reader: Any) -> bool:
    """Whether ParaView's NetCDF reader lays longitude along x and latitude along y."""
    names = map(reader.GetVariableArrayName, range(reader.GetNumberOfVariableArrays()))
    loaded = [k for k, name in enumerate(names) if reader.GetVariableArrayStatus(name)]
    if not loaded or reader.GetOutputDataObject(0).IsA("vtkPointSet"):
        return False
    dimensions = reader.GetVariableDimensions().GetValue(loaded[0]).strip("()").split(", ")
    return [*map(units_named, dimensions[-2:])] == [DEGREES_NORTH, DEGREES_EAST]


def _as_in_netcdf(variable: Variable, in_degrees: bool) -> Variable:
    """With what ParaView's reader drops: the holes, and that x and y are angles."""

    def read(keys: Sequence[Key]) -> list[np.ndarray]:
        return [np.ma.masked_outside(b, -_LEAST_FILL, _LEAST_FILL) for b in variable.read(keys)]

    grid = variable.geometries[0]
    if not in_degrees or grid.nodes is not None or grid.basis[:, 2].any():
        return replace(variable, read=read)
    layers = [replace(layer, is_spherical=True) for layer in variable.geometries]
    return replace(variable, read=read, geometries=layers)


class _Step(StandIn):
    threadsafe = False

    def __init__(
        self, steps: Steps, fetch: Callable[[], vtkDataObject], block: int, first: Stack, keep: bool
    ) -> None:
        super().__init__(first)
        self._steps, self._fetch, self._block = steps, fetch, block
        self._kept = first if keep else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None}

    def read(self, indices: np.ndarray) -> np.ndarray:
        if self._kept:
            return self._kept.read(indices)
        stacks = self._steps.again(self._fetch)
        if self._block >= len(stacks) or stacks[self._block].shape != self.shape:
            raise AtlasError("An input changed its size after it was opened. Open it again.")
        return stacks[self._block].read(indices)
