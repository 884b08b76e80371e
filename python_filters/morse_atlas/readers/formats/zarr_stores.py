"""Zarr's arrays, groups and pyramids, with the metadata of xarray and of OME."""

import json
import os
import struct
from base64 import b64decode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.decoding import lazy
from morse_atlas.core.fields.names import unnamed
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.groups import stacks_in

_MOVES = "coordinateTransformations"
_OME_AXES = {"t": "time", "c": "channel"}


def zarr_stacks(path: Path, settings: FieldSettings) -> Sequence[Stack]:
    """A part of a store is read within the whole, which holds its coordinates."""
    zarr, root = require("zarr", "Reading Zarr"), path
    while any((root.parent / name).exists() for name in (".zgroup", "zarr.json")):
        root = root.parent
    nodes, variables = dict(_nodes(root)), {}
    for name, node in ((name, node) for name, node in nodes.items() if "shape" in node):
        array, stated = zarr.open_array(str(root / name), mode="r"), node["attributes"]
        dims = stated.pop("_ARRAY_DIMENSIONS", node.get("dimension_names"))
        if dims and node["zarr_format"] == 2 and node["fill_value"] is not None:
            stated.setdefault("_FillValue", array.fill_value)
        elif isinstance(fill := stated.get("_FillValue"), str) and array.dtype.kind == "f":
            stated["_FillValue"] = struct.unpack("<d", b64decode(fill))[0]  # As xarray writes it.
        if not (dims and all(dims)):
            dims = [name.rpartition("/")[2]] if array.ndim == 1 else unnamed(array.ndim)
        values = array[...].astype(object) if array.dtype.kind == "T" else None
        values = lazy(array.shape, array.dtype, array.__getitem__) if values is None else values
        variables[name or "array"] = xr.Variable(dims, values, stated)
    part = f"{path.relative_to(root).as_posix()}/".removeprefix("./")
    if part[:-1] in variables and not settings.array:
        settings = replace(settings, array=part[:-1])
    left_out = _placed_pyramids(nodes, variables, part)
    for name, variable in [*variables.items()] if not settings.array else ():
        if f"{name}/".startswith(left_out) or not (name.startswith(part) or variable.ndim < 2):
            del variables[name]
    return stacks_in(variables, settings, numbered=not left_out)


def _nodes(root: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the metadata of each group and array, in either version of the format."""
    for folder, inner, names in os.walk(root):
        node: dict[str, Any] = {"attributes": {}}
        for name in {".zarray", ".zattrs", "zarr.json"} & {*names}:
            described = json.loads(Path(folder, name).read_bytes())
            node |= {"attributes": described} if name == ".zattrs" else described
        if 'pickle"' in json.dumps(node | {"attributes": None}):
            raise AtlasError("It holds pickles, which are never loaded. Save numbers and text.")
        inner[:] = [] if "shape" in node else sorted(inner)  # Below an array there are only chunks.
        yield "/".join(Path(folder).relative_to(root).parts), node


def _placed_pyramids(nodes: Any, variables: dict[str, Any], part: str) -> tuple[str, ...]:
    """Give each level its axes, and return the coarser levels and labels below a part."""
    left_out = []
    for group, node in nodes.items():
        stated, home = node["attributes"].get("ome", node["attributes"]), f"{group}/".lstrip("/")
        pyramids = stated.get("multiscales")
        for pyramid in pyramids if isinstance(pyramids, list) else ():
            axes = pyramid.get("axes", "tczyx")
            others = "labels", *(level["path"] for level in pyramid["datasets"][1:])
            left_out += [f"{home}{name}/" for name in others if home.startswith(part)]
            for level in (own for own in pyramid["datasets"] if home + own["path"] in variables):
                moves = [*level.get(_MOVES, ()), *pyramid.get(_MOVES, ())]
                variables |= _placed(home + level["path"], variables, axes, moves)
    return tuple(left_out)


def _placed(name: str, variables: dict[str, Any], axes: Any, moves: list[Any]) -> dict[str, Any]:
    field, found = variables[name], {}
    axes = [{"name": axis} if isinstance(axis, str) else axis for axis in axes][-field.ndim :]
    field.dims = [_OME_AXES.get(axis["name"], axis["name"]) for axis in axes]
    for k, (dim, size) in enumerate(field.sizes.items()):
        at = np.arange(size)
        for move in moves if dim != "channel" else ():
            at = at * move.get("scale", [1] * 9)[k] + move.get("translation", [0] * 9)[k]
        found[f"{name}/{dim}"] = xr.Variable(dim, at, {"units": axes[k].get("unit", "")})
    return found
