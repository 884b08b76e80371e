"""TIFF pictures and stacks, with the axes that OME, ImageJ and tifffile itself write."""

import math
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.labelled import (
    DEGREES_EAST,
    DEGREES_NORTH,
    Axis,
    Key,
    Read,
    Variable,
    Variables,
    plain_axes,
)
from morse_atlas.core.fields.packing import Packing
from morse_atlas.core.fields.variable_stack import brightness
from morse_atlas.readers.formats.pictures import picture_axes
from morse_atlas.readers.formats.raw import RawArray

_COLOURED = (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, PHOTOMETRIC.SEPARATED)
_NAMES = {"T": "Time", "C": "Channel", "S": "Band", "Z": "", "I": "", "Q": ""}
_GEOGRAPHIC = 2  # GeoTIFF's model of longitudes and latitudes.


def tiff_variables(path: Path) -> Variables:
    with tifffile.TiffFile(path) as file:
        _check_whole(file)
        # Each file of a set describes the whole set, but stands for its own pages here.
        if not (file.is_ome and len({*re.findall('FileName="(.*?)"', file.ome_metadata)}) > 1):
            return _variables(path, file)
    with tifffile.TiffFile(path, is_ome=False) as file:
        return _variables(path, file)


def _check_whole(file: tifffile.TiffFile) -> None:
    """tifffile only logs a broken chain of pages, and would return the first few."""
    handle, layout = file.filehandle, file.tiff
    handle.seek(file.pages.next_page_offset or 0)
    if struct.unpack(layout.offsetformat, handle.read(layout.offsetsize))[0]:
        raise AtlasError("It ends before its last page. Copy it again.")
    claimed = (file.imagej_metadata or {}).get("images", 0)
    if claimed > len(file.pages) and not file.series[0].is_truncated:
        raise AtlasError(f"It ends before the last of its {claimed} images. Copy it again.")


def _variables(path: Path, file: tifffile.TiffFile) -> Variables:
    """Series of one shape are one array: many programs write each page as a series."""
    alike: dict[tuple, list[Any]] = {}
    for series in file.series:
        if not (series.keyframe.is_reduced or series.keyframe.is_mask):
            alike.setdefault((series.shape, series.axes, series.dtype), []).append(series)
    found = {
        "x".join(map(str, shape[::-1])): _variable(path, file, group)
        for (shape, *_), group in alike.items()
    }
    return {"picture": found.popitem()[1]} if len(found) == 1 else found


def _variable(path: Path, file: tifffile.TiffFile, group: Sequence[Any]) -> Variable:
    first = group[0]
    axes = [
        Axis(len(group), "Series" if file.is_ome and first.ndim > 2 else ""),
        *_axes(file, first),
    ]
    shape = len(group), *first.shape
    if len(group) == 1 and first.dataoffset is not None:
        dtype = first.dtype.newbyteorder(file.byteorder)
        read: Read = RawArray(path, first.dataoffset, shape, dtype).read
    else:
        pages = [page for series in group for page in series]
        if any(page is None for page in pages):
            raise AtlasError("It lacks some of the pages that its description lists.")
        read = partial(_read_pages, path, np.array([page.index for page in pages]), shape)
    tones = _Tones.of(file, first)
    remark = "" if tones.palette is None else "The picture has a palette; its brightness is used."
    return Variable(tuple(axes), partial(tones.read, read), remark=remark)


def _axes(file: tifffile.TiffFile, series: Any) -> list[Axis]:
    page, letters, shape = series.keyframe, series.axes, series.shape
    if set(letters) <= set("QYX") and plain_axes(shape, series.dtype)[-1].kind:
        letters = letters[1:] + "V"  # An array of short vectors that was saved without its axes.
    if not {"Y", "X"} <= set(letters):
        return list(plain_axes(shape, series.dtype))
    steps = _steps(file, page)
    sizes = dict(zip(letters, shape, strict=True))
    orientation = int(page.tags.valueof("Orientation", 1))
    plane = picture_axes(sizes["Y"], sizes["X"], orientation, [steps.get(k, 1) for k in "YX"])
    known = dict(zip("YX", _on_earth(file, plane) if page.is_geotiff else plane, strict=True))
    if "V" in letters:
        known["V"] = Axis(shape[-1], kind="component")
    if "T" in letters:
        times = steps["T"] * np.arange(sizes["T"]) if "T" in steps else None
        known["T"] = Axis(sizes["T"], "Time", "time", times)
    if "S" in letters and file.is_shaped and letters[-1] != "S" and series.dtype != np.uint8:
        known["S"] = Axis(sizes["S"])  # tifffile takes a stack of three or four for colours.
    elif "S" in letters and (page.photometric in _COLOURED or any(page.extrasamples)):
        known["S"] = Axis(sizes["S"], kind="colour")
    names = [_NAMES.get(k, tifffile.TIFF.AXES_NAMES.get(k, k).title()) for k in letters]
    return [known.get(k) or Axis(n, name) for k, n, name in zip(letters, shape, names, strict=True)]


