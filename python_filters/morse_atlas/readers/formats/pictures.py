"""PNG and JPEG. A picture's top row is its highest y, as ParaView shows it."""

from pathlib import Path

import numpy as np
from PIL import Image

from morse_atlas.core.fields.variables import Variable, Variables


def top_down(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(height, 0, -1), np.arange(width)


def picture_variables(path: Path) -> Variables:
    with Image.open(path) as picture:
        mode = "RGB" if picture.mode in ("P", "PA", "CMYK", "YCbCr") else picture.mode
        width, height = picture.size

    def read(_: np.ndarray) -> np.ndarray:
        with Image.open(path) as picture:
            return np.asarray(picture if picture.mode == mode else picture.convert(mode))

    bands, axes = Image.getmodebands(mode), top_down(height, width)
    return {"picture": Variable((1, height, width), read, bands, axes, is_picture=True)}
