"""PNG and JPEG. A picture stands as a viewer shows it, so its top row is its highest y."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import ExifTags, Image

from morse_atlas.core.fields.labelled import Axis, Key, Variable, Variables, blocks_of

# For each value of the tag Orientation: the sides at which the first row and column belong.
_SIDES = {
    1: ("top", "left"),
    2: ("top", "right"),
    3: ("bottom", "right"),
    4: ("bottom", "left"),
    5: ("left", "top"),
    6: ("right", "top"),
    7: ("right", "bottom"),
    8: ("left", "bottom"),
}


def picture_axes(
    rows: int, columns: int, orientation: int, spacing: Sequence[float] = (1, 1)
) -> list[Axis]:
    """The axes of a picture's rows and columns as they are stored."""
    sides = _SIDES.get(orientation, _SIDES[1])
    return [
        Axis(
            size,
            kind="y" if side in ("top", "bottom") else "x",
            values=step * np.arange(size)[:: -1 if side in ("top", "right") else 1],
        )
        for size, side, step in zip((rows, columns), sides, spacing, strict=True)
    ]


def picture_variables(path: Path) -> Variables:
    with Image.open(str(path)) as picture:
        mode = "RGB" if picture.mode in ("P", "PA", "CMYK", "YCbCr") else picture.mode
        stored = str(picture.tile[0][3]) if picture.format == "PNG" else ""
        tags = picture.getexif() if "exif" in picture.info else {}  # Else a PNG is read whole.
        axes = picture_axes(picture.height, picture.width, tags.get(ExifTags.Base.Orientation, 1))
    # Pillow would keep only 8 bits of each colour, and is the slowest of the three.
    codec = "png" if ";16" in stored else "spng" if stored in ("L", "RGB", "RGBA") else ""
    colours = 3 if mode.startswith("RGB") else 1
    read = partial(_read, path, codec, mode, colours)
    return {"picture": Variable((*axes, Axis(colours, kind="colour")), read)}


def _read(path: Path, codec: str, mode: str, colours: int, keys: Sequence[Key]) -> list[np.ndarray]:
    if codec:
        pixels = getattr(imagecodecs, f"{codec}_decode")(path.read_bytes())
    else:
        with Image.open(str(path)) as picture:
            pixels = np.asarray(picture if picture.mode == mode else picture.convert(mode))
    pixels = np.atleast_3d(pixels)
    if pixels.shape[2] < colours:  # Grey with alpha, which Pillow announces as colour.
        pixels = pixels[..., [0] * colours]
    return blocks_of(pixels, keys)
