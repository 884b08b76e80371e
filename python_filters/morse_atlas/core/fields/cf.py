"""From the variables of a file to DataArrays with coordinates, by the CF conventions.

Variables in groups are named by their paths. Only the arrays that are used are decoded.
"""

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from morse_atlas.core.fields import names
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.decoding import attribute, decoded, labelled
from morse_atlas.core.fields.meshes import meshes_in
from morse_atlas.core.fields.names import MAX_COMPONENTS, Kind, is_time_name, kind_named, unnamed
from morse_atlas.core.fields.settings import FieldSettings

Variables = Mapping[Any, xr.Variable]

_AXIS_ATTRIBUTES = (
    *("standard_name", "units", "axis", "positive"),
    *("_CoordinateAxisType", "cartesian_axis"),
)
_REFERENCES = (
    *("bounds", "climatology", "coordinates", "cell_measures", "ancillary_variables"),
    *("node_coordinates", "edge_coordinates", "face_coordinates"),
)
_RESOLUTIONS = "resolution", "element_size_um", "voxel_size"
_AXES: dict[str, Kind] = {"X": "x", "Y": "y", "Z": "z", "T": "time"}
_PRESSURE = re.compile(r"[hk]?pa|(m|milli|d|deci)?bars?|mb|atm")


class Meaning(NamedTuple):
    """What a coordinate is. in_degrees: a longitude or a latitude. is_down: it counts downwards."""

    kind: Kind
    in_degrees: bool = False
    is_down: bool = False


def meaning_of(name: Hashable, variable: Any) -> Meaning:
    stated = {key: attribute(variable, key) for key in _AXIS_ATTRIBUTES if key in variable.attrs}
    is_dated = " since " in stated.get("units", "")
    return Meaning("time") if is_dated else _meaning(posixpath.basename(str(name)), *stated.items())


@lru_cache(4096)  # cf-xarray takes milliseconds, and the files of a series all ask the same.
def _meaning(name: str, *attributes: tuple[str, str]) -> Meaning:
    stated, kind = dict(attributes), kind_named(name)
    units, standard = stated.get("units", "deg").lower(), stated.get("standard_name", "")
    is_angle, is_pressure = units.startswith("deg"), bool(_PRESSURE.fullmatch(units))
    if stated:
        import cf_xarray  # noqa: F401 (adds the accessor cf)

        cf = xr.Dataset(coords={"c": ("c", [0.0], stated)}).cf
        if "longitude" in cf.coordinates or standard == "grid_longitude":
            return Meaning("x", is_angle)
        if "latitude" in cf.coordinates or standard == "grid_latitude":
            return Meaning("y", is_angle)
        if "vertical" in cf.coordinates or is_pressure:
            way = stated.get("positive", "down" if is_pressure or standard == "depth" else "up")
            return Meaning("y" if kind == "y" else "z", is_down=way.lower() == "down")
        kind = "run" if standard == "realization" else next((_AXES[a] for a in cf.axes), kind)
    return Meaning(kind, is_angle and {"x": "lon", "y": "lat"}.get(kind, "/") in name.lower())


def fields_in(variables: Variables, settings: FieldSettings) -> list[xr.DataArray]:
    """Return the field that the settings ask for, or the two components of a flow."""
    planes = (v for v in variables.values() if names.is_field(v.shape, v.dtype))
    has_grid = any({"x", "y"} <= {kind_named(str(d)) for d in v.dims} for v in planes)
    meshes = {} if settings.axes or (has_grid and not settings.array) else meshes_in(variables)
    listed = {name: _meshes_under(v, meshes) if meshes else [] for name, v in variables.items()}
    fields = {n: v for n, v in variables.items() if listed[n] or names.is_field(v.shape, v.dtype)}
    words = [(n, attribute(v, key)) for n, v in variables.items() for key in _REFERENCES]
    aside = {path for name, text in words if text for path in _found(variables, name, text.split())}
    candidates = {}
    for name, variable in fields.items():
        kinds = [kind_named(str(dim)) for dim, size in variable.sizes.items() if size > 1]
        is_short = variable.dims[0] == "dim_0" and names.ends_in_components(variable.shape)
        # A few numbers for each of many things, such as their bounds, are seldom the field.
        wide = [kind_named(str(d)) for d, size in variable.sizes.items() if size > MAX_COMPONENTS]
        is_usual = {"x", "y"} <= {*kinds} or len(wide) - wide.count("time") > 1
        # Models write a mesh's areas and neighbours beside the fields, but without times.
        is_timed = any(kind_named(str(dim)) == "time" for dim in listed[name] and variable.dims)
        usual = 1 + is_timed if listed[name] else is_usual
        is_aside = name in aside or name in variable.dims or "cf_role" in variable.attrs
        rank = 0 if is_aside or _may_be_coordinate(name, variable) else 1 + usual
        candidates[name] = Candidate(rank, is_short or "component" in kinds)
    needs_positions = settings.quantity not in ("scalar", "magnitude")
    arrays = [data_array(variables, name, needs_positions) for name in chosen(candidates, settings)]
    for array in arrays:
        for axis, surface in listed[array.name]:
            array.attrs["surface"] = array.dims[axis], surface()
    return arrays


