"""TIFF pictures and stacks, with the axes that tifffile finds in them."""

import math
import re
import struct
from functools import partial
from html import unescape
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
_PIXEL_IS_POINT = 2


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
    """Return the names of a series' dimensions, and their coordinates."""
    page, letters, shape = series.keyframe, series.axes, series.shape
    names = _NAMES | {"V": "component"}
    if set(letters) <= set("QYX") and ends_in_components(shape):
        letters = letters[1:] + "V"  # An array of short vectors that was saved without its axes.
    if not {"Y", "X"} <= set(letters):
        return [*unnamed(len(shape) + 1)[1:]], {}
    (steps, units), sizes = _steps(file, page), dict(zip(letters, shape, strict=True))
    orientation, spacing = int(page.tags.valueof("Orientation", 1)), [steps.get(k, 1) for k in "YX"]
    coordinates = picture_coordinates([sizes["Y"], sizes["X"]], orientation, spacing)
    names["Y"], names["X"] = coordinates
    for letter in "YX":
        coordinates[names[letter]].attrs["units"] = units.get(letter, "")
    coordinates = (page.is_geotiff and _on_earth(file.geotiff_metadata, sizes)) or coordinates
    for letter in steps.keys() & sizes.keys() & {"T", "Z"}:
        at = xr.Variable(names[letter], steps[letter] * np.arange(sizes[letter]))
        at.attrs["units"] = units[letter]
        coordinates["Time" if letter == "T" else "z"] = at
    if file.is_shaped and letters[-1] != "S" and series.dtype != np.uint8:
        names["S"] = ""  # tifffile takes a stack of three or four for colours.
    elif page.photometric in _COLOURED or any(page.extrasamples):
        names["S"] = "rgb"
    found = (names.get(k, tifffile.TIFF.AXES_NAMES.get(k, k).title()) for k in letters)
    return [name or f"dim_{k}" for k, name in enumerate(found, 1)], coordinates


def _steps(file: tifffile.TiffFile, page: Any) -> tuple[dict[str, float], dict[str, str]]:
    """Return the spacing and the units along X, Y, Z and T, as a microscope's software noted."""
    steps: dict[str, Any] = {}
    if file.is_ome:
        pixels = re.findall(r"<(?:\w+:)?Pixels[^>]*", file.ome_metadata)[0]
        noted = dict(re.findall(r'\s(\w+)="(.*?)"', pixels))
        keys = {k: f"PhysicalSize{k}" for k in "XYZ"} | {"T": "TimeIncrement"}
        steps = {k: noted.get(key, 0) for k, key in keys.items()}
        units = {k: unescape(noted.get(f"{keys[k]}Unit", "s" if k == "T" else "µm")) for k in keys}
    elif noted := file.imagej_metadata or {}:
        steps = {k: 1 / dots for k, dots in zip("XY", page.resolution, strict=True) if dots}
        # ImageJ leaves out the spacing of a calibrated stack if it is 1.
        steps |= {"T": noted.get("finterval", 0), "Z": noted.get("spacing", "unit" in noted)}
        units = {k: str(noted.get(f"{k.lower()}unit", noted.get("unit", ""))) for k in "XYZ"}
        units = {k: unit.replace("\\u00B5", "µ") for k, unit in units.items()}
        units["T"] = noted.get("tunit", "s")
    steps = {k: float(step) for k, step in steps.items() if float(step) > 0}
    return steps, {k: units[k] for k in steps}


def _on_earth(tags: dict[str, Any], sizes: dict[str, int]) -> dict[str, xr.Variable]:
    """Return the places of a GeoTIFF's pixels: a row and a column, or planes if it is turned."""
    if "ModelTransformation" in tags:
        matrix = np.reshape(tags["ModelTransformation"], (4, 4))[:2, [0, 1, 3]]
    elif tags.keys() >= {"ModelPixelScale", "ModelTiepoint"}:
        (dx, dy, _), (i, j, _, x, y) = tags["ModelPixelScale"], np.ravel(tags["ModelTiepoint"])[:5]
        matrix = np.array([[dx, 0, x - i * dx], [0, -dy, y + j * dy]])
    else:
        return {}
    half = 0 if tags.get("GTRasterTypeGeoKey") == _PIXEL_IS_POINT else 0.5
    i, j = (xr.Variable(dim, np.arange(sizes[dim.upper()]) + half) for dim in "xy")
    is_turned, found = matrix[0, 1] or matrix[1, 0], {}
    for dim, to, (a, b, c) in zip("xy", ("east", "north"), matrix, strict=True):
        at = b * j + a * i + c if is_turned else a * i + c if dim == "x" else b * j + c
        if tags.get("GTModelTypeGeoKey") == _GEOGRAPHIC:
            at.attrs["units"] = f"degrees_{to}"
        found[f"{to}ing" if is_turned else dim] = at
    return found


def _read_pages(path: Path, numbers: np.ndarray, shape: tuple[int, ...], key: Any) -> np.ndarray:
    wanted = numbers[key[: numbers.ndim]]
    with tifffile.TiffFile(path, is_ome=False) as file:
        block = np.stack([file.pages[k].asarray(maxworkers=1) for k in wanted.ravel().tolist()])
    return block.reshape(wanted.shape + shape[numbers.ndim :])[(..., *key[numbers.ndim :])]


def _brightness_of(
    stored: Any, palette: Any, white: int | None, has_black: bool, key: Any
) -> np.ndarray:
    """Return a palette's brightness, or the light that ink leaves."""
    values = stored[key].values
    if palette is not None:
        return palette[np.nan_to_num(values).astype(np.uint8)] + 0 * values
    values = white - values
    return values * (values[..., 3:4] / white) if has_black else values
