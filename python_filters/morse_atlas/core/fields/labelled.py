"""The labelled form that every reader gives: an array with named axes, not yet read.

It follows xarray's data model without importing it, which takes longer than opening most files.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import holes_as_nan
from morse_atlas.core.fields.geometry import Geometry

# A scattered axis lists stations or the nodes of a mesh, each with its own x and y.
Kind = Literal["x", "y", "z", "time", "component", "colour", "scattered", ""]
Key = tuple[slice, ...]
Read = Callable[[Sequence[Key]], Iterable[np.ndarray]]

DEGREES_EAST, DEGREES_NORTH = "degrees_east", "degrees_north"
MOST_COMPONENTS = 4
# Axes of these names stand in for time if there is no other, and keep their own column.
COUNTERS = ("year", "month", "day", "hour", "step", "timestep", "frame")

_NAMES: dict[Kind, str] = {
    "time": f"t time times tdim nt time_counter valid_time ocean_time date {' '.join(COUNTERS)}",
    "x": "x xdim nx lon lons nav_lon xlong long longitude nlon rlon west_east easting",
    "y": "y ydim ny lat lats nav_lat xlat latitude nlat rlat south_north northing",
    "z": "z zdim nz lev level plev depth height altitude bottom_top",
    "component": "component components comp",
    "colour": "rgb rgba",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_LETTERS: dict[str, tuple[str, Kind]] = {
    "t": ("Time", "time"),
    "z": ("Slice", "z"),
    "r": ("Run", ""),
    "c": ("Channel", ""),
    "y": ("y", "y"),
    "x": ("x", "x"),
    "v": ("component", "component"),
}
_WITHIN_A_FIELD = ("y", "x", "component", "colour")


@dataclass(frozen=True, eq=False)
class Axis:
    """One dimension of an array. Whatever the file does not state is left empty.

    values: its coordinates. units, calendar: as the CF conventions write them.
    """

    size: int
    name: str = ""
    kind: Kind = ""
    values: np.ndarray | None = None
    units: str = ""
    calendar: str = ""

    @property
    def coordinates(self) -> np.ndarray:
        return np.arange(self.size) if self.values is None else self.values


@dataclass(frozen=True, eq=False)
class Variable:
    """One array of a file or data set.

    axes: in the order stored. read: a block of it for each key, with holes masked or NaN.
    constants: coordinates that hold for all of it, as axes of size 1.
    geometries: one for all its fields or one each, where the axes' coordinates do not tell.
    is_upside_down: its fields are to be turned over, yet stay where they lie.
    is_usual: files of this layout are known to hold their field here.
    remark: how it was converted, told to the user if it is chosen.
    linked: another file that its values are in.
    """

    axes: tuple[Axis, ...]
    read: Read
    constants: tuple[Axis, ...] = ()
    geometries: Sequence[Geometry] = ()
    is_upside_down: bool = False
    is_usual: bool = False
    threadsafe: bool = True
    remark: str = ""
    linked: Path | None = None

    @classmethod
    def of(cls, array: np.ndarray, letters: str = "") -> "Variable":
        """An array in memory, with the axes that letters name, or else that its shape suggests."""
        plain = cls(plain_axes(array.shape, array.dtype), partial(blocks_of, array))
        return _relabelled(plain, letters) if letters else plain

    def axis(self, *kinds: Kind) -> Axis | None:
        return next((axis for axis in self.axes if axis.kind in kinds), None)

    @property
    def components(self) -> int:
        return axis.size if (axis := self.axis("component", "colour")) else 1

    @cached_property
    def leading(self) -> list[Axis]:
        """The axes that run across fields, the last of them fastest."""
        return [axis for axis in self.axes if axis.kind not in _WITHIN_A_FIELD]

    @cached_property
    def _order(self) -> list[int]:
        rank = {kind: place for place, kind in enumerate(_WITHIN_A_FIELD)}
        return sorted(range(len(self.axes)), key=lambda k: rank.get(self.axes[k].kind, -1))

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        """(fields, rows, columns), once it is `laid_out`."""
        y, x = (self.axes[k].size for k in self._order[len(self.leading) :][:2])
        return math.prod(axis.size for axis in self.leading), y, x

    def fields(self, indices: np.ndarray) -> np.ndarray:
        """The fields at ascending indices, as (field, y, x, component)."""
        shape = -1, *self.shape[1:], self.components
        blocks = [
            holes_as_nan(block).transpose(self._order).reshape(shape)
            for block in self.read(self._keys(indices))
        ]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _keys(self, indices: np.ndarray) -> list[Key]:
        """Fields that follow one another along an axis are read at once."""
        whole = [slice(0, axis.size) for axis in self.axes]
        if len(indices) == self.shape[0]:
            return [tuple(whole)]
        varying = [k for k in self._order[: len(self.leading)] if self.axes[k].size > 1]
        sizes = [self.axes[k].size for k in varying]
        breaks = np.flatnonzero((np.diff(indices) != 1) | (indices[1:] % sizes[-1] == 0)) + 1
        keys = []
        for run in np.split(indices, breaks):
            first, last = np.transpose(np.unravel_index(run[[0, -1]], sizes)).tolist()
            for k, start, end in zip(varying, first, last, strict=True):
                whole[k] = slice(start, end + 1)
            keys.append(tuple(whole))
        return keys


Variables = dict[str, Variable]


def blocks_of(array: Any, keys: Sequence[Key]) -> list[np.ndarray]:
    return [array[key] for key in keys]


def kind_named(name: str) -> Kind:
    return _KINDS.get(name.lower(), "")


def is_time_name(name: str) -> bool:
    """Whether a single number of this name is a time, and not a count of steps such as nt."""
    return name.rpartition("/")[2].lower() in ("time", "valid_time") or name == "t"


def units_named(name: str) -> str:
    """Those of a longitude or a latitude, for a coordinate that is called one."""
    kind = kind_named(name)
    is_east, is_north = kind == "x" and "lon" in name.lower(), kind == "y" and "lat" in name.lower()
    return DEGREES_EAST if is_east else DEGREES_NORTH if is_north else ""


def is_field(shape: Sequence[int] | None, dtype: Any) -> bool:
    is_real = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
    return is_real and sum(size > 1 for size in shape or ()) >= 2


def plain_axes(
    shape: Sequence[int], dtype: np.dtype, siblings: Iterable[Axis] = ()
) -> tuple[Axis, ...]:
    """The axes of an array without labels: (..., y, x), or with a short last axis, components.

    siblings: coordinates of x, y or time that are stored beside it. They go where they fit.
    """
    axes = [Axis(size) for size in shape]
    if len(shape) > 2 and shape[-1] <= MOST_COMPONENTS:
        is_picture = dtype.kind == "u" and dtype.itemsize <= 2
        if len(shape) > 3 or shape[-1] == 1 or min(shape[:2]) > MOST_COMPONENTS:
            axes[-1] = Axis(shape[-1], kind="colour" if is_picture else "component")
    ranked = sorted(siblings, key=lambda axis: axis.name.lower() not in COUNTERS)
    found: dict[str, Axis] = {axis.kind: axis for axis in ranked}
    for kind, end in ("x", -1), ("y", -1), ("time", 0):
        if kind in found and (kind != "time" or len(shape) > 2):
            size = found[kind].size
            if fits := [k for k, axis in enumerate(axes) if not axis.kind and axis.size == size]:
                axes[fits[end]] = found[kind]
    return tuple(axes)


def laid_out(variable: Variable, letters: str = "", is_flow: bool = False) -> Variable:
    """With one x axis and one y axis.

    letters: the user's word on what the axes are.
    is_flow: a vector is wanted, so an unnamed axis of 2 or 3 just before y and x is taken for it.
    """
    if letters:
        return _relabelled(variable, letters)
    axes = list(variable.axes)
    found = {axis.kind: k for k, axis in enumerate(axes) if axis.size > 1}
    plane = [found[kind] for kind in ("y", "x") if kind in found]
    spare = [k for k, axis in enumerate(axes) if axis.kind in ("", "z") and axis.size > 1]
    if "scattered" in found and len(plane) < 2:
        raise AtlasError(
            f"Its axis {axes[found['scattered']].name!r} lists scattered points, not a grid. Save"
            " the mesh as .vtu, or set axes to take the table for a field all the same."
        )
    if len(plane) == 1 and not spare and "time" in found:
        spare = [found["time"]]  # A Hovmoller diagram.
    if len(plane) + len(spare) < 2:
        if len(plane := [k for k, axis in enumerate(axes) if axis.kind in ("x", "y")]) != 2:
            raise AtlasError(
                f"Which of its axes {_listed(axes)} are y and x? Set axes to a letter for each,"
                " such as tyx."
            )
    elif len(plane) == 1:
        is_section = "x" in found or axes[spare[-1]].kind == "z" or spare[-1] < plane[0]
        plane = [spare.pop(), plane[0]] if is_section else [plane[0], spare.pop()]
    elif not plane:
        *spare, y, x = spare
        plane = [y, x]
    for k, axis in enumerate(axes):
        kind = {plane[0]: "y", plane[1]: "x"}.get(k, "" if axis.kind in ("x", "y") else axis.kind)
        if kind != axis.kind:
            axes[k] = replace(axis, kind=kind)  # type: ignore[arg-type]
    if is_flow and variable.components == 1 and spare:
        before = axes[spare[-1]]
        if not before.name and before.size in (2, 3) and not variable.axis("component", "colour"):
            axes[spare[-1]] = replace(before, kind="component")
    return replace(variable, axes=tuple(axes))


def _relabelled(variable: Variable, letters: str) -> Variable:
    letters, axes = letters.lower(), list(variable.axes)
    long = [k for k, axis in enumerate(axes) if axis.size > 1]
    places = long if len(letters) == len(long) else range(len(axes))
    is_valid = {"x", "y"} <= set(letters) <= _LETTERS.keys() and len(set(letters)) == len(letters)
    if not is_valid or len(letters) != len(places):
        raise AtlasError(
            f"axes needs a letter for each of {_listed(axes)}: y, x, and any of t (time), z"
            f" (slice), r (run), c (channel) and v (vector component); got {letters!r}."
        )
    axes = [Axis(1) if k not in places else axis for k, axis in enumerate(axes)]
    for k, letter in zip(places, letters, strict=True):
        name, kind = _LETTERS[letter]
        axes[k] = replace(axes[k], name=name, kind=kind)
    same_plane = all(variable.axes[places[letters.index(kind)]].kind == kind for kind in "xy")
    return replace(variable, axes=tuple(axes), geometries=variable.geometries if same_plane else ())


def _listed(axes: Sequence[Axis]) -> str:
    return f"({', '.join(f'{axis.name} {axis.size}'.strip() for axis in axes)})"
