"""Volumes from their layers: where they lie, and how flat members are piled up into them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Opening, Stack
from morse_atlas.core.fields.geometry import Geometry, piled
from morse_atlas.core.fields.rereading import other_array
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import START
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.time.series import numbers_of, rows_by


def volume_geometry(
    layers: Sequence[Geometry], heights: np.ndarray | int, spacing: float, is_down: bool = False
) -> tuple[Geometry, slice | np.ndarray]:
    """Return where a volume lies, and the order of its layers in which z ascends.

    heights: those of layers that have no places of their own; or their number, if none are stated.
    spacing: the user's word on the distance between layers, or 0.
    is_down: the heights count downwards, as depth does, so the highest of them comes first.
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
    z, normal = (part * (-1 if is_down else 1) for part in (z, np.abs(np.cross(*first.basis))))
    if np.all(np.diff(z) > 0):
        return first.extruded(z, normal), slice(None)
    return first.extruded(np.sort(z), normal), np.argsort(z)


class Pile(Stack):
    """One volume of flat members, given by ascending level. order: theirs, as z ascends."""

    def __init__(self, layers: Collection, level: str, spacing: float) -> None:
        if np.ptp(layers.sizes, axis=0).any():
            raise AtlasError("The slices of one volume differ in size.")
        is_measured = level != "Slice" and layers.columns[level].dtype.kind in "iuf"
        heights = layers.columns[level] if is_measured else len(layers)
        super().__init__((1, max(len(layers), 3), *layers.sizes[0]))
        self.shape = 1, len(layers), *self.shape[2:]
        first, places = layers.stacks[0], [*map(layers.geometry, range(len(layers)))]
        geometry, self.order = volume_geometry(places, heights, spacing, level in first.downward)
        self._layers, self.geometries = layers.take(np.arange(len(layers))[self.order]), [geometry]
        self.path, self.clock = first.path, first.clock
        self.linked = [stack.path for stack in layers.stacks if stack.path]
        self.name, self.units, self.length_units = first.name, first.units, first.length_units
        settings = FieldSettings(spacing_z=spacing)
        self.opening = first.opening and Opening(partial(_piled, layers, level), settings, ("", 1))
        self.threadsafe = all(stack.threadsafe for stack in layers.stacks)

    def read(self, indices: np.ndarray) -> np.ndarray:
        layers = replace(self._layers)  # A copy, which keeps nothing that it has read.
        return np.concatenate([*map(layers.read, layers.batches())])[np.newaxis]


def _piled(layers: Collection, level: str, settings: FieldSettings) -> list[Stack]:
    return [Pile(other_array(layers, settings.array), level, settings.spacing_z)]


def piles_of(columns: MemberTable) -> tuple[str, list[np.ndarray]]:
    """Return the level that varies, if any, and the rows that differ only in it, in order."""
    levels = [n for n in columns.named("level") if n != START and len(np.unique(columns[n])) > 1]
    if not levels:
        return "", []
    level = "Slice" if "Slice" in levels else levels[-1]
    # A slice's number may only repeat the depth that its file states, which then counts.
    count = len(np.unique(columns[level]))
    pairs = {name: len({*zip(columns[name], columns[level], strict=True)}) for name in levels}
    same = [name for name in levels if pairs[name] == count == len(np.unique(columns[name]))]
    level = min(same, key="Slice".__eq__)
    others = [columns[name] for name in columns.without(*same).named(*PLACE, "time")]
    piles = sorted(rows_by(numbers_of(others, len(columns[level]))), key=np.min)
    return level, [rows[np.argsort(columns[level][rows], kind="stable")] for rows in piles]


def as_volumes(collection: Collection, spacing: float) -> Collection:
    """Flat members that differ only in their level, such as a folder of pictures, become one."""
    if collection.dimensions == 3:
        return collection
    level, piles = piles_of(collection.columns)
    if min(map(len, piles), default=0) < 3:
        raise AtlasError(
            "The fields are flat and have under three slices or levels, so they make no volumes."
            " Leave volumes off."
        )
    volumes = Collection.of([Pile(collection.take(rows), level, spacing) for rows in piles])
    known = collection.columns.without(level, "MemberId").take(np.array([*map(np.min, piles)]))
    return replace(volumes.with_columns(known), provenance=collection.provenance)
