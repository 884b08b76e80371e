"""The white noise around an extremum.

A sample's roughness is a square whose mean is the variance of such noise. Smooth slopes and peaks
add next to nothing to it, and neither does a sharp wall.
"""

import numpy as np

from morse_atlas.core.features.neighbours import Neighbours
from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.meshes import Rings

_WINDOW = 80  # The least number of samples; their last ring is completed.
_SPAN = 4
# The means of the raw squares in noise of variance 1, by simulation.
_OF_FLAT_NOISE, _OF_VOLUME_NOISE, _OF_MESH_NOISE = 8.5, 4.3, 0.25


@subroutine
def _take_least(least: np.ndarray, rows: tuple[np.ndarray, ...]) -> None:
    a, b, c, d, e = rows
    for x in range(least.size):
        size = abs(a[x] + e[x] - np.float32(4) * (b[x] + d[x]) + np.float32(6) * c[x])
        # Adding zero keeps the compiler from masking the stores, which is slow.
        least[x] = (size if size < least[x] else least[x]) + np.float32(0)


@subroutine
def grid_roughness(field: np.ndarray, periodic: np.ndarray) -> np.ndarray:
    """Square the least fourth difference of those that end at each sample of (z, y, x).

    As in ENO schemes (Harten et al. 1987), the least is one that crosses no wall.
    """
    depth, height, width = field.shape
    roughness, least = np.empty(field.size), np.empty(width, field.dtype)
    line, scale = np.empty(width + 2 * _SPAN, field.dtype), 1 / _OF_FLAT_NOISE
    scale = 1 / _OF_VOLUME_NOISE if depth > 1 else scale
    for z in range(depth):
        for y in range(height):
            row, middle, own = field[z, y], line[_SPAN:], roughness[(z * height + y) * width :]
            for x in range(width):
                middle[x], least[x] = row[x], np.inf
            for x in range(_SPAN):
                line[x] = row[(x - _SPAN) % width] if periodic[2] else np.nan
                middle[width + x] = row[x % width] if periodic[2] else np.nan
            for way in -1, 1:
                at = _SPAN + 2 * way
                along = line[at - 2 :], line[at - 1 :], line[at:], line[at + 1 :], line[at + 2 :]
                _take_least(least, along)
                for axis, dz, dy in (0, way, 0), (1, 0, way):
                    if periodic[axis] or (0 <= z + 4 * dz < depth and 0 <= y + 4 * dy < height):
                        b = field[(z + dz) % depth, (y + dy) % height]
                        c = field[(z + 2 * dz) % depth, (y + 2 * dy) % height]
                        d = field[(z + 3 * dz) % depth, (y + 3 * dy) % height]
                        e = field[(z + 4 * dz) % depth, (y + 4 * dy) % height]
                        _take_least(least, (row, b, c, d, e))
            for x in range(width):
                own[x] = scale * least[x] * least[x] if least[x] < np.inf else 0
    return roughness


@subroutine
def mesh_roughness(field: np.ndarray, rings: Rings, laplacian: np.ndarray) -> np.ndarray:
    """Multiply each vertex's Laplacian by its neighbours' mean, where their signs differ.

    laplacian: a weight for each edge, scaled so that the result keeps the variance of noise.
    """
    starts, steps, _, _ = rings
    bends, roughness = np.empty(field.size), np.empty(field.size)
    for vertex in range(field.size):
        bend = 0.0
        for edge in range(starts[vertex], starts[vertex + 1]):
            bend += laplacian[edge] * (field[np.uint32(vertex + steps[edge])] - field[vertex])
        bends[vertex] = bend if bend == bend else 0
    for vertex in range(field.size):
        total, count = 0.0, starts[vertex + 1] - starts[vertex]
        for edge in range(starts[vertex], starts[vertex + 1]):
            total += bends[np.uint32(vertex + steps[edge])]
        roughness[vertex] = max(-bends[vertex] * total, 0) / (_OF_MESH_NOISE * max(count, 1))
    return roughness


@subroutine
def signal_to_noise(
    values: np.ndarray,
    roughness: np.ndarray,
    depth: float,
    least: float,
    around: Neighbours,
    is_seen: np.ndarray,
    window: np.ndarray,
) -> float:
    """Return the depth of the extremum at window[0], in standard deviations of the noise around it.

    If its upper half is small, that is left out, so that a sharp speck is not its own noise.
    depth: negative for a maximum. least: once the ratio is well under this, any less will do.
    is_seen: a flag for each sample, all clear before and after.
    """
    (patterns, starts, steps), level = around, values[window[0]] + depth / 2
    is_seen[window[0]], done, count = True, 0, 1
    outside, total, whole = 0, 0.0, roughness[window[0]]
    while done < count < _WINDOW and total * least**2 <= 2 * _WINDOW * depth**2:
        end = count
        for at in range(done, end):
            sample = window[at]
            for k in range(starts[patterns[sample]], starts[patterns[sample] + 1]):
                other = np.uint32(sample + steps[k])
                if not is_seen[other]:
                    is_seen[other], window[count], count = True, other, count + 1
                    is_outside = (values[other] - level) * depth > 0
                    outside, total = outside + is_outside, total + is_outside * roughness[other]
                    whole += roughness[other]
        done = end
    for at in range(count):
        is_seen[window[at]] = False
    variance = total / outside if outside > count / 2 else whole / count
    return abs(depth) / np.sqrt(variance)
