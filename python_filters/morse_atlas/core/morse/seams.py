"""Periodic domains: a gradient continued across the seam.

The frame's vertices along a seam become ghosts of those on the far side. A flow line that steps
onto a ghost jumps to the vertex itself, so that no other step needs to know of the seam.
"""

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.gradient import Gradient, is_on_boundary
from morse_atlas.core.morse.links import (
    ALL_SIX,
    NORTH,
    NORTHWEST,
    NOWHERE,
    SOUTHEAST,
    WRAP_EAST,
    WRAP_NORTH,
    WRAP_SOUTH,
    WRAP_WEST,
)


@subroutine
def _jump(vertex: int, steps: np.ndarray, periodic: tuple[bool, bool]) -> int:
    """Return the direction that takes a ghost towards its vertex; NOWHERE for any other."""
    stride = steps[NORTH]
    x = np.uint32(vertex) % np.uint32(stride)
    if periodic[1] and (x == 0 or x == stride - 1):
        return WRAP_WEST if x else WRAP_EAST
    if periodic[0] and not stride <= vertex < steps[WRAP_NORTH] + stride:
        return WRAP_NORTH if vertex < stride else WRAP_SOUTH
    return NOWHERE


@subroutine
def _vertex_inside(vertex: int, steps: np.ndarray, periodic: tuple[bool, bool]) -> int:
    for _ in range(2):
        vertex += steps[_jump(vertex, steps, periodic)]
    return vertex


@subroutine
def _relink(gradient: Gradient, vertex: int, periodic: tuple[bool, bool]) -> None:
    """Find a vertex's link and flow again, with ties broken by its neighbours' own indices."""
    values, steps, links, descent, ascent = gradient
    link, lowest, highest = 0, vertex, vertex
    descent[vertex] = ascent[vertex] = NOWHERE
    for k in range(6):
        other = _vertex_inside(vertex + steps[k], steps, periodic)
        before, after = values[vertex + steps[(k + 5) % 6]], values[vertex + steps[(k + 1) % 6]]
        if k in (NORTHWEST, SOUTHEAST) and before != before and after != after:
            continue
        link |= _is_below(values, other, vertex) << k | _is_below(values, vertex, other) << 6 + k
        if _is_below(values, other, lowest):
            lowest, descent[vertex] = other, k
        if _is_below(values, highest, other):
            highest, ascent[vertex] = other, k
    links[vertex] = link


@subroutine
def _is_below(values: np.ndarray, a: int, b: int) -> bool:
    return (values[a] < values[b]) | ((values[a] == values[b]) & (a < b))


@subroutine
def join_seams(gradient: Gradient, periodic: tuple[bool, bool]) -> None:
    """Continue the gradient along the axes, y and x, that are periodic."""
    if not (periodic[0] or periodic[1]):
        return
    values, steps, links, descent, ascent = gradient
    stride, rows = steps[NORTH], values.size // steps[NORTH]
    # The frame's values come first, then the links within it, and then the frame's links.
    for stage in range(3):
        inset = stage % 2
        for y in range(inset, rows - inset):
            is_full = periodic[0] and (y == inset or y == rows - 1 - inset)
            end = stride - inset if is_full or periodic[1] else 0
            for x in range(inset, end, 1 if is_full else stride - 1 - 2 * inset):
                vertex = y * stride + x
                home = _vertex_inside(vertex, steps, periodic)
                if stage == 0:
                    values[vertex] = values[home]
                elif stage == 1:
                    _relink(gradient, vertex, periodic)
                else:
                    descent[vertex] = ascent[vertex] = _jump(vertex, steps, periodic)
                    # A ghost is never a saddle, but lies on the boundary if its vertex does.
                    links[vertex] = 0 if is_on_boundary(links[home]) else ALL_SIX
