"""Checks of the arrays that a user hands to a model."""

from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError


def checked_images(images: Any) -> np.ndarray:
    """Arc images as (member, y, x) or (member, 2, y, x); one binary image counts as one member."""
    if isinstance(images, np.ndarray) and images.ndim == 4 and images.shape[1] == 2:
        stack = _stacked(images, 4, "Arc images", "(member, 2, y, x)")
    else:
        stack = _stacked(images, 3, "Arc images", "(member, y, x) or (member, 2, y, x)")
    if stack.dtype.kind == "b":
        return stack
    least, most = stack.min(), stack.max()
    if not 0 <= least <= most <= 1:
        raise AtlasError(
            f"Arc images hold 0 and 1, but these range from {least:g} to {most:g}. Draw scalar"
            " fields with arc_images or Arc Rasterizer first."
        )
    return stack


def checked_latents(latents: Any, size: int) -> np.ndarray:
    """Latent vectors as (member, size); one vector alone counts as one member."""
    rows = _stacked(latents, 2, "Latents", "(member, number)")
    if rows.shape[1] != size:
        raise AtlasError(
            f"This model's latents have {size} numbers, not {rows.shape[1]}. Decode with the model"
            " that encoded them."
        )
    if not np.isfinite(rows).all():
        raise AtlasError("The latents hold NaN or infinity. Leave those members out.")
    return rows


def _stacked(values: Any, axes: int, noun: str, layout: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise AtlasError(f"{noun} must all have one size, and be shaped {layout}.") from error
    if array.ndim not in (axes - 1, axes) or array.dtype.kind not in "biuf" or not array.size:
        raise AtlasError(
            f"{noun} must be numbers shaped {layout}, with at least one member;"
            f" got {array.dtype} shaped {array.shape}."
        )
    native = array.astype(array.dtype.newbyteorder("="), copy=False)
    return native if array.ndim == axes else native[np.newaxis]
