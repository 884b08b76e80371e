"""The same members, read in another way: on their meshes, or from another array."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack, opened
from morse_atlas.core.fields.settings import FieldSettings, VertexSettings
from morse_atlas.core.reporting import muted


def on_meshes(fields: Collection) -> Collection:
    """Return the members that were resampled from a surface as one row of its vertices' values."""
    if not any(stack.is_resampled for stack in fields.stacks) or not fields.is_whole:
        return fields
    stacks = _reopened(fields, lambda settings: VertexSettings(**settings.as_dict()))
    windows = fields.windows.copy()
    windows["size"][:, 1:] = np.array([stack.shape[1:] for stack in stacks])[windows["stack"]]
    native = replace(fields, stacks=stacks, windows=windows, subtracted=None)
    if not fields.subtracted:
        return native
    from morse_atlas.core.fields.anomalies import anomalies_of

    if (used := fields.provenance.reading).get("subtract_from"):
        raise AtlasError("A map's means lie on its grid, not on the mesh. Set subtract instead.")
    return anomalies_of(
        native, used["subtract"], used["mask_value"], period=fields.subtracted.period
    )


def other_array(fields: Collection, name: str) -> Collection:
    """Return the same members with the values of another array, from which nothing is taken."""
    plain: Any = {"array": name, "array_y": "", "array_z": "", "quantity": "scalar"}
    stacks = _reopened(fields, lambda settings: replace(settings, **plain))
    for own, other in zip(fields.stacks, stacks, strict=True):
        if own.shape != other.shape:
            raise AtlasError(f"{name!r} lies on other samples or steps than the field does.")
        other.geometries = own.geometries
    used = {"field_name": name, "field_units": stacks[0].units}
    provenance = fields.provenance.after("fields", used)
    return replace(fields, stacks=stacks, provenance=provenance, subtracted=None)


def _reopened(fields: Collection, changed: Callable[[FieldSettings], FieldSettings]) -> list[Stack]:
    @cache
    def by_place(open: Any, settings: FieldSettings) -> dict[Any, Stack]:
        with muted():
            return {own.opening and own.opening.place: own for own in opened(open, settings)}

    stacks = []
    for stack in fields.stacks:
        if not (opening := stack.opening):
            raise AtlasError("These fields have no other arrays. Give a file or an xarray Dataset.")
        if not (found := by_place(opening.open, changed(opening.settings)).get(opening.place)):
            raise AtlasError("Some of the members' steps lack that array. Leave those out.")
        stacks.append(copy(found))
        stacks[-1].path, stacks[-1].clock = stack.path, stack.clock
    return stacks
