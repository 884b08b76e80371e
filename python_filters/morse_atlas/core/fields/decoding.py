"""Lazy variables, and their decoding by xarray."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr
from xarray.core import indexing

from morse_atlas.core.fields.times import DAYS, days_of

_FILLS, _SCALING = {"_FillValue", "missing_value"}, {"scale_factor", "add_offset"}
_LIMITS = {"valid_range", "valid_min", "valid_max"}
_NUMERIC = _FILLS | _SCALING | _LIMITS
# Just inside of what netCDF leaves where nothing was written. In 8 or 16 bits that may be a value.
_WRITTEN = {"f4": (-np.inf, 9.9692e36), "f8": (-np.inf, 9.9692e36), "i4": (-2147483646, np.inf)}


class _Blocks(xr.backends.BackendArray):
    def __init__(self, shape: tuple[int, ...], dtype: Any, read: Callable[[Any], Any]) -> None:
        self.shape, self.dtype, self._read = shape, np.dtype(dtype), read

    def __getitem__(self, key: Any) -> np.ndarray:
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, self._read)


def lazy(shape: tuple[int, ...], dtype: Any, read: Callable[[Any], np.ndarray]) -> Any:
    """Return data for an xarray Variable. `read` gives the block at a tuple of slices."""
    return indexing.LazilyIndexedArray(_Blocks(shape, dtype, read))


def labelled(variable: xr.Variable, coordinates: dict[Any, Any], name: str) -> xr.DataArray:
    """Make a DataArray without indexes or copies, which take longer than a small file does."""
    return xr.DataArray(variable, coordinates, name=name, indexes={}, fastpath=True)


def decoded(variable: xr.Variable, is_field: bool = False) -> xr.Variable:
    """Return lazy physical values, with NaN for fills, and dates as numbers with units.

    is_field: its values will pass `with_holes`. That copies only the blocks which have some, so
    plain floats are left to it.
    """
    if variable.dtype.kind in "MmO":
        return _as_numbers(variable)
    variable = variable.copy(deep=False)
    if variable.dtype.kind in "iuf":
        kept = {key: value for key, value in variable.attrs.items() if key not in _NUMERIC}
        variable.attrs = kept | _packing(variable) | _valid_range(variable)
    is_left = is_field and variable.dtype.kind == "f"
    needed = _SCALING if is_left else {*_SCALING, *_FILLS, "_Unsigned"}
    if variable.dtype.kind != "S" and not variable.attrs.keys() & needed:
        return variable
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", xr.SerializationWarning)  # That there are two fill values.
        options: Any = {"decode_timedelta": False, "stack_char_dim": variable.ndim > 1}
        return xr.conventions.decode_cf_variable("", variable, decode_times=False, **options)


def with_holes(values: np.ndarray, stated: Mapping[Any, Any]) -> np.ndarray:
    """Put NaN wherever the attributes of a `decoded` variable say that values are none."""
    tests: Any = [*zip((np.less, np.greater), stated.get("valid_range", ()), strict=False)]
    tests += [(np.equal, fill) for key in stated.keys() & _FILLS for fill in np.ravel(stated[key])]
    for test, limit in tests:
        limit = values.dtype.type(limit) if values.dtype.kind == "f" else limit
        if np.isfinite(limit) and (holes := test(values, limit)).any():
            values = np.where(holes, np.full(1, np.nan, np.float32), values)
    return values


def _packing(variable: xr.Variable) -> dict[str, Any]:
    """Return the attributes that say how numbers are stored, in the types that xarray expects."""
    stated, found, is_real = _numbers(variable.attrs), {}, variable.dtype.kind == "f"
    for key in stated.keys() & _SCALING:  # With whole numbers it would unpack into integers.
        found[key] = stated[key][0] if stated[key].dtype.kind == "f" else np.float64(stated[key][0])
    for key in (key for key in stated.keys() & _FILLS if not np.isnan(stated[key]).all()):
        with np.errstate(over="ignore"):
            marks = stated[key].astype(variable.dtype) if is_real else stated[key]
        found[key] = marks if len(marks) > 1 else marks[0]
    return found


def _valid_range(variable: xr.Variable) -> dict[str, Any]:
    """Return the valid range in physical values, as an attribute, since xarray ignores it."""
    stated = _numbers(variable.encoding | variable.attrs)  # The array may be unpacked already.
    stored = np.dtype(variable.encoding.get("dtype", variable.dtype))
    unset = _WRITTEN.get("" if "_FillValue" in stated else stored.str[1:], (-np.inf, np.inf))
    both = stated["valid_range"] if len(stated.get("valid_range", ())) == 2 else unset
    low, high = float(stated.get("valid_min", both)[0]), float(stated.get("valid_max", both)[-1])
    # Limits that are floats beside packed integers can only be meant in physical units.
    in_floats = any(stated[key].dtype.kind == "f" for key in stated.keys() & _LIMITS)
    is_physical = in_floats and stored.kind != "f" and bool(stated.keys() & _SCALING)
    # netCDF-3 has no unsigned types, and its manual lets the valid range of bytes tell.
    is_unsigned = stored == np.int8 and low >= 0 and 127 < high < 256 and not is_physical
    is_unsigned |= "true" in str((variable.encoding | variable.attrs).get("_Unsigned")).lower()
    high += 256**stored.itemsize if is_unsigned and high < 0 else 0
    scale, offset = stated.get("scale_factor", [1])[0], stated.get("add_offset", [0])[0]
    limits, slack = np.array([low, high]), np.array([-0.5, 0.5]) * (stored.kind != "f")
    limits = limits + slack * abs(scale) if is_physical else (limits + slack) * scale + offset
    found: dict[str, Any] = {"valid_range": np.sort(limits)}
    return found | ({"_Unsigned": "true"} if is_unsigned and variable.dtype.kind == "i" else {})


def _numbers(attributes: Mapping[Any, Any]) -> dict[str, np.ndarray]:
    found = {}
    for key in attributes.keys() & _NUMERIC:
        with suppress(ValueError, TypeError):
            values = np.ravel(attributes[key])
            found[key] = values if values.dtype.kind in "iuf" else values.astype(float)
    return {key: values for key, values in found.items() if values.size}


def _as_numbers(variable: xr.Variable) -> xr.Variable:
    """Turn decoded dates and durations into numbers with units, and other objects into text."""
    values, units = variable.values, {"units": DAYS, "calendar": "proleptic_gregorian"}
    if values.dtype.kind == "M":
        values = days_of(values)
    elif values.dtype.kind == "m":
        values, units = values / np.timedelta64(1, "h"), {"units": "hours"}
    elif calendar := getattr(next(values.flat, None), "calendar", ""):
        import cftime

        values, units["calendar"] = cftime.date2num(values, DAYS, calendar), calendar
    else:
        values, units = np.vectorize(text_of, [str])(values), {}
    return xr.Variable(variable.dims, values, variable.attrs | units)


def text_of(value: Any) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def attribute(variable: Any, key: str) -> str:
    """Return an attribute as text, which is empty if it or the variable is missing."""
    return text_of(variable.attrs[key]) if key in getattr(variable, "attrs", ()) else ""
