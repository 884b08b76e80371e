"""NumPy's .npy and .npz. Pickles are never loaded."""

from functools import partial
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.variables import Variables
from morse_atlas.readers.formats.layout import array_variable, is_field, taken

MAX_NPZ_BYTES = 2**33


def mapped(path: Path) -> np.ndarray:
    return np.lib.format.open_memmap(path, "r")


def npy_variables(path: Path) -> Variables:
    array = mapped(path)
    if not is_field(array.shape, array.dtype):
        raise AtlasError(
            f"It holds {array.dtype} shaped {array.shape}, not fields of real numbers."
        )
    # Mapped anew for each batch, so that the pages read are let go again.
    return {"array": array_variable(array.shape, array.dtype, lambda at: taken(mapped(path), at))}


def npz_arrays(path: Path) -> dict[str, np.ndarray]:
    with ZipFile(path) as zipped:
        if sum(part.file_size for part in zipped.infolist()) > MAX_NPZ_BYTES:
            raise AtlasError("It unpacks to over 8 GiB. Save it as .npy, which is read in batches.")
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def npz_variables(path: Path) -> Variables:
    return {
        name: array_variable(array.shape, array.dtype, partial(taken, array))
        for name, array in npz_arrays(path).items()
        if is_field(array.shape, array.dtype)
    }
