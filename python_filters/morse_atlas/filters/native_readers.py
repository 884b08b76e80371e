"""What ParaView's own readers leave out of a file: its holes, its units and what its axes are."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.names import is_field
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import synchronise
from morse_atlas.core.reporting import log, muted
from morse_atlas.filters.convert import add_columns
from morse_atlas.filters.upstream import (
    connections_upstream,
    current,
    fetcher,
    source_of,
    time_steps,
)
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.vtk_data import IN_DEGREES, UPSIDE_DOWN, columns_of

_MIN_FILL = 1e19


class _Stated(NamedTuple):
    """Holds what a file states of an array. A value `within` reach of a fill value is a hole."""

    fills: list[float]
    within: float
    valid: tuple[float, float]
    marks: list[str]
    units: str = ""
    clock: tuple[str, str] | None = None

    def holes(self, values: np.ndarray) -> np.ndarray:
        found = [np.isclose(values, fill, 1e-7, self.within) for fill in self.fills]
        return np.any([values < self.valid[0], values > self.valid[1], *found], axis=0)


def globe_behind(
    connection: vtkAlgorithmOutput, settings: FieldSettings, one_step: bool
) -> Collection | None:
    """Read the files again whose longitudes and latitudes the NetCDF reader bent into a sphere.

    That is its default, and it loses the degrees, the seam and the poles. Return None for any
    other input, or if a filter has worked on the sphere.
    """
    from morse_atlas.readers.fields import collection_of
    from morse_atlas.readers.vtk_stacks import Steps

    *filters, series = (link.GetProducer() for link in connections_upstream(connection))
    reader = source_of(connection)
    is_direct = all(algorithm.IsA("vtkPVPostFilter") for algorithm in filters)
    is_bent = reader.IsA("vtkNetCDFCFReader") and reader.GetSphericalCoordinates()
    if not (
        is_direct and is_bent and current(connection).IsA("vtkPointSet") and find_spec("netCDF4")
    ):
        return None
    if not settings.array and settings.quantity == "scalar":  # One of the chosen dimensions.
        with muted():
            shown = Steps(use_active=True).stacks(completing(connection), [None], "", settings)
        settings = replace(settings, array=shown[0].name)
    files = [*map(series.GetFileName, range(series.GetNumberOfFileNames()))]
    found = collection_of(files, settings.as_dict())
    if one_step and len(time_steps(connection)) > 1:
        return found.take(np.flatnonzero(found.columns["Time"] == found.columns["Time"][0]))
    return found


def set_clock(stacks: Sequence[Stack], connection: vtkAlgorithmOutput) -> None:
    """Give steps the units of their times, and their dates, where a netCDF file states them."""
    first, reader = [*connections_upstream(connection)][-1], source_of(connection)
    is_own_time = time_steps(first) == time_steps(connection)  # No filter has shifted it.
    if reader.IsA("vtkNetCDFReader") and is_own_time and find_spec("netCDF4"):
        stated = _in_netcdf(path := Path(reader.GetFileName()), path.stat().st_mtime_ns)
        if len(clocks := {field.clock for field in stated.values() if field.clock}) == 1:
            for stack in stacks:
                stack.clock = stack.clock and next(iter(clocks))
            synchronise(stacks)


def completing(connection: vtkAlgorithmOutput) -> Callable[[float | None], vtkDataObject]:
    """Return what brings a connection's data at a time, with what the file behind them states."""
    reader = source_of(connection)
    producers = (port.GetProducer() for port in connections_upstream(connection))
    formulas = " ".join(p.GetFunction() or "" for p in producers if p.IsA("vtkArrayCalculator"))
    is_tiff, is_netcdf = reader.IsA("vtkTIFFReader"), reader.IsA("vtkNetCDFReader")

    def fetch(time: float | None) -> vtkDataObject:
        data = fetcher(connection, time)()
        if not (data.IsA("vtkDataSet") and (is_tiff or is_netcdf)):
            return data
        if is_netcdf and data.GetNumberOfPoints() == 1:
            raise AtlasError("The NetCDF reader shows no field. Choose other Dimensions in it.")
        if is_netcdf and not find_spec("netCDF4"):
            return _completed(data, _known_to(reader), formulas, set())
        path = Path(reader.GetFileName() or reader.GetFileNames().GetValue(0))
        with errors_naming(path):
            stated = (_in_tiff if is_tiff else _in_netcdf)(path, path.stat().st_mtime_ns)
        return _completed(data, stated, formulas, {UPSIDE_DOWN} if is_tiff else set())

    return fetch


def _known_to(reader: Any) -> dict[str, _Stated]:
    """Return what ParaView's NetCDF reader tells by itself: only the names of dimensions."""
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
            if name in stated and (array := arrays.GetArray(name)):
                array.GetInformation().Set(array.UNITS_LABEL(), stated[name].units)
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
    valid, units = field.attrs["valid_range"], str(field.attrs.get("units", ""))
    first = variables[stored.dims[0]].attrs if stored.dims[0] in variables else {}
    clock = str(first.get("units", "")), str(first.get("calendar", ""))
    holes = (fills * scale + offset).tolist(), within, valid
    return _Stated(*holes, marks, units, clock if " since " in clock[0] else None)


@lru_cache(1)
def _in_tiff(path: Path, _version: int) -> dict[str, _Stated]:
    import tifffile

    with tifffile.TiffFile(path) as file:
        nodata = file.pages.first.tags.valueof("GDAL_NODATA")
    return {"Tiff Scalars": _Stated([float(nodata)] if nodata else [], 0, (-np.inf, np.inf), [])}
