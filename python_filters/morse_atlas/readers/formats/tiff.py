"""TIFF pictures and stacks, with the axes that tifffile finds in them."""

import math
import re
import struct
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
import xarray as xr
from tifffile import PHOTOMETRIC

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.colours import brightness
from morse_atlas.core.fields.decoding import decoded, labelled, lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.names import ends_in_components, unnamed
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log
from morse_atlas.readers.formats.pictures import picture_coordinates
from morse_atlas.readers.formats.raw import RawArray

_COLOURED = (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, PHOTOMETRIC.SEPARATED)
_NAMES = {"T": "Time", "C": "Channel", "S": "Band", "Z": "Slice", "I": "", "Q": ""}
_TIFF_DATA = re.compile(r"(?s)<TiffData[^>]*[^/]>.*?</TiffData>")
_GEOGRAPHIC = 2  # GeoTIFF's model of longitudes and latitudes.


def tiff_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    with tifffile.TiffFile(path) as file:
        _check_whole(file)
        whole = file.ome_metadata or ""
        if len({*re.findall('FileName="(.*?)"', whole)}) < 2:
            return [LabelledStack([_array(path, file, settings)], settings)]
    # Each file of an OME set describes the whole set, but stands for its own pages here.
    own = [f'"{path.name}"', *re.findall('<OME[^>]* UUID="(.+?)"', whole)]
    part = _TIFF_DATA.sub(lambda found: found[0] * any(name in found[0] for name in own), whole)
    with tifffile.TiffFile(path, omexml=part) as file:
        return [LabelledStack([_array(path, file, settings, is_part=True)], settings)]


def _check_whole(file: tifffile.TiffFile) -> None:
    """tifffile only logs a broken chain of pages, and would return the first few."""
    handle, layout = file.filehandle, file.tiff
    handle.seek(file.pages.next_page_offset or 0)
    if struct.unpack(layout.offsetformat, handle.read(layout.offsetsize))[0]:
        raise AtlasError("It ends before its last page. Copy it again.")
    claimed = (file.imagej_metadata or {}).get("images", 0)
    if claimed > len(file.pages) and not file.series[0].is_truncated:
        raise AtlasError(f"It ends before the last of its {claimed} images. Copy it again.")


def _array(path: Path, file: Any, settings: FieldSettings, is_part: bool = False) -> xr.DataArray:
    """Series of one shape belong together: many programs write each page as a series."""
    alike: dict[str, list[Any]] = {}
    for series in (s for s in file.series if not (s.keyframe.is_reduced or s.keyframe.is_mask)):
        alike.setdefault("x".join(map(str, series.shape[::-1])), []).append(series)
    alike = {"picture": alike.popitem()[1]} if len(alike) == 1 else alike
    first, *_ = group = alike[chosen(dict.fromkeys(alike, Candidate()), settings)[0]]
    shape, page = (len(group), *first.shape), first.keyframe
    dims, coordinates = _axes(file, first)
    dims = ["Series" if file.is_ome and first.ndim > 2 else "dim_0", *dims]
    if len(group) == 1 and not is_part and first.dataoffset is not None:
        stored = first.dtype.newbyteorder(file.byteorder)
        read: Any = RawArray(path, first.dataoffset, shape, stored).__getitem__
    else:
        numbers = np.array([-1 if p is None else p.index for series in group for p in series])
        outer = next(k for k in range(len(shape), -1, -1) if math.prod(shape[:k]) == len(numbers))
        numbers = numbers.reshape(shape[:outer])
        for k, places in enumerate(map(np.unique, np.nonzero(numbers >= 0))):
            if is_part and len(places) < shape[k]:
                whole = coordinates.get(dims[k], xr.Variable(dims[k], np.arange(shape[k])))
                numbers, coordinates[dims[k]] = numbers.take(places, k), whole[places]
        if numbers.min() < 0:
            raise AtlasError("It lacks some of the pages that its description lists.")
        shape = numbers.shape + shape[outer:]
        read = partial(_read_pages, path, numbers, shape)
    dtype, palette, white = first.dtype, None, None
    # In a microscope's file, a colour map is only how the values were displayed.
    is_display = file.is_imagej or file.is_ome or page.bitspersample > 8
    if page.photometric == PHOTOMETRIC.PALETTE and not is_display:
        log.info("The picture has a palette; its brightness is used.")
        palette = brightness(page.colormap.T >> (8 if page.colormap.max() > 255 else 0))
    is_ink = page.photometric in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.SEPARATED)
    if is_ink and dtype.kind == "u" and not file.is_imagej:
        white = 2**page.bitspersample - 1
    field = xr.Variable(dims, lazy(shape, dtype, read))
    if nodata := page.tags.valueof("GDAL_NODATA"):
        field.attrs["_FillValue"] = nodata
        field = decoded(field)
    if palette is not None or white is not None:
        has_black = page.photometric == PHOTOMETRIC.SEPARATED and first.axes[-1] == "S"
        toned = partial(_brightness_of, field, palette, white, has_black)
        field = xr.Variable(dims, lazy(shape, float, toned))
    return labelled(field, coordinates, "picture")


