"""The region around one extremum: the connected samples that lie beyond a level."""

from typing import Any

import numpy as np

from morse_atlas.core.features.domains import Samples
from morse_atlas.core.kernels import inlined, subroutine


@inlined
def size_of(sample: int, samples: Samples) -> Any:
    outer, inner = divmod(np.uint32(sample), np.uint32(samples.sizes.size))
    return samples.sizes[inner] * samples.stretches[outer]


@inlined
def _overhang(values: np.ndarray, sign: int, level: float, samples: Samples, sample: int) -> Any:
    """Return the size that a region gains or loses at a sample on its rim.

    A sample reaches half way along its edges. Its share inside is judged where the level crosses
    the steepest of them.
    """
    (patterns, starts, steps), own = samples.around, sign * values[sample]
    highest, gain = level, 0.0
    for k in range(starts[patterns[sample]], starts[patterns[sample] + 1]):
        other = np.uint32(sample + steps[k])
        beyond = sign * values[other]
        highest = beyond if beyond > highest else highest
        if level <= beyond < 2 * level - own:
            deepest = other
            for j in range(starts[patterns[other]], starts[patterns[other] + 1]):
                third = np.uint32(other + steps[j])
                deepest = third if sign * values[third] < sign * values[deepest] else deepest
            if deepest == sample:
                gain += ((level - own) / (beyond - own) - 0.5) * size_of(other, samples)
    return gain + min((level - own) / (highest - own) - 0.5, 0.0) * size_of(sample, samples)


@subroutine
def flood(
    values: np.ndarray,
    is_outer: np.ndarray,
    sign: int,
    level: float,
    samples: Samples,
    is_seen: np.ndarray,
    region: np.ndarray,
    shares: np.ndarray,
) -> tuple[int, float]:
    """List the samples, from region[0] on, at which `sign` times the value is under the level.

    Returns how many they are, and the share of their rim that is boundary or hole.
    is_seen: a flag for each sample, all clear before and after.
    shares: receives how much of the size within the level each one stands for.
    """
    (patterns, starts, steps), widths = samples.around, samples.widths
    is_seen[region[0]], done, count, outer, inner = True, 0, 1, 0.0, 0.0
    while done < count:
        sample, is_rim, done = region[np.uint64(done)], False, done + 1
        for k in range(starts[patterns[sample]], starts[patterns[sample] + 1]):
            other = np.uint32(sample + steps[k])
            if not is_seen[other]:
                is_inside = sign * values[other] < level
                is_seen[other], region[np.uint64(count)] = is_inside, other
                count, is_rim = count + is_inside, is_rim | (not is_inside)
        shares[done - 1] = size_of(sample, samples)
        if is_rim and sign * values[sample] < level:
            shares[done - 1] += _overhang(values, sign, level, samples, sample)
        width = widths[sample] if widths.size else 1.0
        outer += width * is_outer[sample]
        inner += width * (is_rim & (not is_outer[sample]))
    for sample in region[:count]:
        is_seen[sample] = False
    return count, outer / (outer + inner) if outer else 0.0


@subroutine
def measure(
    values: np.ndarray,
    sign: int,
    level: float,
    samples: Samples,
    region: np.ndarray,
    shares: np.ndarray,
    feature: Any,
) -> None:
    """Fill in a feature's size and integral, and its centroid, weighted by the height."""
    _, _, places, sizes, lifts, stretches, _, periods, duals, _, normals = samples
    top, peak = divmod(region[0], np.uint32(sizes.size))
    a = b = c = d = total = size = integral = 0.0
    for at, sample in enumerate(region):
        outer, inner = divmod(sample, np.uint32(sizes.size))
        x = places[inner, 0] + lifts[outer, 0] - places[peak, 0] - lifts[top, 0]
        y = places[inner, 1] + lifts[outer, 1] - places[peak, 1] - lifts[top, 1]
        z = places[inner, 2] + lifts[outer, 2] - places[peak, 2] - lifts[top, 2]
        for k in range(len(periods)):
            turns = np.rint(x * duals[k, 0] + y * duals[k, 1] + z * duals[k, 2])
            x, y, z = (
                x - turns * periods[k, 0],
                y - turns * periods[k, 1],
                z - turns * periods[k, 2],
            )
        own, share = sizes[inner] * stretches[outer], shares[at]
        height = level - sign * values[sample]
        weight = own * height * np.sqrt(height)  # So that samples on the rim fade in smoothly.
        a, b, c = a + weight * x, b + weight * y, c + weight * z
        d += weight * (places[inner, 3] - places[peak, 3])
        total, size, integral = total + weight, size + share, integral + share * values[sample]
    feature.size, feature.integral = size, integral
    for axis, moment in enumerate((a, b, c, d)):
        shift = moment / total if total > 0 else 0.0
        feature.place[axis] = places[peak, axis] + lifts[top, axis] + shift
    if len(normals):
        _lay_on_surface(feature.place, region, places, normals)


@subroutine
def _lay_on_surface(
    place: np.ndarray, region: np.ndarray, places: np.ndarray, normals: np.ndarray
) -> None:
    """Move a centroid onto the tangent plane of the region's nearest vertex."""
    nearest, least, height = region[0], np.inf, 0.0
    for vertex in region:
        square = 0.0
        for axis in range(3):
            square += (place[axis] - places[vertex, axis]) ** 2
        if square < least:
            nearest, least = vertex, square
    for axis in range(3):
        height += (place[axis] - places[nearest, axis]) * normals[nearest, axis]
    for axis in range(3):
        place[axis] -= height * normals[nearest, axis]
