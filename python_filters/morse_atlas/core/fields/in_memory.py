"""Collections of the arrays that a program holds: NumPy's and xarray's."""

from dataclasses import replace
from functools import partial
from typing import Any

from morse_atlas.core.fields.collection import ArrayStack, Collection, Stack, arrays_in, opened
from morse_atlas.core.fields.names import is_field
from morse_atlas.core.fields.restarts import continuations
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import synchronise
from morse_atlas.core.holes import as_array


def collection_in_memory(fields: Any, settings: FieldSettings | None = None) -> Collection:
    """Collect an array, a DataArray or a Dataset, or a list of them."""
    if isinstance(fields, Collection):
        return fields
    settings = settings or FieldSettings()
    synchronise(stacks := [_stack(part, settings) for part in arrays_in(fields)])
    if any(stack.columns for stack in stacks) and not all(continuations([[s] for s in stacks])):
        for number, stack in enumerate(stacks if len(stacks) > 1 else ()):
            stack.describe({"Source" if "Run" in stack.columns else "Run": number})
    return Collection.of(stacks)


def needs_labels(settings: FieldSettings) -> bool:
    """Tell whether a bare array is more than a stack of scalar fields, and so needs xarray."""
    is_placed = any((settings.axes, *settings.spacing, settings.spacing_z))
    return is_placed or settings.quantity != "scalar"


def _stack(data: Any, settings: FieldSettings) -> Stack:
    if not (is_labelled := hasattr(data, "coords")):
        data = as_array(data)
        if not (needs_labels(settings) and is_field(data.shape, data.dtype)):
            return ArrayStack(data, None, settings.volumes)
    import xarray as xr

    if not isinstance(data, xr.Dataset):
        name = str(getattr(data, "name", None) or "array")
        name += "_" * (name in getattr(data, "coords", ()))
        data = (data if is_labelled else xr.DataArray(data)).to_dataset(name=name)
        settings = replace(settings, array=name, array_y="", array_z="")
    variables = {str(name): variable.copy(deep=False) for name, variable in data.variables.items()}
    for name, field in data.data_vars.items():
        # The limits of stored values do not hold for what was computed from them.
        kept = {k: v for k, v in field.attrs.items() if field.encoding or str(k)[:6] != "valid_"}
        variables[str(name)].attrs = kept | {"coordinates": " ".join(map(str, field.coords))}
    (stack,) = opened(partial(_labelled, variables, not is_labelled), settings)
    return stack


def _labelled(variables: Any, threadsafe: bool, settings: FieldSettings) -> list[Stack]:
    from morse_atlas.core.fields.cf import fields_in
    from morse_atlas.core.fields.labelled_stack import LabelledStack

    (stack := LabelledStack(fields_in(variables, settings), settings)).threadsafe = threadsafe
    return [stack]
