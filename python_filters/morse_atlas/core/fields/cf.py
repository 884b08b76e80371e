"""Arrays that follow the CF conventions, as labelled variables: netCDF, HDF5 and xarray's own.

cf-xarray says what a coordinate is, and xarray unpacks values. Both are asked about one array at a
time, and the answers are kept, since opening each file of a long series as a Dataset is slow.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from morse_atlas.core.fields.collection import check_member_count
from morse_atlas.core.fields.geometry import Geometry, curved_layers
from morse_atlas.core.fields.labelled import (
    DEGREES_EAST,
    DEGREES_NORTH,
    Axis,
    Key,
    Kind,
    Read,
    Variable,
    Variables,
    is_field,
    is_time_name,
    kind_named,
    plain_axes,
    units_named,
)
from morse_atlas.core.fields.packing import Packing
from morse_atlas.core.fields.times import DAYS, days_of

_TELLING = ("standard_name", "units", "axis", "positive", "_CoordinateAxisType", "cartesian_axis")
_BOUNDS = ("bounds", "climatology")
_AUXILIARY = ("coordinates", "cell_measures", "ancillary_variables")
_AXES: dict[str, Kind] = {"X": "x", "Y": "y", "Z": "z", "T": "time"}


@dataclass(frozen=True)
class Array:
    """An array as its file describes it. Names in groups are paths, those of dimensions too.

    dimensions: "" for one that has no name. load: all its raw values, while the file is open.
    read: blocks of its raw values, at any time.
    """

    dimensions: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: Any
    attributes: dict[str, Any]
    load: Callable[[], np.ndarray]
    read: Read

    def text(self, attribute: str) -> str:
        return _text(self.attributes.get(attribute, ""))


def _text(value: Any) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def cf_variables(arrays: Mapping[str, Array]) -> Variables:
    """The arrays that can be fields, with their coordinates."""
    return _Dataset(arrays).variables()


class _Dataset:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self._axes: dict[str, Axis] = {}
        self._grids: dict[tuple, Sequence[Geometry]] = {}

    def variables(self) -> Variables:
        fields = [name for name, array in self.arrays.items() if is_field(array.shape, array.dtype)]
        positions = [name for name in fields if self._degrees(name)]
        bounds, auxiliary = (
            {other for name in self.arrays for key in keys for other in self._named(name, key)}
            for keys in (_BOUNDS, _AUXILIARY)
        )
        found = {name: self._variable(name, positions) for name in fields if name not in bounds}
        # Unless it is named, the field is an array that has a plane and describes no other.
        planar = {
            name: replace(variable, is_usual=True)
            for name, variable in found.items()
            if name not in (*positions, *auxiliary)
            and sum(axis.size > 1 and axis.kind != "time" for axis in variable.axes) >= 2
        }
        return found | planar

    def _named(self, name: str, attribute: str) -> Iterator[str]:
        """The arrays that an attribute names, each in the nearest group that has it."""
        if attribute not in self.arrays[name].attributes:
            return
        for word in self.arrays[name].text(attribute).split():
            groups = name.split("/")[:-1]
            paths = (posixpath.join(*groups[:k], word) for k in range(len(groups), -1, -1))
            paths = (posixpath.normpath(path).lstrip("/") for path in paths)
            if path := next((path for path in paths if path in self.arrays), None):
                yield path

    def _meaning(self, name: str) -> tuple[Kind, str]:
        array = self.arrays[name]
        telling = {key: array.text(key) for key in _TELLING if key in array.attributes}
        if " since " in telling.get("units", ""):
            return "time", ""
        return _meaning(posixpath.basename(name), tuple(telling.items()))

    def _degrees(self, name: str) -> str:
        """Whether a 2D array holds longitudes or latitudes."""
        array = self.arrays[name]
        hints = f"{name} {array.text('units')} {array.text('standard_name')}".lower()
        may = sum(size > 1 for size in array.shape) == 2 and any(
            hint in hints for hint in ("lon", "lat", "degree")
        )
        return self._meaning(name)[1] if may else ""

    def _values(self, name: str) -> np.ndarray:
        array = self.arrays[name]
        values = np.asarray(array.load())
        if values.dtype.kind not in "iuf":
            return np.array([*map(_text, values.flat)])
        return Packing.of(values.dtype, array.attributes, is_coordinate=True).unpacked(values)

    def _coordinate(self, name: str) -> Axis:
        if name not in self._axes:
            array, (kind, degrees) = self.arrays[name], self._meaning(name)
            check_member_count(max(array.shape, default=1))
            values = self._values(name).ravel()
            units = array.text("units")
            if values.dtype.kind == "U" and kind == "time":
                try:
                    values, units = days_of(values), DAYS
                except ValueError:
                    kind = ""
            is_text = values.dtype.kind == "U"
            if is_text or (degrees == DEGREES_NORTH and np.any(np.abs(values) > 90.001)):
                degrees = ""
            units, calendar = degrees or units, array.text("calendar")
            own = posixpath.basename(name)
            self._axes[name] = Axis(len(values), own, kind, values, units, calendar)
        return self._axes[name]

    def _axis(self, dimension: str, size: int, listed: Sequence[str]) -> Axis:
        """A dimension, with the best of the coordinates along it."""
        own = posixpath.basename(dimension)
        names = [n for n in (dimension, *listed) if n in self.arrays]
        names = [n for n in names if self.arrays[n].dimensions == (dimension,)]
        names = [n for n in names if self.arrays[n].shape == (size,)]
        axis = Axis(size, own, kind_named(own))
        if dimension in names:
            axis = self._coordinate(dimension)
        if {self._meaning(name)[0] for name in names} >= {"x", "y"} and axis.kind in ("", "z"):
            return replace(axis, kind="scattered")
        for name in sorted(names, key=self._rank_as_time, reverse=True):
            kind = self._meaning(name)[0]
            # A member's start date does not make an ensemble's axis one of time.
            is_time = kind == "time" and (axis.kind == "time" or self._rank_as_time(name)[0])
            if is_time or (kind and axis.values is None and axis.kind in ("", kind)):
                return replace(self._coordinate(name), name=own)
        return axis

    def _rank_as_time(self, name: str) -> tuple[bool, ...]:
        array = self.arrays[name]
        is_dated, meaning = " since " in array.text("units"), array.text("standard_name")
        is_own = array.dimensions == (name,)
        return is_dated and meaning == "time", is_dated and not meaning, is_own, is_time_name(name)

    def _variable(self, name: str, positions: Sequence[str]) -> Variable:
        array, group = self.arrays[name], posixpath.dirname(name)
        listed = list(self._named(name, "coordinates"))
        beside = [
            other
            for other, its in self.arrays.items()
            if len(its.shape) <= 1
            and kind_named(posixpath.basename(other))
            and posixpath.dirname(other) in (group, "")
        ]
        if any(array.dimensions):
            sizes = zip(array.dimensions, array.shape, strict=True)
            axes = [self._axis(dimension, size, listed + beside) for dimension, size in sizes]
        else:
            known = [self._coordinate(n) for n in beside if self.arrays[n].shape > (1,)]
            axes = list(plain_axes(array.shape, array.dtype, known))
        constants = self._constants(array, listed, beside)
        geometries = self._curved(array, axes, [*(n for n in listed if n in positions), *positions])
        packing = Packing.of(array.dtype, array.attributes)
        read = partial(_unpacked, array.read, packing)
        return Variable(tuple(axes), read, constants, geometries)

    def _constants(self, array: Array, listed: list[str], beside: list[str]) -> tuple[Axis, ...]:
        """The one time of an array, and its level or its number in an ensemble."""
        names = [
            name
            for name in dict.fromkeys([*listed, *(n for n in beside if is_time_name(n))])
            if self.arrays[name].shape in ((), (1,))
            and not {*self.arrays[name].dimensions} & {*array.dimensions}
        ]
        found = [
            self._coordinate(name)
            for name in sorted(names, key=self._rank_as_time, reverse=True)
            if self._meaning(name)[0] in ("time", "z")
            or self.arrays[name].text("standard_name") == "realization"
        ]
        times = [axis for axis in found if axis.kind == "time"]
        for value in (np.ravel(array.attributes[k]) for k in array.attributes if is_time_name(k)):
            if len(value) == 1 and value.dtype.kind in "iuf":
                times.append(Axis(1, "Time", "time", value))
        return (*times[:1], *(axis for axis in found if axis.kind != "time"))

    def _curved(self, array: Array, axes: list[Axis], positions: list[str]) -> Sequence[Geometry]:
        """The grid of 2D longitudes and latitudes, whose axes are marked, if there is no better."""
        if sum(axis.kind in ("x", "y") and bool(axis.units) for axis in axes) == 2:
            return ()
        found: dict[str, str] = {}
        for name in positions:
            if all(self.arrays[name].dimensions) and {*self._plane(name)} <= {*array.dimensions}:
                found.setdefault(self._degrees(name), name)
        if len(found) < 2 or self._plane(found[DEGREES_EAST]) != self._plane(found[DEGREES_NORTH]):
            return ()
        for dimension, kind in zip(self._plane(found[DEGREES_EAST]), ("y", "x"), strict=True):
            k = array.dimensions.index(dimension)
            axes[k] = replace(axes[k], kind=kind)  # type: ignore[arg-type]
        if (names := (found[DEGREES_EAST], found[DEGREES_NORTH])) not in self._grids:
            east, north = (self._values(name).squeeze() for name in names)
            nodes = np.stack([east, north, np.zeros_like(east)], axis=-1)
            self._grids[names] = curved_layers(nodes[np.newaxis], is_spherical=True)
        return self._grids[names]

    def _plane(self, name: str) -> list[str]:
        array = self.arrays[name]
        return [d for d, size in zip(array.dimensions, array.shape, strict=True) if size > 1]


def _unpacked(read: Read, packing: Packing, keys: Sequence[Key]) -> list[np.ndarray]:
    return [packing.unpacked(block) for block in read(keys)]


@lru_cache(256)
def _meaning(name: str, attributes: tuple[tuple[str, str], ...]) -> tuple[Kind, str]:
    """What kind of axis a coordinate makes, and its units if it is a longitude or a latitude."""
    stated = dict(attributes)
    kind, is_angle = kind_named(name), stated.get("units", "deg").lower().startswith("deg")
    if stated:
        cf = _xarray().Dataset(coords={"c": ("c", [0.0], stated)}).cf
        if "longitude" in cf.coordinates or stated.get("standard_name") == "grid_longitude":
            return "x", DEGREES_EAST if is_angle else ""
        if "latitude" in cf.coordinates or stated.get("standard_name") == "grid_latitude":
            return "y", DEGREES_NORTH if is_angle else ""
        kind = next((_AXES[axis] for axis in cf.axes), kind)
    return kind, units_named(name) if is_angle else ""


@cache
def _xarray() -> Any:
    import cf_xarray  # noqa: F401 (adds the accessor cf)
    import xarray

    return xarray
