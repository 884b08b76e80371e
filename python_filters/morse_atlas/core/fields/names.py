"""What the names of axes and coordinates say. The manual lists the same words."""

import re
from functools import lru_cache
from typing import Any, Literal

import numpy as np

# A list holds cells or stations, which lie in no order. A level lies along no stated direction.
Kind = Literal["x", "y", "z", "time", "run", "level", "channel", "list", "component", "colour", ""]

MAX_COMPONENTS = 4
# Axes of these names stand in for time if there is no other, and keep their own column.
COUNTERS = ("year", "month", "day", "hour", "step", "timestep", "frame")

_NAMES: dict[Kind, str] = {
    "time": f"t time times tdim nt time_counter valid_time ocean_time date {' '.join(COUNTERS)}",
    "x": "x xdim nx lon lons nav_lon xlong long longitude nlon rlon west_east easting width",
    "y": "y ydim ny lat lats nav_lat xlat latitude nlat rlat south_north northing",
    "z": "z zdim nz depth height altitude",
    "level": "slice bottom_top",
    "run": "run realization member ensemble number",
    "channel": "channel",
    "component": "component components comp",
    "colour": "rgb rgba",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_PREFIXES = {"k kilo": 1e3, "c centi": 1e-2, "m milli": 1e-3, "u µ μ micro": 1e-6, "n nano": 1e-9}
_METRES = {
    prefix + unit: size
    for prefixes, size in [*_PREFIXES.items(), ("", 1.0)]
    for prefix in prefixes.split(" ")
    for unit in ("m", "meter", "metre")
} | {"micron": 1e-6, "angstrom": 1e-10, "å": 1e-10, "pm": 1e-12, "ft": 0.3048, "feet": 0.3048}


@lru_cache(256)
def metres_in(unit: str) -> float:
    """Return the length of a unit, or 0 if it is no known length."""
    return _METRES.get(unit.lower().removesuffix("s") if len(unit) > 3 else unit.lower(), 0.0)


@lru_cache(4096)  # The files of a series all ask the same.
def kind_named(name: str) -> Kind:
    if kind := _KINDS.get(name := name.lower()):
        return kind
    if re.search("(?<!e)lev|level|layer", name):  # An elevation is no level.
        return "level"
    return "list" if re.search("cell|node|station", name) else ""


def is_time_name(name: str) -> bool:
    """Tell whether a single number of this name is a time, and no count such as nt."""
    return name.lower() in ("time", "valid_time") or name == "t"


def unnamed(count: int) -> tuple[str, ...]:
    """Return the dimensions of an array whose file names none, as xarray calls them."""
    return tuple(f"dim_{k}" for k in range(count))


def components_name(array: Any) -> str:
    """Return the name of a last axis of components. A few small unsigned integers are a colour."""
    is_picture = array.dtype.kind == "u" and array.dtype.itemsize <= 2
    return "rgb" if is_picture and array.shape[-1] <= MAX_COMPONENTS else "component"


def ends_in_components(shape: tuple[int, ...]) -> bool:
    """Tell whether the last axis of an array without labels is short enough to be components."""
    is_short = len(shape) > 2 and shape[-1] <= MAX_COMPONENTS
    return is_short and (len(shape) > 3 or shape[-1] == 1 or min(shape[:2]) > MAX_COMPONENTS)


def is_field(shape: tuple[int, ...], dtype: Any) -> bool:
    is_real = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
    return is_real and sum(size > 1 for size in shape) >= 2
