"""Volumes from their layers: where they lie, and how flat members are piled up into them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from morse_atlas.core.analysis.series import numbers_of, rows_by
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.geometry import Geometry, piled
from morse_atlas.core.members import PLACE, MemberTable


def volume_geometry(
    layers: Sequence[Geometry], heights: np.ndarray | int, spacing: float
) -> tuple[Geometry, slice | np.ndarray]:
    """Where a volume lies, and the order of its layers in which z ascends.

    heights: those of layers that have no places of their own; or their number, if none are stated.
    spacing: the user's word on the distance between layers, or 0.
    """
    first, last = layers[0], layers[-1]
    way = last.points(*np.zeros(2)) - first.points(*np.zeros(2))
    if way.any() and not spacing:
        order = slice(None, None, 1 if way[np.abs(way).argmax()] > 0 else -1)
        return piled(layers[order]), order
    count = heights if isinstance(heights, int) else len(heights)
    z = np.arange(count) * (spacing or float(np.mean(first.sides / first.shape)))
    if not isinstance(heights, int) and len(np.unique(heights[np.isfinite(heights)])) == count:
        z = z * np.sign(heights[-1] - heights[0]) if spacing else heights.astype(float)
    normal = np.abs(np.cross(*first.basis))
    if np.all(np.diff(z) > 0):
        return first.extruded(z, normal), slice(None)
    return first.extruded(np.sort(z), normal), np.argsort(z)


class _Pile(Stack):
    """One volume of flat members."""

    def __init__(self, layers: Collection, heights: np.ndarray | int, spacing: float) -> None:
        if np.ptp(layers.sizes, axis=0).any():
            raise AtlasError("The slices of one volume differ in size.")
        super().__init__((1, len(layers), *layers.sizes[0]))
        geometry, order = volume_geometry(
            [*map(layers.geometry, range(len(layers)))], heights, spacing
        )
        self._layers, self.geometries = layers.take(np.arange(len(layers))[order]), [geometry]
        self.path, self.clock = layers.stacks[0].path, layers.stacks[0].clock
        self.linked = [stack.path for stack in layers.stacks if stack.path]
        self.threadsafe = all(stack.threadsafe for stack in layers.stacks)

    def read(self, indices: np.ndarray) -> np.ndarray:
        layers = replace(self._layers)  # A copy, which keeps nothing that it has read.
        return np.concatenate([*map(layers.read, layers.batches())])[np.newaxis]


def as_volumes(collection: Collection, spacing: float) -> Collection:
    """Flat members that differ only in their level, such as a folder of pictures, become one."""
    if collection.dimensions == 3:
        return collection
    columns = collection.columns
    levels = [name for name in columns.named("level") if len(np.unique(columns[name])) > 1]
    if not levels:
        raise AtlasError(
            "The fields are flat and have no slices or levels, so they make no volumes. Leave"
            " volumes off, or set axes to say which axis is z."
        )
    level = "Slice" if "Slice" in levels else levels[-1]
    others = [columns[name] for name in columns.without(level).named(*PLACE, "time")]
    piles = sorted(rows_by(numbers_of(others, len(collection))), key=np.min)
    is_measured = level != "Slice" and columns[level].dtype.kind in "iuf"
    stacks = [
        _Pile(collection.take(rows), columns[level][rows] if is_measured else len(rows), spacing)
        for rows in (rows[np.argsort(columns[level][rows], kind="stable")] for rows in piles)
    ]
    known: MemberTable = columns.without(level, "MemberId").take(np.array([*map(np.min, piles)]))
    return replace(Collection.of(stacks).with_columns(known), provenance=collection.provenance)
