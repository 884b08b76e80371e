"""Stored numbers as physical values with holes, by the CF conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

# What netCDF leaves where nothing was written. In types of 8 or 16 bits it may well be a value.
_UNWRITTEN = {"f4": 9.969209968386869e36, "f8": 9.969209968386869e36, "i4": -2147483647}
_SCALING = ("scale_factor", "add_offset")


@dataclass(frozen=True)
class Packing:
    """scaling: the attributes by which xarray unpacks. fills: stored values that mark a hole.

    valid: the lowest and highest value that is no hole, and whether those are stored or physical.
    """

    dtype: np.dtype
    scaling: dict[str, Any]
    fills: tuple[Any, ...]
    valid: tuple[float, float, bool] | None

    @classmethod
    def of(
        cls, dtype: np.dtype, attributes: Mapping[str, Any], is_coordinate: bool = False
    ) -> "Packing":
        def numbers(key: str) -> np.ndarray:
            values = np.ravel(attributes[key]) if key in attributes else np.zeros(0)
            try:
                return values if values.dtype.kind in "iuf" else values.astype(float)
            except ValueError:
                return np.zeros(0)

        stored = dtype
        if dtype.kind == "i" and "true" in str(attributes.get("_Unsigned")).lower():
            dtype = np.dtype(dtype.str.replace("i", "u"))

        def as_stored(values: np.ndarray) -> np.ndarray:
            return values.astype(dtype) if values.dtype.str[1:] == stored.str[1:] else values

        scaling = {
            key: numbers(key)[0] for key in _SCALING if key in attributes and len(numbers(key))
        }
        marks = [as_stored(numbers(k)) for k in ("_FillValue", "missing_value") if k in attributes]
        if "_FillValue" not in attributes and not is_coordinate and dtype.str[1:] in _UNWRITTEN:
            marks.append(np.array([_UNWRITTEN[dtype.str[1:]]]))
        with np.errstate(over="ignore"):
            marks = [m.astype(dtype) if dtype.kind == "f" else m for m in marks]
        fills = tuple({fill for mark in marks for fill in mark[np.isfinite(mark)]})
        valid = None
        if not is_coordinate and attributes.keys() & {"valid_range", "valid_min", "valid_max"}:
            both, low, high = (as_stored(numbers(f"valid_{k}")) for k in ("range", "min", "max"))
            low, high = (both[:1], both[1:]) if len(both) == 2 else (low, high)
            # Limits that are floats beside packed integers can only be meant in physical units.
            in_floats = any(len(end) and end.dtype.kind == "f" for end in (low, high))
            is_physical = bool(scaling) and dtype.kind != "f" and in_floats
            valid = (*low, -np.inf)[0], (*high, np.inf)[0], is_physical
        return cls(dtype, scaling, fills, valid)

    def unpacked(self, stored: np.ndarray) -> np.ndarray:
        """Physical values, with NaN for holes."""
        stored = stored.view(self.dtype) if stored.dtype.kind != self.dtype.kind else stored
        values = self._scaled(stored) if self.scaling else stored
        holes = [stored == fill for fill in self.fills]
        if self.valid:
            low, high, is_physical = self.valid
            slack = abs(self.scaling.get("scale_factor", 1)) / 2 if is_physical else 0
            judged = values if is_physical else stored
            holes += [judged < low - slack, judged > high + slack]
        if not (holes := [hole for hole in holes if hole.any()]):
            return values
        values = values.astype(np.result_type(values.dtype, np.float32))
        for hole in holes:
            np.copyto(values, np.nan, where=hole)
        return values

    def _scaled(self, stored: np.ndarray) -> np.ndarray:
        import xarray

        # Whole numbers as scale or offset would make xarray unpack into integers.
        scaling = {k: v if v.dtype.kind == "f" else np.float64(v) for k, v in self.scaling.items()}
        packed = xarray.Variable(["sample"], stored.ravel(), scaling)
        unpacked = xarray.conventions.decode_cf_variable("field", packed, decode_times=False)
        return unpacked.values.reshape(stored.shape)
