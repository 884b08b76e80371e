"""NIfTI and MRC volumes. Their own libraries say how their axes lie in the world."""

import warnings
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.lib.recfunctions import structured_to_unstructured

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.decoding import labelled, lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack, stacks_of
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.raw import RawArray

_IMOD_STAMP = 1146047817


def nifti_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    nibabel, version = require("nibabel", "Reading NIfTI"), path.stat().st_mtime_ns
    image = _image(path, version)
    header, stored = image.header, image.get_data_dtype()
    if stored.kind == "c" or image.ndim > 5:
        raise AtlasError(f"It holds {stored} shaped {image.shape}, not fields of real numbers.")
    *space, times, parts = (*image.shape, 1, 1, 1, 1)[:5]
    length, clock = (unit.replace("unknown", "") for unit in header.get_xyzt_units())
    # The axes of the array, as the world's z, y and x.
    ways = nibabel.io_orientation(image.affine)
    order = np.argsort(ways[:, 0])[::-1].tolist()
    affine = image.affine @ nibabel.orientations.inv_ornt_aff(ways, space)
    shape = times, *(space[k] for k in order), len(stored) or parts
    read = partial(_read_nifti, path, version, order, ways[:, 1].astype(int).tolist())
    ends = "time" if times > 1 else "dim_0", "rgb" if stored.names else "component"
    array = _placed("NIFTI", ends, lazy(shape, "f4", read), affine, length)
    if times > 1:
        at = header["toffset"] + np.arange(times) * float(header["pixdim"][4] or 1)
        array.coords["time"] = "time", at, {"units": clock}
    stacks = stacks_of(array, settings)
    stacks[0].threadsafe = False  # A compressed file is unpacked as a stream.
    return stacks


@lru_cache(2)
def _image(path: Path, _version: int) -> Any:
    return require("nibabel", "Reading NIfTI").load(path, mmap=False, keep_file_open=True)


def _read_nifti(path: Path, version: int, order: list[int], ways: list[int], key: Any) -> Any:
    proxy = _image(path, version).dataobj
    shape = (*proxy.shape, 1, 1, 1, 1)[:5]
    spans = [range(shape[k])[:: ways[k]][key[1 + order.index(k)]] for k in range(3)]
    block = proxy[(*(slice(min(s), max(s) + 1) for s in spans), key[0])[: proxy.ndim]]
    block = block.reshape(*map(len, spans), -1, shape[4])
    block = structured_to_unstructured(block[..., 0]) if block.dtype.names else block
    return block[:: ways[0], :: ways[1], :: ways[2]].transpose(3, *order, 4)[..., key[4]]


def mrc_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    mrcfile = require("mrcfile", "Reading MRC")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Older programs leave out the stamps of the format.
        with mrcfile.open(path, permissive=True, header_only=True) as file:
            header, steps = file.header, np.array(file.voxel_size.tolist())
    dtype = mrcfile.utils.data_dtype_from_header(header)
    shape = (1, 1, *map(int, mrcfile.utils.data_shape_from_header(header)), 1)[-5:]
    stamp, flags = np.frombuffer(header.tobytes(), header.dtype["mode"], 2, 152)
    if dtype == np.int8 and stamp == _IMOD_STAMP and not flags & 1:
        dtype = np.dtype(np.uint8)
    axes = [int(header[key]) for key in ("maps", "mapr", "mapc")]
    axes = axes if any(axes) else [3, 2, 1]
    if dtype.kind == "c" or sorted(axes) != [1, 2, 3]:
        raise AtlasError(f"It holds {dtype} along the axes {axes}, which is no volume of numbers.")
    stored = RawArray(path, 1024 + int(header.nsymbt), shape, dtype)
    order = [0, *(1 + axes.index(axis) for axis in (3, 2, 1)), 4]
    # The edges of the unit cell, with a along x and b in the plane of x and y.
    a, b, c = (np.cos(np.radians(angle or 90)).round(12) for angle in header.cellb.tolist())
    edges = np.linalg.cholesky([[1, c, b], [c, 1, a], [b, a, 1]]).T * np.where(steps > 0, steps, 1)
    starts = np.array([header.nzstart, header.nystart, header.nxstart])[np.argsort(axes)]
    origin = np.array(header.origin.tolist())
    affine = np.column_stack([edges, origin if origin.any() else edges @ starts])
    values = lazy(tuple(shape[k] for k in order), dtype, partial(_turned, stored, order))
    units = "angstrom" if steps[0] > 0 else ""
    return stacks_of(_placed("MRC", ("run", "component"), values, affine, units), settings)


def _turned(stored: RawArray, order: list[int], key: Any) -> np.ndarray:
    return stored[tuple(key[k] for k in np.argsort(order))].transpose(order)


def _placed(name: str, ends: Any, values: Any, affine: np.ndarray, units: str) -> xr.DataArray:
    """Place (ends[0], z, y, x, ends[1]) by an affine map of the indices along x, y and z."""
    dims, edges = (ends[0], "Slice", "y", "x", ends[1]), affine[:3, 2::-1].T
    steps, stated = np.linalg.norm(edges, axis=1), {"units": units}
    along = zip("zyx", dims[1:], steps, values.shape[1:], strict=False)
    at = {n: xr.Variable(dim, step * np.arange(size), stated) for n, dim, step, size in along}
    placed = {"grid_origin": affine[:3, 3], "grid_directions": edges / steps[:, np.newaxis]}
    return labelled(xr.Variable(dims, values, placed), at, name)
