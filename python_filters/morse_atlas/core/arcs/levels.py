"""Arc images as they are held, and as users get them.

They are held as pixels: bytes from 0 to CERTAIN, shaped (member, channel, *space). Binary images
have one channel, and probability images two. Users get the former as (member, *space) of 0 and 1,
and the latter as floats from 0 to 1.
"""

import numpy as np

CERTAIN = 255

_MEMBERS_AT_ONCE = 8  # So that their floats stay in the cache.


def as_images(pixels: np.ndarray) -> np.ndarray:
    return pixels[:, 0] // CERTAIN if pixels.shape[1] == 1 else pixels / np.float32(CERTAIN)


def as_pixels(images: np.ndarray, is_binary: bool) -> np.ndarray:
    if is_binary:
        return (images != 0)[:, np.newaxis] * np.uint8(CERTAIN)
    pixels = np.empty(images.shape, np.uint8)
    for start in range(0, len(images), _MEMBERS_AT_ONCE):
        part = slice(start, start + _MEMBERS_AT_ONCE)
        pixels[part] = np.rint(images[part] * np.float32(CERTAIN))
    return pixels


def has_no_channels(images: np.ndarray) -> bool:
    """For a user's array, which has no record of its kind. No volume is under three layers deep."""
    return images.ndim == 3 or (images.ndim == 4 and images.shape[1] > 2)
