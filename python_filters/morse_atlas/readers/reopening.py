"""The fields of a saved result, in its order, whichever release read them for it."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack, StandIn
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.tables import Columns, take_rows
from morse_atlas.readers.file_names import FileNames, paths_in

CHANGED = "The input files have changed since this map was made."


class Turned(StandIn):
    """Another stack with its last three axes in another order, and some of them reversed."""

    def __init__(self, source: Stack, order: Sequence[int], flips: Sequence[int]) -> None:
        super().__init__(source)
        self.source, self.path, self.threadsafe = source, source.path, source.threadsafe
        first = len(source.shape) - 3
        self._order = *range(first), *(first + axis for axis in order)
        self._flips = [first + axis for axis in flips]
        if self._order[0]:
            raise AtlasError(CHANGED)  # Other slices would be other members.
        self.shape = tuple(source.shape[axis] for axis in self._order)
        axes = [np.arange(source.shape[0]), *source.geometry(0).axes]
        axes = [axes[old] for old in self._order]
        *z, y, x = [a[-1] - a[::-1] if k in self._flips else a for k, a in enumerate(axes)][1:]
        self.geometries = [Geometry(y, x).extruded(z[0]) if z else Geometry(y, x)]

    def read(self, indices: np.ndarray) -> np.ndarray:
        indices = self.shape[0] - 1 - indices[::-1] if 0 in self._flips else indices
        return np.flip(self.source.read(indices).transpose(self._order), self._flips).copy()


def in_saved_order(fields: Collection, saved: Columns) -> Collection:
    """Whole fields, matched by their files. Those of one file keep their order."""
    if "Field" in saved and "CropX" in saved:
        saved = take_rows(saved, np.unique(saved["Field"], return_index=True)[1])
    paths = np.array([str(stack.path or "") for stack in fields.stacks], object)
    paths = paths[fields.windows["stack"]].tolist()
    lost = {PurePath(name).name for name in {*saved.get("File", ())}} - {""}
    if len(fields) != len(saved["MemberId"]) or lost - {PurePath(path).name for path in {*paths}}:
        raise AtlasError(CHANGED)
    rows = np.arange(len(fields))
    ours, theirs = FileNames(paths).matched(paths_in(saved) or [""] * len(paths))
    if sorted(ours) == sorted(theirs):
        rows[sorted(rows, key=theirs.__getitem__)] = sorted(rows, key=ours.__getitem__)
    return fields.take(rows)
