"""Which axes of a DataArray make its plane, and which run across its fields."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.cf import meaning_of
from morse_atlas.core.fields.decoding import attribute, with_holes
from morse_atlas.core.fields.names import (
    Kind,
    components_name,
    ends_in_components,
    kind_named,
    metres_in,
)

_LETTERS = dict(t="Time", z="Slice", r="Run", c="Channel", y="y", x="x", v="component")  # noqa: C408
_WITHIN_A_FIELD = {"y": 2, "x": 3, "component": 4, "colour": 4}  # Their order. A volume's z is 1.


class Axis(NamedTuple):
    """A dimension. column: what the member table calls it; empty if the file does not name it."""

    dim: Any
    size: int
    kind: Kind
    column: str
    coordinate: Any = None
    in_degrees: bool = False
    is_down: bool = False

    @property
    def places(self) -> np.ndarray | None:
        """Return its coordinate's values, if they are numbers."""
        is_numeric = self.coordinate is not None and self.coordinate.dtype.kind in "iuf"
        return self.coordinate.values.astype(float) if is_numeric else None

    @property
    def is_measured(self) -> bool:
        """Tell whether its coordinate says where the samples are, and not only how many."""
        if self.places is None:
            return False
        has_units = self.in_degrees or attribute(self.coordinate, "units") not in ("", "1")
        return has_units or bool(np.any(np.diff(self.places) != 1))


class Layout:
    """A DataArray as fields. `leading` are the axes across them, the last of them fastest.

    letters: the user's word on what the axes are.
    is_flow: a vector is wanted, so an unnamed axis of 2 or 3 just before y and x is taken for it.
    volumes: `z` is then the axis that stacks the planes, if there is one. It is no leading axis.
    `positions` are the x and y of each sample of a curved grid, and may be `in_degrees`.
    """

    def __init__(
        self, array: xr.DataArray, letters: str = "", is_flow: bool = False, volumes: bool = False
    ) -> None:
        self.array, self.coordinates = array, dict(array.coords.variables)
        self.meanings = {name: meaning_of(name, v) for name, v in self.coordinates.items()}
        axes = [self._axis(dim, size) for dim, size in zip(array.dims, array.shape, strict=True)]
        if array.dims[-1] == f"dim_{array.ndim - 1}" and ends_in_components(array.shape):
            axes[-1] = axes[-1]._replace(kind=kind_named(components_name(array)))
        positions, self.in_degrees = next(self._positions(), ([], False))
        curved = [dim for v in positions[:1] for dim in v.dims if array.sizes[dim] > 1][-2:]
        vertices, self.surface = array.attrs.get("surface", (None, None))
        if self.surface:  # Its vertices are one row, which is no axis of the array.
            kinds: dict[Any, Kind] = {a.dim: "level" for a in axes if a.kind in ("x", "y")}
            kinds[vertices] = "x"
            axes = [a._replace(kind=kinds.get(a.dim, a.kind)) for a in axes]
            axes.append(Axis(None, 1, "y", ""))
        elif letters:
            axes = _axes_from_letters(axes, letters.lower())
        else:
            axes = _with_plane(axes, curved, is_flow, volumes)
        z = _vertical(axes) if volumes else None
        x = next(axis for axis in axes if axis.kind == "x")
        axes = [_in_units_of(x, axis) if axis is z or axis.kind == "y" else axis for axis in axes]
        self.z = next((axis for axis in axes if z and axis.dim == z.dim), None)
        ranks = [1 if axis is self.z else _WITHIN_A_FIELD.get(axis.kind, 0) for axis in axes]
        self._order = sorted(range(len(axes)), key=ranks.__getitem__)
        self.leading = [axis for axis, rank in zip(axes, ranks, strict=True) if not rank]
        self.y, self.x, *self.within = (axes[k] for k in self._order if ranks[k] > 1)
        self.components = math.prod(axis.size for axis in self.within)
        space = (axis.size for axis in (self.z, self.y, self.x) if axis)
        self.shape = math.prod(axis.size for axis in self.leading), *space
        self.positions = positions if {*curved} == {self.y.dim, self.x.dim} else []

    def _axis(self, dim: Any, size: int) -> Axis:
        """A dimension is known by its own coordinate, by another along it, or by its name."""
        along = {n: self.meanings[n] for n, v in self.coordinates.items() if v.dims == (dim,)}
        column = "" if str(dim).removeprefix("dim_").isdigit() else str(dim)
        own, *more = along.get(dim, [kind_named(column)])
        kind: Kind = "z" if own == "level" and dim in along else own
        axis = Axis(dim, size, kind, column, self.coordinates.get(dim), *more)
        places = {m.kind or str(name)[:3].lower() for name, m in along.items()}
        if kind in ("", "z", "level") and (places >= {"x", "y"} or places >= {"lon", "lat"}):
            return axis._replace(kind="list")
        for name, (other, *more) in along.items():
            is_time = attribute(self.coordinates[name], "standard_name") == "time" and size > 1
            fits = axis.kind in ("", other) or (axis.kind, other) == ("level", "z")
            if (other and fits and axis.coordinate is None) or (is_time and not axis.kind):
                axis = Axis(dim, size, other, column, self.coordinates[name], *more)
        return axis

    def _positions(self) -> Iterator[tuple[list[xr.Variable], bool]]:
        """Yield the 2D x and y that there are, longitudes and latitudes first."""
        planes = [n for n, v in self.coordinates.items() if sum(size > 1 for size in v.shape) > 1]
        found = {self.meanings[name][:2]: self.coordinates[name] for name in reversed(planes)}
        for in_degrees in True, False:
            x, y = found.get(("x", in_degrees)), found.get(("y", in_degrees))
            if x is not None and y is not None and x.dims == y.dims:
                yield [x, y], in_degrees

    def fields(self, indices: np.ndarray) -> np.ndarray:
        """Return the fields at ascending indices, as (field, *space, component)."""
        whole, shape = self.array.variable, (-1, *self.shape[1:], self.components)
        parts = map(whole.isel, self._keys(indices)) if len(indices) < self.shape[0] else [whole]
        order = [k for k in self._order if k < whole.ndim]
        blocks = [part.values.transpose(order).reshape(shape) for part in parts]
        return with_holes(blocks[0] if len(blocks) == 1 else np.concatenate(blocks), whole.attrs)

    def _keys(self, indices: np.ndarray) -> list[dict[Any, slice]]:
        """Fields that follow one another along an axis are read at once."""
        dims, shape = zip(*(axis[:2] for axis in self.leading if axis.size > 1), strict=True)
        breaks = np.flatnonzero((np.diff(indices) != 1) | (indices[1:] % shape[-1] == 0)) + 1
        ends = (np.unravel_index(run[[0, -1]], shape) for run in np.split(indices, breaks))
        return [{d: slice(a, b + 1) for d, (a, b) in zip(dims, e, strict=True)} for e in ends]


