"""Arc images are held and stored as bytes, called pixels, in a quarter of the memory of floats.

Binary images are (member, y, x) of 0 and 1 either way. Probability images are (member, 2, y, x):
floats from 0 to 1 as images, and whole numbers from 0 to CERTAIN as pixels.
"""

import numpy as np

CERTAIN = 255


def as_images(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else pixels / np.float32(CERTAIN)


def as_pixels(images: np.ndarray) -> np.ndarray:
    if images.ndim == 3:
        return images.astype(np.uint8, copy=False)
    pixels = np.empty(images.shape, np.uint8)
    for start in range(0, len(images), 256):
        pixels[start : start + 256] = np.rint(images[start : start + 256] * np.float32(CERTAIN))
    return pixels
