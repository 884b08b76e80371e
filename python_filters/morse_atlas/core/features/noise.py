"""The white noise around an extremum.

A sample's roughness is a square whose mean is the variance of such noise. Smooth slopes and peaks
add next to nothing to it, and neither does a sharp wall.
"""

import numpy as np

from morse_atlas.core.features.neighbours import Neighbours
from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.meshes import Rings

_WINDOW = 80  # The least number of samples; their last ring is completed.
_SPAN = 6
# In noise of variance 1, the least of k sixth differences has a mean square of about
# _OF_GRID_NOISE / (k (k + 2)). Both means are by simulation.
_OF_GRID_NOISE = 2680.0
_OF_MESH_NOISE = 0.25


@subroutine
def _take_least(least: np.ndarray, counts: np.ndarray, rows: tuple[np.ndarray, ...]) -> None:
    a, b, c, d, e, f, g = rows
    six, fifteen, twenty = np.float32(6), np.float32(15), np.float32(20)
    for x in range(least.size):
        size = abs(a[x] + g[x] - six * (b[x] + f[x]) + fifteen * (c[x] + e[x]) - twenty * d[x])
        # Adding zero keeps the compiler from masking the stores, which is slow.
        least[x] = (size if size < least[x] else least[x]) + np.float32(0)
        counts[x] += np.int32(size == size)


@subroutine
def grid_roughness(field: np.ndarray, periodic: np.ndarray) -> np.ndarray:
    """Square the least sixth difference of those that end at each sample of (z, y, x).

    As in ENO schemes (Harten et al. 1987), the least is one that crosses no wall.
    """
    depth, height, width = field.shape
    roughness, least = np.empty(field.size), np.empty(width, field.dtype)
    line, counts = np.empty(width + 2 * _SPAN, field.dtype), np.empty(width, np.int32)
    for z in range(depth):
        for y in range(height):
            row, middle, own = field[z, y], line[_SPAN:], roughness[(z * height + y) * width :]
            for x in range(width):
                middle[x], least[x], counts[x] = row[x], np.inf, 0
            for x in range(_SPAN):
                line[x] = row[(x - _SPAN) % width] if periodic[2] else np.nan
                middle[width + x] = row[x % width] if periodic[2] else np.nan
            for way, at in (-1, line), (1, middle):
                _take_least(least, counts, (at, at[1:], at[2:], at[3:], at[4:], at[5:], at[6:]))
                for axis, dz, dy in (0, way, 0), (1, 0, way):
                    is_inside = 0 <= z + _SPAN * dz < depth and 0 <= y + _SPAN * dy < height
                    if is_inside or periodic[axis]:
                        b = field[(z + dz) % depth, (y + dy) % height]
                        c = field[(z + 2 * dz) % depth, (y + 2 * dy) % height]
                        d = field[(z + 3 * dz) % depth, (y + 3 * dy) % height]
                        e = field[(z + 4 * dz) % depth, (y + 4 * dy) % height]
                        f = field[(z + 5 * dz) % depth, (y + 5 * dy) % height]
                        g = field[(z + 6 * dz) % depth, (y + 6 * dy) % height]
                        _take_least(least, counts, (row, b, c, d, e, f, g))
            for x in range(width):
                size, count = np.float64(least[x] if counts[x] else 0), np.float64(counts[x])
                own[x] = size * size * count * (count + 2) * (1 / _OF_GRID_NOISE)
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
        product = max(-bends[vertex] * total, 1e-9 * total**2)  # Only flat ground has none at all.
        roughness[vertex] = product / (_OF_MESH_NOISE * max(count, 1))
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
    outside, rough, total, whole = 0, 0, 0.0, roughness[window[0]]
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
                    rough += is_outside & (roughness[other] > 0)
                    whole += roughness[other]
        done = end
    for at in range(count):
        is_seen[window[at]] = False
    # Flat padding says nothing of the noise beside it, and may fill most of the window.
    variance = total / max(rough, outside / 4) if outside > count / 2 else whole / count
    return abs(depth) / np.sqrt(variance)
