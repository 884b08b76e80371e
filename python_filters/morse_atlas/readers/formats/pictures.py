"""PNG and JPEG. A picture stands as a viewer shows it, so its top row is its highest y."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import xarray as xr
from PIL import ExifTags, Image

from morse_atlas.core.fields.decoding import labelled, lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack, stacks_of
from morse_atlas.core.fields.settings import FieldSettings

# For each value of the tag Orientation: the way in which the rows, and the columns, follow.
_EXIF_ORIENTATIONS = dict(
    enumerate(["-y +x", "-y -x", "+y -x", "+y +x", "+x -y", "-x -y", "-x +y", "+x +y"], 1)
)


def picture_coordinates(
    sizes: Sequence[int], orientation: int, spacing: Sequence[float] = (1, 1)
) -> dict[str, xr.Variable]:
    """Return the coordinates of a picture's rows and then its columns, as they are stored."""
    turn = _EXIF_ORIENTATIONS.get(orientation, _EXIF_ORIENTATIONS[1])
    ways = zip(turn.split(), sizes, spacing, strict=True)
    return {w[1]: xr.Variable(w[1], d * np.arange(n)[:: int(w[0] + "1")]) for w, n, d in ways}


def picture_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    with Image.open(str(path)) as picture:
        mode = "RGB" if picture.mode in ("P", "PA", "CMYK", "YCbCr") else picture.mode
        stored = str(picture.tile[0][3]) if picture.format == "PNG" else ""
        tags = picture.getexif() if "exif" in picture.info else {}  # Else a PNG is read whole.
        shape = picture.height, picture.width, 3 if mode.startswith("RGB") else 1
    coordinates = picture_coordinates(shape[:2], tags.get(ExifTags.Base.Orientation, 1))
    # Pillow would keep only 8 bits of each colour, and is the slowest of the three.
    codec = "png" if ";16" in stored else "spng" if stored in ("L", "RGB", "RGBA") else ""
    values = lazy(shape, "u2" if ";16" in stored else "u1", partial(_read, path, codec, mode))
    field = xr.Variable((*coordinates, "rgb"), values)
    return stacks_of(labelled(field, coordinates, "picture"), settings)


def _read(path: Path, codec: str, mode: str, key: Any) -> np.ndarray:
    if codec:
        pixels = getattr(imagecodecs, f"{codec}_decode")(path.read_bytes())
    else:
        with Image.open(str(path)) as picture:
            pixels = np.asarray(picture if picture.mode == mode else picture.convert(mode))
    pixels, colours = np.atleast_3d(pixels), 3 if mode.startswith("RGB") else 1
    # Pillow announces grey with alpha as colour.
    return (pixels[..., [0] * colours] if pixels.shape[2] < colours else pixels[..., :colours])[key]
