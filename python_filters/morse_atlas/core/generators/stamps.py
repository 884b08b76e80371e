"""Many small bodies, stamped onto a grid."""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.kernels import kernel

_PROFILE_STEPS = 1024
# The distances from a body's centre, in units of its reach, at which its profile is given.
RADII = np.sqrt(np.arange(_PROFILE_STEPS) / _PROFILE_STEPS)


class Stamped(NamedTuple):
    """At each sample, what the bodies there amount to."""

    total: np.ndarray
    highest: np.ndarray
    second: np.ndarray  # The second highest.
    owner: np.ndarray  # The shade of the highest.
    pile: np.ndarray  # The shaded bodies, laid over each other in order.


@kernel
def _stamp(
    centres: np.ndarray,
    frames: np.ndarray,
    reaches: np.ndarray,
    heights: np.ndarray,
    shades: np.ndarray,
    profile: np.ndarray,
    is_boxy: bool,
    grids: np.ndarray,
) -> None:
    total, highest, second, owner, pile = grids[0], grids[1], grids[2], grids[3], grids[4]
    for body in range(len(centres)):
        centre, frame, reach = centres[body], frames[body], reaches[body]
        starts = [max(int(centre[k] - reach[k]), 0) for k in range(3)]
        stops = [min(int(centre[k] + reach[k]) + 1, total.shape[k]) for k in range(3)]
        for z in range(starts[0], stops[0]):
            for y in range(starts[1], stops[1]):
                for x in range(starts[2], stops[2]):
                    dz, dy, dx, squared = z - centre[0], y - centre[1], x - centre[2], 0.0
                    for k in range(3):
                        along = (frame[k, 0] * dz + frame[k, 1] * dy + frame[k, 2] * dx) ** 2
                        squared = max(squared, along) if is_boxy else squared + along
                    if squared >= 1:
                        continue
                    value = heights[body] * profile[int(squared * profile.size)]
                    total[z, y, x] += value
                    pile[z, y, x] = shades[body] + value
                    second[z, y, x] = max(second[z, y, x], min(value, highest[z, y, x]))
                    if value > highest[z, y, x]:
                        highest[z, y, x], owner[z, y, x] = value, shades[body]


def stamped(
    shape: tuple[int, ...],
    centres: np.ndarray,
    axes: np.ndarray,
    heights: np.ndarray,
    shades: np.ndarray,
    profile: np.ndarray,
    is_boxy: bool = False,
) -> Stamped:
    """Stamp ellipsoids, or boxes, with a profile that is given at the RADII.

    axes: (body, coordinate, axis), the half-axes of each body, in samples.
    """
    flat = 3 - len(shape)  # A flat field is the one layer of a volume.
    frames = np.pad(np.linalg.inv(axes), ((0, 0), (flat, 0), (flat, 0)))
    reaches = np.linalg.norm(axes, 1 if is_boxy else 2, axis=2)
    centres, reaches = (np.pad(part, ((0, 0), (flat, 0))) for part in (centres, reaches))
    grids = np.zeros((len(Stamped._fields), *(1, *shape)[-3:]), np.float32)
    _stamp(
        *map(np.ascontiguousarray, (centres, frames, reaches)),
        heights,
        shades,
        profile,
        is_boxy,
        grids,
    )
    return Stamped(*grids.reshape(-1, *shape))