def _axes(file: Any, series: Any) -> tuple[list[str], dict[str, xr.Variable]]:
    """The names of a series' dimensions, and their coordinates."""
    page, letters, shape = series.keyframe, series.axes, series.shape
    names = _NAMES | {"V": "component"}
    if set(letters) <= set("QYX") and ends_in_components(shape):
        letters = letters[1:] + "V"  # An array of short vectors that was saved without its axes.
    if not {"Y", "X"} <= set(letters):
        return [*unnamed(len(shape) + 1)[1:]], {}
    steps, sizes = _steps(file, page), dict(zip(letters, shape, strict=True))
    orientation, spacing = int(page.tags.valueof("Orientation", 1)), [steps.get(k, 1) for k in "YX"]
    coordinates = picture_coordinates([sizes["Y"], sizes["X"]], orientation, spacing)
    names["Y"], names["X"] = coordinates
    coordinates |= _on_earth(file.geotiff_metadata, sizes) if page.is_geotiff else {}
    for letter in steps.keys() & sizes.keys() & {"T", "Z"}:
        values = steps[letter] * np.arange(sizes[letter])
        coordinates["Time" if letter == "T" else "z"] = xr.Variable(names[letter], values)
    if file.is_shaped and letters[-1] != "S" and series.dtype != np.uint8:
        names["S"] = ""  # tifffile takes a stack of three or four for colours.
    elif page.photometric in _COLOURED or any(page.extrasamples):
        names["S"] = "rgb"
    found = (names.get(k, tifffile.TIFF.AXES_NAMES.get(k, k).title()) for k in letters)
    return [name or f"dim_{k}" for k, name in enumerate(found, 1)], coordinates


def _steps(file: tifffile.TiffFile, page: Any) -> dict[str, float]:
    """The spacing along X, Y, Z and T, where a microscope's software has noted it."""
    steps: dict[str, Any] = {}
    if file.is_ome:
        keys = {k: f"PhysicalSize{k}" for k in "XYZ"} | {"T": "TimeIncrement"}
        found = {k: re.search(f' {key}="(.+?)"', file.ome_metadata) for k, key in keys.items()}
        steps = {k: match[1] for k, match in found.items() if match}
    elif noted := file.imagej_metadata:
        steps = {k: 1 / dots for k, dots in zip("XY", page.resolution, strict=True) if dots}
        steps |= {"T": noted.get("finterval", 0), "Z": noted.get("spacing", 0)}
    return {k: float(step) for k, step in steps.items() if float(step) > 0}


def _on_earth(tags: dict[str, Any], sizes: dict[str, int]) -> dict[str, xr.Variable]:
    if not tags.keys() >= {"ModelPixelScale", "ModelTiepoint"}:
        return {}
    (dx, dy, _), (i, j, _, x, y) = tags["ModelPixelScale"], np.ravel(tags["ModelTiepoint"])[:5]
    is_geographic = tags.get("GTModelTypeGeoKey") == _GEOGRAPHIC
    north, east = ({"units": f"degrees_{to}"} if is_geographic else {} for to in ("north", "east"))
    ys, xs = y - (np.arange(sizes["Y"]) + 0.5 - j) * dy, x + (np.arange(sizes["X"]) + 0.5 - i) * dx
    return {"y": xr.Variable("y", ys, north), "x": xr.Variable("x", xs, east)}


def _read_pages(path: Path, numbers: np.ndarray, shape: tuple[int, ...], key: tuple) -> np.ndarray:
    wanted = numbers[key[: numbers.ndim]]
    with tifffile.TiffFile(path, is_ome=False) as file:
        block = np.stack([file.pages[k].asarray(maxworkers=1) for k in wanted.ravel().tolist()])
    return block.reshape(wanted.shape + shape[numbers.ndim :])[(..., *key[numbers.ndim :])]


def _brightness_of(
    stored: Any, palette: Any, white: int | None, has_black: bool, key: tuple
) -> np.ndarray:
    """A palette's brightness, or the light that ink leaves."""
    values = stored[key].values
    if palette is not None:
        return palette[np.nan_to_num(values).astype(np.uint8)] + 0 * values
    values = white - values
    return values * (values[..., 3:4] / white) if has_black else values
