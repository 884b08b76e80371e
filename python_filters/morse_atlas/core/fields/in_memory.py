"""Collections of the arrays that a program holds: NumPy's and xarray's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from morse_atlas.core.fields.cf import Array, cf_variables
from morse_atlas.core.fields.collection import ArrayStack, Collection, Stack
from morse_atlas.core.fields.labelled import Key, Variable, Variables, is_field
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import DAYS, days_of, synchronise
from morse_atlas.core.fields.variable_stack import VariableStack


def collection_in_memory(fields: Any, settings: FieldSettings | None = None) -> Collection:
    """From an array, a DataArray or a Dataset, or from a list of them."""
    listed = isinstance(fields, list | tuple) and all(
        _is_labelled(part) or np.ndim(part) > 1 for part in fields
    )
    parts, settings = fields if listed else [fields], settings or FieldSettings()
    stacks = [_stack(part, settings) for part in parts]
    synchronise(stacks)
    starts = [stack.columns["Time"][0] for stack in stacks if "Time" in stack.columns]
    if len(set(starts)) < len(starts) == len(stacks):
        for number, stack in enumerate(stacks):
            stack.describe({"Run": number})
    return Collection.of(stacks)


def _is_labelled(data: Any) -> bool:
    return hasattr(data, "dims") and hasattr(data, "coords")


def _stack(data: Any, settings: FieldSettings) -> Stack:
    if _is_labelled(data):
        is_one = not hasattr(data, "data_vars")
        unnamed = replace(settings, array="", array_y="")
        return VariableStack(_variables_of(data), unnamed if is_one else settings)
    array = np.asanyarray(data)
    if (settings.axes or settings.quantity != "scalar") and is_field(array.shape, array.dtype):
        return VariableStack({"array": Variable.of(array)}, replace(settings, array="", array_y=""))
    return ArrayStack(array)


def _variables_of(data: Any) -> Variables:
    fields = dict(data.data_vars) if hasattr(data, "data_vars") else {"array": data}
    arrays = {str(name): _array(data.coords[name].variable) for name in data.coords}
    for name, field in fields.items():
        array = _array(field.variable)
        # Limits that were stated for packed values no longer hold once xarray has unpacked them.
        is_unpacked = field.encoding.keys() & {"scale_factor", "add_offset"}
        kept = {k: v for k, v in array.attributes.items() if k[:6] != "valid_"}
        attributes = dict(array.attributes if field.encoding and not is_unpacked else kept)
        attributes["coordinates"] = " ".join(map(str, field.coords))
        arrays[str(name)] = replace(array, attributes=attributes)
    found = cf_variables(arrays)
    names = [name for name in map(str, fields) if name in found]
    return {name: replace(found[name], threadsafe=False) for name in names}


def _array(variable: Any) -> Array:
    attributes, load = dict(variable.attrs), partial(np.asarray, variable)
    first = variable.values.flat[0] if variable.dtype == object and variable.size else None
    if variable.dtype.kind == "M":
        attributes |= {"units": DAYS, "calendar": "proleptic_gregorian"}
        load = partial(days_of, variable.values)
    elif variable.dtype.kind == "m":
        attributes["units"] = "hours"
        load = partial(np.divide, variable.values, np.timedelta64(1, "h"))
    elif calendar := getattr(first, "calendar", ""):
        import cftime

        attributes |= {"units": DAYS, "calendar": calendar}
        load = partial(cftime.date2num, variable.values, DAYS, calendar)
    # xarray names the axes of a bare array dim_0, dim_1...
    names = tuple("" if str(d) == f"dim_{k}" else str(d) for k, d in enumerate(variable.dims))
    return Array(names, variable.shape, variable.dtype, attributes, load, partial(_read, variable))


def _read(variable: Any, keys: Sequence[Key]) -> list[np.ndarray]:
    """Of a DataArray that is not loaded, only these blocks are."""
    return [variable[key].values for key in keys]
