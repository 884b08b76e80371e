"""TIFF pictures and stacks."""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tifffile

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.variables import Variable, Variables
from morse_atlas.readers.formats.pictures import top_down


def tiff_variables(path: Path) -> Variables:
    with tifffile.TiffFile(path) as file:
        _check_whole(file)
        claimed = (file.imagej_metadata or {}).get("images", 0)
        if file.series[0].is_truncated:
            return {"picture": _imagej_stack(path, file.series[0].shape)}
        if claimed > len(file.pages):
            raise AtlasError(f"It ends before the last of its {claimed} images. Copy it again.")
        groups = _pages_by_size(file)
    names = ["picture"] if len(groups) == 1 else [f"{w}x{h}" for h, w, _ in groups]
    return {name: _pages(path, *group) for name, group in zip(names, groups.items(), strict=True)}


def _check_whole(file: tifffile.TiffFile) -> None:
    """tifffile only logs a broken chain of pages, and would return the first few."""
    handle, layout = file.filehandle, file.tiff
    handle.seek(file.pages.next_page_offset or 0)
    if struct.unpack(layout.offsetformat, handle.read(layout.offsetsize))[0]:
        raise AtlasError("It ends before its last page. Copy it again.")


def _pages_by_size(file: tifffile.TiffFile) -> dict[tuple[int, int, int], list[int]]:
    groups: dict[tuple[int, int, int], list[int]] = {}
    for number, page in enumerate(file.pages):
        if not page.is_reduced:
            bands = 3 if page.photometric.name == "PALETTE" else page.samplesperpixel
            groups.setdefault((page.imagelength, page.imagewidth, bands), []).append(number)
    return groups


def _pages(path: Path, size: tuple[int, int, int], numbers: Sequence[int]) -> Variable:
    def values(page: tifffile.TiffPage) -> np.ndarray:
        pixels = page.asarray()
        if page.photometric.name == "PALETTE":
            pixels = page.colormap.T[pixels] >> (8 if page.colormap.max() > 255 else 0)
        elif page.axes.startswith("S"):
            pixels = np.moveaxis(pixels, 0, -1)
        if page.tags.valueof("Orientation") == tifffile.ORIENTATION.BOTLEFT:
            pixels = pixels[::-1]
        return np.ma.masked_equal(pixels, page.nodata) if "GDAL_NODATA" in page.tags else pixels

    def read(indices: np.ndarray) -> np.ndarray:
        with tifffile.TiffFile(path) as file:
            return np.ma.stack([values(file.pages[numbers[index]]) for index in indices])

    height, width, bands = size
    shape = len(numbers), height, width
    return Variable(shape, read, bands, top_down(height, width), is_picture=True)


def _imagej_stack(path: Path, shape: Sequence[int]) -> Variable:
    """Past 4 GB, ImageJ describes only the first page and lets the others follow it."""
    *_, height, width = shape

    def read(indices: np.ndarray) -> np.ndarray:
        return tifffile.memmap(path, mode="r").reshape(-1, height, width)[indices]

    count = int(np.prod(shape[:-2]))
    return Variable((count, height, width), read, axes=top_down(height, width))