def _steps(file: tifffile.TiffFile, page: Any) -> dict[str, float]:
    """The spacing along X, Y and T, where a microscope's software has noted it."""
    steps: dict[str, Any] = {}
    if file.is_ome:
        keys = {"X": "PhysicalSizeX", "Y": "PhysicalSizeY", "T": "TimeIncrement"}
        found = {k: re.search(f' {key}="(.+?)"', file.ome_metadata) for k, key in keys.items()}
        steps = {k: match[1] for k, match in found.items() if match}
    elif file.is_imagej:
        steps = {k: 1 / dots for k, dots in zip("XY", page.resolution, strict=True) if dots}
        steps["T"] = (file.imagej_metadata or {}).get("finterval", 0)
    return {k: float(step) for k, step in steps.items() if float(step) > 0}


def _on_earth(file: tifffile.TiffFile, plane: list[Axis]) -> list[Axis]:
    tags = file.geotiff_metadata
    if not tags.keys() >= {"ModelPixelScale", "ModelTiepoint"}:
        return plane
    (dx, dy, _), (i, j, _, x, y) = tags["ModelPixelScale"], np.ravel(tags["ModelTiepoint"])[:5]
    rows, columns = (np.arange(axis.size) + 0.5 for axis in plane)
    north, east = (
        (DEGREES_NORTH, DEGREES_EAST) if tags.get("GTModelTypeGeoKey") == _GEOGRAPHIC else ("", "")
    )
    return [
        replace(plane[0], values=y - (rows - j) * dy, units=north),
        replace(plane[1], values=x + (columns - i) * dx, units=east),
    ]


def _read_pages(
    path: Path, numbers: np.ndarray, shape: tuple[int, ...], keys: Sequence[Key]
) -> list[np.ndarray]:
    outer = next(k for k in range(len(shape), -1, -1) if math.prod(shape[:k]) == len(numbers))
    blocks = []
    with tifffile.TiffFile(path, is_ome=False) as file:
        for key in keys:
            wanted = numbers.reshape(shape[:outer])[key[:outer]]
            block = np.stack([file.pages[k].asarray(maxworkers=1) for k in wanted.ravel().tolist()])
            blocks.append(block.reshape(wanted.shape + shape[outer:])[(..., *key[outer:])])
    return blocks


@dataclass(frozen=True)
class _Tones:
    """How stored numbers become values: holes, a palette's brightness, or white as zero."""

    packing: Packing | None
    palette: np.ndarray | None
    white: int | None
    has_black_ink: bool

    @classmethod
    def of(cls, file: tifffile.TiffFile, series: Any) -> "_Tones":
        page, palette, white = series.keyframe, None, None
        nodata = page.tags.valueof("GDAL_NODATA")
        packing = Packing.of(series.dtype, {"_FillValue": nodata}) if nodata else None
        # In a microscope's file, a colour map is only how the values were displayed.
        is_display = file.is_imagej or file.is_ome or page.bitspersample > 8
        if page.photometric == PHOTOMETRIC.PALETTE and not is_display:
            palette = brightness(page.colormap.T >> (8 if page.colormap.max() > 255 else 0))
        is_ink = page.photometric in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.SEPARATED)
        if is_ink and series.dtype.kind == "u" and not file.is_imagej:
            white = 2**page.bitspersample - 1
        has_black_ink = page.photometric == PHOTOMETRIC.SEPARATED and series.axes[-1] == "S"
        return cls(packing, palette, white, has_black_ink)

    def read(self, read: Read, keys: Sequence[Key]) -> list[np.ndarray]:
        return [self._values(block) for block in read(keys)]

    def _values(self, stored: np.ndarray) -> np.ndarray:
        values = self.packing.unpacked(stored) if self.packing else stored
        if self.palette is not None:
            values = self.palette[stored.astype(np.uint8)] + 0 * values
        if self.white is None:
            return values
        values = self.white - values
        return values * (values[..., 3:4] / self.white) if self.has_black_ink else values
