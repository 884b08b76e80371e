"""Checks of the arrays that a user hands to a model."""

from typing import Any

import numpy as np

from morse_atlas.core.arcs.levels import has_no_channels
from morse_atlas.core.errors import AtlasError


def checked_images(images: Any) -> np.ndarray:
    """Binary or probability images as (member, channel, *space). One flat image is one member.

    Only the first members' values are looked at, which catches fields given by mistake.
    """
    layout = "(member, y, x) or (member, 2, y, x), with z before y for volumes"
    stack = _numbers(images, (2, 3, 4, 5), "Arc images", layout)
    stack = stack[np.newaxis] if stack.ndim == 2 else stack
    if has_no_channels(stack):
        stack = stack[:, np.newaxis]
    elif stack.shape[1] != 2:
        raise AtlasError(f"Arc images must be shaped {layout}; got {stack.shape}.")
    check_range(stack[:16])
    return stack


def check_range(images: np.ndarray, top: int = 1) -> None:
    least, most = float(images.min()), float(images.max())
    if not 0 <= least <= most <= top:
        raise AtlasError(
            f"Arc images hold values from 0 to 1, but these range from {least:g} to {most:g}. Draw"
            " scalar fields with arc_images or Arc Rasterizer first."
        )


def checked_latents(latents: Any, size: int) -> np.ndarray:
    """Latent vectors as (member, size); one vector alone counts as one member."""
    rows = np.atleast_2d(_numbers(latents, (1, 2), "Latents", "(member, number)"))
    if rows.shape[1] != size:
        raise AtlasError(
            f"This model's latents have {size} numbers, not {rows.shape[1]}. Decode with the model"
            " that encoded them."
        )
    if not np.isfinite(rows).all():
        raise AtlasError("The latents hold NaN or infinity. Leave those members out.")
    return rows


def checked_shape(shape: Any, dimensions: int) -> tuple[int, ...]:
    """The shape of one image: its size, perhaps with 2 channels before it."""
    sides, size = np.asarray(shape), ", ".join(("depth", "height", "width")[-dimensions:])
    is_whole = (
        sides.ndim == 1
        and sides.dtype.kind in "iu"
        and len(sides) >= dimensions
        and sides.min() > 0
    )
    if not (is_whole and sides[:-dimensions].tolist() in ([], [2])):
        raise AtlasError(
            f"shape must be ({size}) or (2, {size}), in whole pixels; got {shape!r:.60}."
        )
    return tuple(sides.tolist())


def _numbers(values: Any, axes: tuple[int, ...], noun: str, layout: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise AtlasError(f"{noun} must all have one size, and be shaped {layout}.") from error
    if array.ndim not in axes or array.dtype.kind not in "biuf" or not array.size:
        raise AtlasError(
            f"{noun} must be numbers shaped {layout}, with at least one member;"
            f" got {array.dtype} shaped {array.shape}."
        )
    return array
