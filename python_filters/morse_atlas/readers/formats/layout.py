"""What the axes of a plain array mean."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from morse_atlas.core.fields.collection import check_member_count
from morse_atlas.core.fields.variables import Variable

_MOST_COMPONENTS = 4


def is_field(shape: Sequence[int] | None, dtype: Any) -> bool:
    return np.dtype(dtype).kind in "biuf" and sum(size > 1 for size in shape or ()) >= 2


def array_variable(
    shape: Sequence[int],
    dtype: Any,
    read: Callable[[Sequence[tuple[int, ...]]], np.ndarray],
    has_components: bool | None = None,
    **details: Any,
) -> Variable:
    """An array of (..., y, x), or with a short last axis, of (..., y, x, component).

    `read` gets an index into the leading axes for each field that is wanted.
    """
    is_picture = np.dtype(dtype).kind == "u" and np.dtype(dtype).itemsize <= 2
    if has_components is None and len(shape) == 3:
        has_components = shape[-1] == 1 or (is_picture and shape[-1] in (3, 4) and shape[1] > 4)
    elif has_components is None:
        has_components = len(shape) > 3 and shape[-1] <= _MOST_COMPONENTS
    *leading, height, width = shape[:-1] if has_components else shape
    check_member_count(count := math.prod(leading))

    def read_fields(indices: np.ndarray) -> np.ndarray:
        places = np.unravel_index(indices, leading) if leading else ()
        return read([*zip(*places, strict=True)] or [()])

    components = shape[-1] if has_components else 1
    return Variable(
        (count, height, width), read_fields, components, is_picture=is_picture, **details
    )


def taken(array: Any, places: Sequence[tuple[int, ...]]) -> np.ndarray:
    """Fields from anything that can be indexed, in one read where they follow one another."""
    if len(places[0]) == 1 and places[-1][0] - places[0][0] + 1 == len(places):
        return array[places[0][0] : places[-1][0] + 1]
    fields = [array[(*place, ...)] for place in places]
    return np.ma.stack(fields) if np.ma.isMaskedArray(fields[0]) else np.stack(fields)
