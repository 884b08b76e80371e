"""What ParaView's own readers leave out of a file: its holes, and what its axes are."""

import re
from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.fields.names import is_field
from morse_atlas.core.reporting import log
from morse_atlas.filters.convert import add_columns
from morse_atlas.filters.upstream import connections_upstream, fetcher, source_of
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.vtk_data import IN_DEGREES, UPSIDE_DOWN, columns_of

_MIN_FILL = 1e19


class _Stated(NamedTuple):
    """Of one array, in physical values. within: how far a value may be from a fill value."""

    fills: list[float]
    within: float
    valid: tuple[float, float]
    marks: list[str]

    def holes(self, values: np.ndarray) -> np.ndarray:
        found = [np.isclose(values, fill, 1e-7, self.within) for fill in self.fills]
        return np.any([values < self.valid[0], values > self.valid[1], *found], axis=0)


def completing(connection: vtkAlgorithmOutput) -> Callable[[float | None], vtkDataObject]:
    """What brings a connection's data at a time, with what the file behind them states."""
    reader = source_of(connection)
    producers = (port.GetProducer() for port in connections_upstream(connection))
    formulas = " ".join(p.GetFunction() or "" for p in producers if p.IsA("vtkArrayCalculator"))
    is_tiff, is_netcdf = reader.IsA("vtkTIFFReader"), reader.IsA("vtkNetCDFReader")

    def fetch(time: float | None) -> vtkDataObject:
        data = fetcher(connection, time)()
        if not (data.IsA("vtkDataSet") and (is_tiff or is_netcdf)):
            return data
        if is_netcdf and not find_spec("netCDF4"):
            return _completed(data, _known_to(reader), formulas, set())
        path = Path(reader.GetFileName() or reader.GetFileNames().GetValue(0))
        with errors_naming(path):
            stated = (_in_tiff if is_tiff else _in_netcdf)(path, path.stat().st_mtime_ns)
        return _completed(data, stated, formulas, {UPSIDE_DOWN} if is_tiff else set())

    return fetch


def _known_to(reader: Any) -> dict[str, _Stated]:
    """What ParaView's NetCDF reader tells by itself, which is only the names of dimensions."""
    if not reader.GetReplaceFillValueWithNan():
        log.warning(
            f"Without netCDF4, only values beyond {_MIN_FILL:g} are known to be holes. Install"
            " it, or turn on the NetCDF reader's Replace Fill Value With Nan."
        )
    known = {}
    for k in range(reader.GetNumberOfVariableArrays()):
        in_degrees = re.search(
            r"(?i)lat\w*, \w*lon\w*\)", reader.GetVariableDimensions().GetValue(k)
        )
        marks = [IN_DEGREES] if in_degrees else []
        known[reader.GetVariableArrayName(k)] = _Stated([], 0, (-_MIN_FILL, _MIN_FILL), marks)
    return known


def _completed(data: Any, stated: dict[str, _Stated], formulas: str, marks: set[str]) -> Any:
    """A computed array has the holes of the arrays that the Calculators name."""
    (whole := data.NewInstance()).ShallowCopy(data)
    for arrays in whole.GetPointData(), whole.GetCellData():
        columns = {n: v for n, v in columns_of(arrays).items() if v.dtype.kind != "U"}
        holes = {n: stated[n].holes(v) for n, v in columns.items() if n in stated and v.ndim == 1}
        marks.update(*(stated[name].marks for name in holes))
        used = [hole for n, hole in holes.items() if re.search(rf"\b{re.escape(n)}\b", formulas)]
        for name, values in columns.items():
            if (hole := holes.get(name, np.any(used, axis=0))).any() and name[:3] != "vtk":
                nan = np.full(1, np.nan, np.float32)
                add_columns(arrays, {name: np.where(hole, nan, values.T).T})
    add_columns(whole.GetFieldData(), dict.fromkeys(marks, np.ones(1, np.uint8)))
    return whole


@lru_cache(1)
def _in_netcdf(path: Path, _version: int) -> dict[str, _Stated]:
    from morse_atlas.readers.formats.engines import netcdf_variables

    with netcdf_variables(path) as (variables, _):
        fields = {n: v for n, v in variables.items() if is_field(v.shape, v.dtype)}
        return {name: _stated_of(field, variables) for name, field in fields.items()}


def _stated_of(stored: Any, variables: dict[str, Any]) -> _Stated:
    from morse_atlas.core.fields.cf import meaning_of
    from morse_atlas.core.fields.decoding import decoded

    field, marks = decoded(stored), []
    if all(dim in variables for dim in stored.dims[-2:]):
        y, x = (meaning_of(dim, variables[dim]) for dim in stored.dims[-2:])
        marks += [IN_DEGREES] * ((y[:2], x[:2]) == (("y", True), ("x", True)))
        # The reader turns an axis over by itself only where that attribute tells it to.
        marks += [UPSIDE_DOWN] * (y.is_down and "positive" not in variables[stored.dims[-2]].attrs)
    scale, offset = field.encoding.get("scale_factor", 1), field.encoding.get("add_offset", 0)
    fills = np.append(*(field.encoding.get(key, []) for key in ("_FillValue", "missing_value")))
    within = abs(scale) / 2 * (stored.dtype.kind != "f")
    return _Stated((fills * scale + offset).tolist(), within, field.attrs["valid_range"], marks)


@lru_cache(1)
def _in_tiff(path: Path, _version: int) -> dict[str, _Stated]:
    import tifffile

    with tifffile.TiffFile(path) as file:
        nodata = file.pages.first.tags.valueof("GDAL_NODATA")
    return {"Tiff Scalars": _Stated([float(nodata)] if nodata else [], 0, (-np.inf, np.inf), [])}
