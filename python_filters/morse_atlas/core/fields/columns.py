"""The member columns that the axes and coordinates of a DataArray give, with their roles."""

from typing import Any, get_args

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.axes import Layout
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.decoding import attribute, text_of
from morse_atlas.core.fields.names import COUNTERS
from morse_atlas.core.fields.times import DAYS, START, date_texts, days_in
from morse_atlas.core.members import STANDARD_ROLES, Role


def label(stack: Stack, layout: Layout, slices_are_time: bool) -> None:
    """Add a column for each axis across the fields. Unnamed ones are counted as Slice."""
    leading, count = layout.leading, layout.shape[0]
    numbers = np.indices([axis.size for axis in leading]).reshape(len(leading), count)
    places = {axis.dim: along for axis, along in zip(leading, numbers, strict=True)}

    def add(name: str, values: Any, role: Any) -> None:
        if isinstance(values, xr.Variable):
            values = np.resize(values.values[tuple(places[dim] for dim in values.dims)], count)
        stack.columns[name] = values.astype(str) if values.dtype.kind == "S" else values
        stack.roles[name] = role if role in get_args(Role) else "level"

    stack.downward = [str(name) for name, meaning in layout.meanings.items() if meaning.is_down]
    time, stack.clock = _time_of(layout)
    timed = () if time is None else time.dims
    if time is not None:
        add("Time", time, "time")
        if len(timed) > 1 and len(np.unique(time.values)) < time.size:
            timed = timed[-1:]  # Forecasts from several starts meet, so each start is a series.
    elif slices_are_time and sum(axis.size > 1 and not axis.column for axis in leading) > 1:
        raise AtlasError("Which of its axes is time? Set axes, such as rtyx or tcyx.")
    for dim, size, kind, column, coordinate, *_ in leading:
        values = places[dim] if coordinate is None or dim == "Slice" else coordinate
        is_told = size > 1 or values is coordinate
        if dim in timed and column.lower() in COUNTERS:
            add(column, values, "identity")
        elif dim not in timed and size > 1 and not column:
            add("Slice", stack.columns.get("Slice", 0) * size + places[dim], "level")
        elif dim not in timed and is_told and column not in ("", *stack.columns):
            add(column, values, "level" if kind == "time" else kind)
    taken = {*places, *stack.columns, *STANDARD_ROLES}
    for name, variable in layout.coordinates.items():
        is_label = variable.dims and {*variable.dims} <= places.keys() and name not in taken
        is_date = variable.dtype.kind in "SU" and {*variable.dims} <= {*timed}
        if is_label and not layout.meanings[name].kind and not is_date:
            add(str(name), variable, "label")
        if not variable.dims and layout.meanings[name].kind in ("z", "level", "run", "channel"):
            add(str(name), variable, layout.meanings[name].kind)
        is_start = attribute(variable, "standard_name") == "forecast_reference_time"
        if is_start and variable is not time and {*variable.dims} <= {*timed}:
            clock = attribute(variable, "units"), attribute(variable, "calendar")
            add(START, xr.Variable(variable.dims, date_texts(variable.values, *clock)), "identity")


def _time_of(layout: Layout) -> tuple[xr.Variable | None, tuple[str, str] | None]:
    """Return the coordinate that best gives the fields' time, and its units and calendar."""
    axes = {axis.dim: axis for axis in layout.leading if axis.kind == "time"}
    found = {axis.dim: axis.coordinate for axis in axes.values() if axis.coordinate is not None}
    for name, v in layout.coordinates.items():
        is_along = axes.keys() & v.dims and {*v.dims} <= {axis.dim for axis in layout.leading}
        is_time = layout.meanings[name].kind == "time"
        if (is_along and (is_time or v.dtype.kind in "SU")) or (is_time and not v.dims):
            found.setdefault(name, v)
    if not any(" since " in attribute(variable, "units") for variable in found.values()):
        found = {name: _as_dates(variable) for name, variable in found.items()}

    def rank(name: Any) -> tuple[Any, ...]:
        is_dated = " since " in attribute(found[name], "units")
        standing = {"time": 2, "": 1}.get(attribute(found[name], "standard_name"), 0)
        return found[name].size > 1, is_dated, standing, name not in COUNTERS, name in axes

    best = found.get(max((n for n in found if found[n].dtype.kind in "iuf"), key=rank, default=""))
    longest = max(axes.values(), key=lambda axis: axis.size > 1, default=None)
    if best is not None and (best.size > 1 or not longest or longest.size == 1):
        return best, (attribute(best, "units"), attribute(best, "calendar"))
    return longest and xr.Variable(longest.dim, np.arange(longest.size)), None


def _as_dates(variable: xr.Variable) -> xr.Variable:
    """Turn text, or numbers such as 20200131, into times if all of them spell dates."""
    values, units = variable.values, attribute(variable, "units")
    is_spelled = values.dtype.kind in "SU" or not units or "%Y%m%d" in units
    # ICON and CDO put the part of the day after the point.
    values, parts = np.divmod(values, 1) if units.endswith("%Y%m%d.%f") else (values, 0)
    texts = [text_of(value).removesuffix(".0") for value in values.flat] if is_spelled else []
    if not (days := days_in(texts, whole=True)):
        return variable
    clock = {"units": DAYS, "calendar": "proleptic_gregorian"}
    return xr.Variable(variable.dims, np.reshape(days, values.shape) + parts, clock)