def _with_plane(
    axes: list[Axis], curved: Sequence[Any], is_flow: bool, volumes: bool
) -> list[Axis]:
    """Return the axes with one y and one x. curved: the dimensions of any 2D positions."""
    found = {axis.kind: axis.dim for axis in axes if axis.size > 1}
    plane = [found[kind] for kind in ("y", "x") if kind in found]
    spare = [a for a in axes if a.kind in ("", "z", "level", "list") and a.size > 1]
    if curved and {*curved} != {*plane}:
        plane = [*curved]
    elif len(plane) < 2:
        dims = plane + [axis.dim for axis in spare[len(plane) - 2 :]]
        plane = _as_plane([axis for axis in axes if axis.dim in dims])
    if len(plane) < 2:
        raise AtlasError(
            f"Which of its axes {_listed(axes)} are y and x? Set axes to a letter for each, such as"
            " tyx."
        )
    kinds: dict[Any, Kind] = {axis.dim: "level" for axis in axes if axis.kind in ("x", "y")}
    kinds |= {plane[0]: "y", plane[1]: "x"}
    is_wanted = is_flow and not {"component", "colour"} & found.keys()
    for before in [axis for axis in spare if axis.dim not in kinds][::-1][volumes : volumes + 1]:
        if is_wanted and before.size < 4 and not before.column:
            kinds[before.dim] = "component"
    return [axis._replace(kind=kinds.get(axis.dim, axis.kind)) for axis in axes]


def _in_units_of(x: Axis, axis: Axis) -> Axis:
    """Return an axis with its lengths converted, so that a domain has one unit of length."""
    ours, theirs = (metres_in(attribute(a.coordinate, "units")) for a in (x, axis))
    if not (ours and theirs) or ours == theirs:
        return axis
    stated = axis.coordinate.attrs | {"units": x.coordinate.attrs["units"]}
    values = axis.coordinate.values.astype(float) * (theirs / ours)
    return axis._replace(coordinate=xr.Variable(axis.dim, values, stated))


def _vertical(axes: list[Axis]) -> Axis | None:
    """Return the one axis that is z, or else a level, or else the last that is undescribed."""
    for kind in "z", "level", "":
        found = [axis for axis in axes if axis.kind == kind and axis.size > 1]
        if kind and found[1:]:
            raise AtlasError(f"Which of its axes {_listed(found)} is z? Set axes, such as czyx.")
        if found:
            return found[-1]
    return None


def _as_plane(pair: list[Axis]) -> list[Any]:
    """Return the dimensions of y and x, if both axes are space or nothing describes them."""
    if len(pair) == 2 and (lists := [axis.column for axis in pair if axis.kind == "list"]):
        raise AtlasError(
            f"Its axis {lists[0]!r} lists scattered points, not a grid. Add their longitudes and"
            " latitudes to the file, or save the mesh as .vtu."
        )
    across = [axis for axis in pair if axis.kind != "z"]
    # Levels by something that is only counted are a table of profiles, and no section.
    is_table = len(across) < 2 and not any(a.kind in ("x", "y") or a.is_measured for a in across)
    if is_table or any(axis.kind == "level" for axis in pair):
        return []
    return [a.dim for a in sorted(pair, key=lambda a: ("z", "y", "", "x").index(a.kind))]


def _axes_from_letters(axes: list[Axis], letters: str) -> list[Axis]:
    long = [axis.dim for axis in axes if axis.size > 1]
    dims = long if len(letters) == len(long) else [axis.dim for axis in axes]
    is_valid = {"x", "y"} <= set(letters) <= _LETTERS.keys() and len(set(letters)) == len(letters)
    if not is_valid or len(letters) != len(dims):
        raise AtlasError(
            f"axes needs a letter for each of {_listed(axes)}: y, x, and any of t (time), z"
            f" (slice), r (run), c (channel) and v (vector component); got {letters!r}."
        )
    names = {axis.dim: "Time" for axis in axes if axis.kind == "time" and axis.size == 1}
    names |= {dim: _LETTERS[letter] for dim, letter in zip(dims, letters, strict=True)}
    return [a._replace(column=(n := names.get(a.dim, "")), kind=kind_named(n)) for a in axes]


def _listed(axes: Sequence[Axis]) -> str:
    return f"({', '.join(f'{axis.column} {axis.size}'.strip() for axis in axes)})"