def _meshes_under(variable: xr.Variable, meshes: Mapping[Any, Any]) -> list[tuple[int, Any]]:
    """Return the axis that lists a mesh's places, and that mesh, unless each place has a plane."""
    kinds = {k: kind_named(str(d)) for k, d in enumerate(variable.dims) if variable.shape[k] > 1}
    if variable.dtype.kind not in "biuf" or {"x", "y"} <= {*kinds.values()}:
        return []
    keys = variable.shape if variable.dims == unnamed(variable.ndim) else variable.dims
    last = [k for k in kinds if kinds[k] not in ("time", "run", "component")][-2:]
    listing = [k for k in last if keys[k] in meshes and keys.count(keys[k]) == 1]
    return [(k, meshes[keys[k]]) for k in listing[:1]]


def _may_be_coordinate(name: str, variable: xr.Variable) -> bool:
    """Tell whether a variable may be a coordinate although no array lists it as one."""
    hints = f"{name} {attribute(variable, 'units')} {attribute(variable, 'standard_name')}"
    is_hinted = bool(re.search("(?i)lon|lat|degree|since|projection", hints))
    if variable.ndim - (variable.dtype == "S1") > 1:
        return is_hinted and meaning_of(name, variable).in_degrees
    return is_hinted or variable.dtype.kind in "OSU" or kind_named(name) in ("x", "y", "z", "time")


def _found(variables: Variables, name: str, words: Sequence[Any]) -> Iterator[str]:
    """Yield the variables that one means by some words: below it, beside it, or above it."""
    homes = [name.split("/")[:depth] for depth in range(name.count("/") + 1, -1, -1)]
    for word in words:
        paths = (posixpath.normpath(posixpath.join(*home, str(word))).lstrip("/") for home in homes)
        yield from [path for path in paths if path in variables][:1]


def data_array(variables: Variables, name: str, needs_positions: bool = False) -> xr.DataArray:
    """Return one variable, decoded, with the coordinates that it names or that stand beside it.

    needs_positions: planes that are called like x and y count too.
    """
    home, field = name[: name.rfind("/") + 1], decoded(variables[name], is_field=True)
    listed = [*_found(variables, name, [*attribute(field, "coordinates").split(), *field.dims])]
    near = [other for other in variables if other.startswith(home) or "/" not in other]
    near.sort(key=lambda other: (other.startswith(home), -len(other)))  # The last one wins.
    beside = {posixpath.basename(path): path for path in [*near, *listed] if path != name}
    if is_plain := field.dims == unnamed(field.ndim):
        field.dims = _dimensions_by_size(field, {own: variables[p] for own, p in beside.items()})
    found = _by_resolution(field) if field.dims == unnamed(field.ndim) else {}
    dims = {*field.dims}
    for key in filter(is_time_name, map(str, field.attrs)):  # Simulations note a time there.
        if (time := np.squeeze(field.attrs[key])).shape == () and time.dtype.kind in "iuf":
            found[key] = xr.Variable((), time)
    for own, path in beside.items():
        other, is_wanted = variables[path], needs_positions and kind_named(own) in ("x", "y")
        is_along = other.ndim and other.dims[0] in dims
        if other.size == 1 and dims.isdisjoint(other.dims):
            found |= {own: decoded(other.squeeze())} if path in listed or is_time_name(own) else {}
        elif is_plain and other.ndim > 1:
            if is_wanted and other.shape == field.shape[-2:]:
                found[own] = decoded(xr.Variable(field.dims[-2:], other.values, other.attrs))
        elif is_wanted or path in listed or (is_along and _may_be_coordinate(own, other)):
            found[own] = decoded(other)
    fitting = {n: v for n, v in found.items() if v.sizes.items() <= field.sizes.items()}
    kept = {n: v for n, v in fitting.items() if v.dims == (n,) or n not in dims}
    return labelled(field, kept, name)


def _by_resolution(field: xr.Variable) -> dict[str, xr.Variable]:
    """Name and place the last axes by the size of a voxel, as CREMI, ilastik and Fiji note it."""
    steps = np.ravel(next((field.attrs[key] for key in _RESOLUTIONS if key in field.attrs), ()))
    fits = steps.dtype.kind in "iuf" and 1 < len(steps) <= min(field.ndim, 3)
    if not fits or names.ends_in_components(field.shape):
        return {}
    dims = ("Slice" if field.ndim == 3 else "z", "y", "x")[-len(steps) :]
    field.dims = field.dims[: -len(steps)] + dims
    starts = np.resize(field.attrs.get("offset", 0), len(steps))
    along = zip("zyx"[-len(steps) :], dims, starts, steps, strict=True)
    return {n: xr.Variable(d, at + step * np.arange(field.sizes[d])) for n, d, at, step in along}


def _dimensions_by_size(field: xr.Variable, beside: Variables) -> tuple[Hashable, ...]:
    """Vectors that are called like x, y, z or time name the axes that are as long as they are."""
    dims, vectors = list(field.dims), [n for n, v in beside.items() if v.ndim == 1 and v.size > 1]
    vectors.sort(key=lambda name: name not in names.COUNTERS)
    found: dict[str, str] = {kind_named(name): name for name in vectors}
    for kind in filter(found.__contains__, ("x", "y", "time", "z") if field.ndim > 2 else "xyz"):
        size = beside[found[kind]].size
        if fits := [k for k, d in enumerate(dims) if d in field.dims and field.shape[k] == size]:
            dims[fits[0 if kind == "time" else -1]] = found[kind]
    return tuple(dims)
