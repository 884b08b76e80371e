"""Colours as one value."""

import numpy as np

_LUMA_PER_MILLE = np.array([299, 587, 114])


def brightness(colours: np.ndarray) -> np.ndarray:
    """Return the brightness of (..., channel). Alpha is ignored, and grey stays exact."""
    return colours[..., :3] @ _LUMA_PER_MILLE / 1000 if colours.shape[-1] >= 3 else colours[..., 0]
