"""Vortex shedding behind a cylinder in a channel, by the D2Q9 lattice Boltzmann method."""

import numpy as np

from morse_atlas.core.cache import cached_array
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.in_memory import collection_in_memory
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.generators.settings import CylinderSettings
from morse_atlas.core.kernels import inlined, kernel
from morse_atlas.core.reporting import progress

WIDTH, HEIGHT = 400, 50

_REVISION = 1  # Part of the cache key: raise it with any change to the simulation.
_CENTRE_X, _CENTRE_Y, _DIAMETER = 25, 24.5, 9
_SPEED = 0.1
_STEPS_PER_FRAME = 6
_FRAMES_TO_SETTLE = 2400
_SPONGE = 48  # Cells past the outlet that swallow vortices and sound.

_EX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])
_EY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
_WEIGHTS = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)
_MIRRORED = np.array([0, 1, 4, 3, 2, 8, 7, 6, 5])


@kernel
def _stream(populations: np.ndarray, moments: np.ndarray) -> None:
    """The moments of what arrives in each cell. The channel's walls are frictionless."""
    _, height, width = moments.shape
    for y in range(height):
        density, jx, jy = moments[0, y], moments[1, y], moments[2, y]
        xx, xy, yy = moments[3, y], moments[4, y], moments[5, y]
        c, e, w = populations[0, y, 1:], populations[1, y], populations[3, y, 2:]
        n, ne, nw = _from(populations, 2, y), _from(populations, 5, y), _from(populations, 6, y)
        s, sw, se = _from(populations, 4, y), _from(populations, 7, y), _from(populations, 8, y)
        for x in range(width):
            diagonal = ne[x] + nw[x] + sw[x] + se[x]
            xx[x], yy[x] = e[x] + w[x] + diagonal, n[x] + s[x] + diagonal
        for x in range(width):
            jx[x] = e[x] - w[x] + ne[x] - nw[x] - sw[x] + se[x]
            jy[x] = n[x] - s[x] + ne[x] + nw[x] - sw[x] - se[x]
        for x in range(width):
            xy[x] = ne[x] - nw[x] + sw[x] - se[x]
            density[x] = c[x] + xx[x] + n[x] + s[x]


@inlined
def _from(populations: np.ndarray, k: int, y: int) -> np.ndarray:
    inside = 0 <= y - _EY[k] < populations.shape[1]
    return populations[k if inside else _MIRRORED[k], y - _EY[k] * inside, 1 - _EX[k] :]


@kernel
def _collide(
    moments: np.ndarray, populations: np.ndarray, kept: float, drag: np.ndarray, goal: np.ndarray
) -> None:
    """Relax the stress alone, which is stable at low viscosity, and drag cells to their goal."""
    _, height, width = moments.shape
    for y in range(height):
        density, jx, jy = moments[0, y], moments[1, y], moments[2, y]
        xx, xy, yy = moments[3, y], moments[4, y], moments[5, y]
        pull, speed = drag[y], goal[y]
        for x in range(width):
            rho, u, v = density[x], jx[x], jy[x]
            a, b, c = xx[x] - rho / 3 - u * u, xy[x] - u * v, yy[x] - rho / 3 - v * v
            u, v, share = u + pull[x] * (speed[x] - u), v * (1 - pull[x]), kept * (1 - pull[x])
            density[x] = rho + pull[x] * (speed[x] > 0) * (1 - rho)
            jx[x], jy[x] = u, v
            xx[x], xy[x], yy[x] = u * u + share * a, u * v + share * b, v * v + share * c
        for k in range(9):
            ex, ey, weight, out = _EX[k], _EY[k], _WEIGHTS[k], populations[k, y, 1:]
            of_xx, of_xy, of_yy = 4.5 * ex * ex - 1.5, 9.0 * ex * ey, 4.5 * ey * ey - 1.5
            for x in range(width):
                stress = of_xx * xx[x] + of_xy * xy[x] + of_yy * yy[x]
                out[x] = weight * (density[x] + 3.0 * ex * jx[x] + 3.0 * ey * jy[x] + stress)


def _simulate(settings: CylinderSettings) -> np.ndarray:
    """Velocities as (frame, y, x, uv), relative to the inflow."""
    y, x = np.mgrid[:HEIGHT, : WIDTH + _SPONGE]
    solid = np.clip(_DIAMETER / 2 - np.hypot(x - _CENTRE_X, y - _CENTRE_Y) + 0.5, 0, 1) ** 2
    drag = solid + 0.15 * (np.maximum(x - WIDTH, 0) / _SPONGE) ** 2
    goal = np.where(solid > 0, 0.0, _SPEED)
    kept = 1 - 1 / (3 * _SPEED * _DIAMETER / settings.reynolds + 0.5)

    # Uniform flow, which the first and last columns keep for good, and a push to start shedding.
    uniform = _WEIGHTS * (1 + 3 * _EX * _SPEED + (4.5 * _EX**2 - 1.5) * _SPEED**2)
    populations = np.tile(uniform[:, np.newaxis, np.newaxis], (1, HEIGHT, x.shape[1] + 2))
    populations[2, 20:30, 30:45] += 0.05
    populations[4, 20:30, 30:45] -= 0.05
    moments = np.empty((6, *x.shape))
    frames = np.empty((settings.count, HEIGHT, WIDTH, 2), np.float32)
    for frame in range(-_FRAMES_TO_SETTLE, settings.count):
        for _ in range(_STEPS_PER_FRAME):
            _stream(populations, moments)
            _collide(moments, populations, kept, drag, goal)
        if frame >= 0:
            frames[frame] = np.moveaxis(moments[1:3, :, :WIDTH], 0, -1) / _SPEED
        if frame % 50 == 0:
            progress("Simulating", frame + _FRAMES_TO_SETTLE, settings.count + _FRAMES_TO_SETTLE)
    return frames


def cylinder_flow(settings: CylinderSettings) -> Collection:
    key = f"cylinder-{_REVISION}-{settings.count}-{settings.reynolds}"
    frames = cached_array(key, lambda: _simulate(settings))
    fields = collection_in_memory(frames, FieldSettings(quantity=settings.quantity, axes="tyxv"))
    fields.stacks[0].name = "speed" if settings.quantity == "magnitude" else settings.quantity
    return fields
