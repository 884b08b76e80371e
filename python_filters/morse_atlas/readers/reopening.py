"""The fields of a saved result, in its order, whichever release read them for it."""

from pathlib import PurePath

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.migration import readings as readings
from morse_atlas.core.tables import Columns, take_rows
from morse_atlas.readers.file_names import FileNames, paths_in

CHANGED = "The input files have changed since this map was made."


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
