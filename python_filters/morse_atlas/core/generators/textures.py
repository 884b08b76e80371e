"""Random kinds of pattern, each of which can be realized again and again.

A kind is a seed. Every choice that makes the kind is drawn from that seed's stream, `kind`, and all
else from the realization's own, `chance`. So how much is drawn from `kind` never depends on
`chance`. Realizations also differ in direction, and slightly in scale, contrast, light and noise.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter, map_coordinates

from morse_atlas.core.generators.stamps import RADII, stamped

Choice = TypeVar("Choice")

_ZOOM, _SKEW = 0.16, 0.04  # Standard deviations of the logarithms, among realizations.
_CONTRAST = {2: 0.45, 3: 0.2}  # Likewise of the power that a field is raised to, by the dimension.
_MAX_BODIES = 6000


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _standardized(field: np.ndarray) -> np.ndarray:
    return np.asarray((field - field.mean()) / (field.std() + 1e-9), np.float32)


def _turns(rng: np.random.Generator, count: int, dimensions: int) -> np.ndarray:
    """Random orthogonal matrices."""
    if dimensions == 3:
        turns, triangles = np.linalg.qr(rng.normal(size=(count, 3, 3)))
        return np.asarray(turns * np.sign(triangles.diagonal(0, 1, 2))[:, None])
    angles = rng.uniform(0, 2 * np.pi, count)
    cosines, sines = np.cos(angles), np.sin(angles)
    return np.stack([cosines, -sines, sines, cosines], axis=1).reshape(count, 2, 2)


@dataclass
class Realization:
    """One field in the making. `frame` takes the pattern's own coordinates to samples."""

    kind: np.random.Generator
    chance: np.random.Generator
    shape: tuple[int, ...]
    frame: np.ndarray

    def pick(self, choices: Sequence[Choice]) -> Choice:
        return choices[self.kind.integers(len(choices))]

    def has(self, odds: float) -> bool:
        return self.kind.random() < odds

    def between(self, low: float, high: float) -> float:
        return log_uniform(self.kind, low, high)

    def wavering(self, deviation: float) -> float:
        """A factor near 1 that differs among realizations."""
        return float(np.exp(self.chance.normal(0, deviation)))

    def scaled(self, factors: float | np.ndarray) -> "Realization":
        return Realization(self.kind, self.chance, self.shape, self.frame * factors)

    def places(self) -> list[np.ndarray]:
        """The samples' coordinates in the pattern."""
        return _mapped(np.linalg.inv(self.frame), [np.arange(side) for side in self.shape])

    def waves(self) -> list[np.ndarray]:
        """The wave vectors of a real Fourier transform, in cycles per unit of the pattern."""
        axes = [*map(fft.fftfreq, self.shape[:-1]), fft.rfftfreq(self.shape[-1])]
        return _mapped(self.frame.T, axes)

    def wave_numbers(self) -> np.ndarray:
        return np.asarray(np.sqrt(sum(wave * wave for wave in self.waves())))

    def noise(self, amplitudes: np.ndarray) -> np.ndarray:
        white = self.chance.standard_normal((*amplitudes.shape, 2), np.float32)
        return _standardized(fft.irfftn(white.view(np.complex64)[..., 0] * amplitudes, self.shape))

    def smooth(self, length: float) -> np.ndarray:
        """Noise with features of this length, in units of the pattern."""
        return self.noise((1 + (length * self.wave_numbers()) ** 2) ** -4)

    def scattered(self, density: float, disorder: float, is_staggered: bool) -> np.ndarray:
        """Points on and around the grid, in samples: a lattice, shaken by so many spacings."""
        count, least = (
            len(self.shape),
            (math.prod(self.shape) / _MAX_BODIES) ** (1 / len(self.shape)),
        )
        basis = self.frame / density ** (1 / count)
        basis = basis * max(least / abs(np.linalg.det(basis)) ** (1 / count), 1)
        middle = np.array(self.shape) / 2
        reach = (np.abs(np.linalg.inv(basis)) @ middle + 2 + 2 * disorder).astype(int)
        sites = np.indices(2 * reach + 1, float).reshape(count, -1).T - reach
        if is_staggered:
            sites[:, 0] = 1.15 * (sites[:, 0] + sites[:, 1] % 2 / 2)
        sites += self.chance.random(count) + self.chance.normal(0, disorder, sites.shape)
        points = sites @ basis.T
        is_near = (np.abs(points) < middle + 1.5 * np.abs(self.frame).sum(axis=1)).all(axis=1)
        return self.chance.permutation(points[is_near]) + middle


def _mapped(matrix: np.ndarray, axes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The components of the matrix times each point of a grid."""
    grid = np.ix_(*(axis.astype(np.float32) for axis in axes))
    return [sum(map(np.multiply, row, grid)) for row in matrix.tolist()]  # type: ignore[misc]


def _band(numbers: np.ndarray, width: float) -> np.ndarray:
    return np.asarray(np.exp(-np.minimum((np.log(numbers + 1e-6) / width) ** 2 / 2, 12)))


def _filtered_noise(it: Realization) -> np.ndarray:
    numbers, decay = it.wave_numbers(), it.between(0.9, 3.2)
    if it.has(0.4):
        amplitudes = _band(numbers, it.between(0.06, 0.6))
    else:
        amplitudes = (1 + (numbers * it.between(1, 10)) ** 2) ** (-decay * it.pick([0.5, 1]))
    if it.has(0.15):  # Some directions are preferred, as in a crystal.
        angles = np.arctan2(*it.waves()[-2:])
        amplitudes *= np.exp(it.between(0.5, 4) * np.cos(it.pick([2, 4, 6]) * angles))
    return it.noise(amplitudes)


def _bodies(it: Realization) -> np.ndarray:
    """Spots, rings, grains or fibres, which add up, touch or hide each other."""
    count, length = len(it.shape), it.pick([1, 1, it.between(1, 3), it.between(2, 14)])
    points = it.scattered(it.between(0.08, 3), it.between(0.04, 2), it.has(0.5))
    if it.has(0.25):  # In clusters.
        crowding = it.smooth(it.between(3, 10))
        rows = np.clip(points.astype(int), 0, np.array(it.shape) - 1)
        points = points[crowding[tuple(rows.T)] > it.kind.uniform(-0.7, 0.7)]
    sizes = it.between(0.3, 0.9) * np.exp(
        it.chance.normal(0, it.between(0.03, 0.6), len(points)).clip(-1.2, 1.2)
    )
    turns = np.eye(count) if it.has(0.3) else _turns(it.chance, len(points), count)
    sides = np.r_[length**0.6, [length**-0.4] * (count - 1)]
    axes = it.frame @ (turns * sides * sizes[:, None, None])
    profile = it.pick(
        [
            (1 - RADII**2) ** 3,
            1 - RADII ** it.between(0.7, 12),
            np.sin(np.pi * RADII ** it.between(1, 3)) ** 2,
            (1 - RADII**2) * np.cos(it.between(3, 12) * RADII),
        ]
    )
    heights = 1 + it.chance.normal(0, it.between(0.05, 1.5), len(points))
    shades = it.between(0.2, 5) * it.chance.random(len(points))
    drawn = stamped(it.shape, points, axes, heights, shades, profile, it.has(0.15))
    return it.pick([drawn.total, drawn.highest, drawn.pile])


def _cells(it: Realization) -> np.ndarray:
    """Voronoi cells, as distances from their centres or their walls, or as shaded tiles."""
    disorder = it.between(0.05, 1.5)
    points = it.scattered(1, disorder, it.has(0.5))
    axes = np.tile(it.frame * (1.1 + min(disorder, 0.5)), (len(points), 1, 1))
    shades = it.chance.normal(size=len(points))
    drawn = stamped(it.shape, points, axes, np.ones(len(points)), shades, 1 - RADII)
    walls = np.tanh((drawn.highest - drawn.second) / it.between(0.03, 0.6))
    relief = _standardized(it.pick([walls, walls, drawn.highest, drawn.second]))
    return np.asarray(relief + it.between(0.03, 8) * drawn.owner)


def _weave(it: Realization) -> np.ndarray:
    """One to three families of stripes, more or less bent."""
    places, count = it.places(), it.pick([1, 2, 2, 3])
    bend, length, sharpness = it.between(0.05, 4), it.between(1, 10), it.between(0.1, 3)
    spread, ratio = (
        it.pick([np.pi / count, it.kind.uniform(0.3, 1.5)]),
        it.pick([1, it.between(1, 3)]),
    )
    stripes = []
    for number in range(count):
        along = math.cos(number * spread) * places[-1] + math.sin(number * spread) * places[-2]
        along = places[0] if number == 2 and len(places) == 3 else along
        phase = 2 * np.pi * (along / ratio**number + it.chance.random()) + bend * it.smooth(length)
        stripes.append(np.tanh(sharpness * (np.sin(phase) + it.kind.normal(0, 0.3))))
    joins: list[np.ufunc] = [np.add, np.add, np.multiply, np.maximum]
    return it.pick(joins).reduce(stripes)


def _grown(it: Realization) -> np.ndarray:
    """Noise after a few rounds of filtering and saturating, which gives spots, mazes or domains."""
    numbers = it.wave_numbers()
    gain = _band(numbers, it.between(0.15, 0.7)) if it.has(0.7) else (1 + (2 * numbers) ** 2) ** -3
    field, bias, steepness = it.noise(gain), it.kind.normal(0, 0.6), it.between(0.8, 4)
    for _ in range(it.kind.integers(1, 7)):
        spectrum = fft.rfftn(np.tanh(steepness * (field + bias)))
        field = _standardized(fft.irfftn(spectrum * gain, it.shape))
    return field


def _cores(it: Realization) -> np.ndarray:
    """Where two random fields both vanish: points in a plane, and tubes in a volume."""
    gain = _band(1.5 * it.wave_numbers(), it.between(0.1, 0.7))
    return np.asarray(np.exp(-np.hypot(it.noise(gain), it.noise(gain)) / it.between(0.3, 2)))


def _figures(it: Realization) -> np.ndarray:
    """One or more copies of a random graph, with knots joined by strokes."""
    count, knots = len(it.shape), int(it.kind.integers(3, 10))
    corners = it.kind.normal(size=(knots, count)) * np.r_[1, it.kind.uniform(0.1, 1.3, count - 1)]
    corners -= corners.mean(axis=0)
    corners /= np.linalg.norm(corners, axis=1, keepdims=True) ** it.kind.random()
    corners = corners[np.argsort(np.arctan2(corners[:, 1], corners[:, 0]))]
    corners /= np.linalg.norm(corners, axis=1).max()
    branching = it.kind.random()
    joints: list[Any] = [
        (k, it.kind.integers(k) // 2 if it.has(branching) else k - 1) for k in range(1, knots)
    ]
    joints += [(0, knots - 1), it.kind.choice(knots, 2, replace=False)][: it.kind.integers(3)]
    starts, ends = np.transpose(joints)
    shares = np.linspace(0, 1, 24)[:, None, None]

    copies, middle = (
        it.pick([1, 1, 1, 2, 4] if count == 3 else [1, 3, 10, 30]),
        np.array(it.shape) / 2,
    )
    radius = middle.min() * it.kind.uniform(0.45, 0.8) / copies**0.3 * it.wavering(_ZOOM)
    figures = []
    for turn in _turns(it.chance, copies, count):
        shaken = corners + it.chance.normal(0, 0.08, corners.shape)
        beads = (shares * shaken[starts] + (1 - shares) * shaken[ends]).reshape(-1, count)
        centre = middle + it.chance.uniform(-1, 1, count) * np.maximum(middle - radius * 1.2, 0)
        figures.append(centre + radius * np.r_[shaken, beads] @ turn)
    is_knot = np.tile(np.arange(len(figures[0])) < knots, copies)
    sizes = max(radius * it.between(0.15, 0.4), 2) * np.where(is_knot, it.between(0.8, 2), 1)
    heights = np.where(is_knot, it.between(0.7, 4), 1)
    axes = sizes[:, None, None] * np.eye(count)
    profile = (1 - RADII**2) ** 3
    return stamped(it.shape, np.concatenate(figures), axes, heights, heights, profile).highest


_FLAT = (*[_filtered_noise, _bodies] * 6, *[_cells, _weave, _grown] * 3, _cores, _figures)
_SOLID = (*[_filtered_noise, _bodies] * 3, *[_cells, _grown, _cores] * 2, _weave, *[_figures] * 6)


def _warped(it: Realization, field: np.ndarray) -> np.ndarray:
    length, unit = it.between(1, 6), abs(np.linalg.det(it.frame)) ** (1 / field.ndim)
    shifts = np.stack([it.smooth(length) for _ in it.shape])
    places = np.indices(it.shape, np.float32) + unit * length * it.between(0.02, 0.25) * shifts
    return np.asarray(map_coordinates(field, places, order=1, mode="mirror"))


def _lit(it: Realization, field: np.ndarray) -> np.ndarray:
    """The field as a relief, lit from a side that is left to chance."""
    light = _turns(it.chance, 1, field.ndim)[0, 0].tolist()
    slopes = _standardized(sum(map(np.multiply, light, np.gradient(field))))
    return field + it.between(0.4, 4) * it.wavering(0.3) * slopes


Distortion = Callable[[Realization, np.ndarray], np.ndarray]
_DISTORTIONS: tuple[Distortion, ...] = (
    lambda it, field: np.abs(field - it.kind.normal(0, 0.5)),
    lambda it, field: np.tanh(it.between(1, 6) * (field - it.kind.normal(0, 0.6))),
    lambda it, field: np.exp(it.between(0.3, 1.2) * field.clip(-4, 4)),
    lambda it, field: np.maximum(field, it.kind.uniform(-0.7, 1.2)),
    lambda it, field: np.sin(it.between(1, 4) * field + it.kind.uniform(0, 7)),
    lambda it, field: field * np.exp(it.between(0.2, 1) * it.smooth(it.between(1.5, 8))),
    _warped,
    _warped,
    _lit,
)
_BLENDS: tuple[Callable[[np.ndarray, np.ndarray], np.ndarray], ...] = (
    np.add,
    np.add,
    np.add,
    np.maximum,
    lambda field, other: field * np.exp(other.clip(-3, 3) / 2) + other / 2,
)


def _layer(it: Realization) -> np.ndarray:
    if it.has(0.3):
        stretch = it.between(1.1, 5) ** it.pick([1, -1])
        it = it.scaled(np.r_[stretch**0.6, [stretch**-0.4] * (len(it.shape) - 1)].clip(0.6))
    field = _standardized(it.pick(_FLAT if len(it.shape) == 2 else _SOLID)(it))
    for _ in range(it.pick([0, 0, 1, 1, 2] if len(it.shape) == 2 else [0, 0, 0, 1, 2])):
        field = _standardized(it.pick(_DISTORTIONS)(it, field))
    return field * it.pick([1, -1])


def _observed(it: Realization, field: np.ndarray) -> np.ndarray:
    """As an instrument would record it: blurred, noisy, unevenly lit, and with its own contrast."""
    is_grainy, is_blurred = it.has(0.45), it.has(0.3)
    if is_blurred:
        field = _standardized(gaussian_filter(field, it.between(0.4, 1.5) * it.wavering(0.2)))
    if is_grainy:
        grain = it.chance.standard_normal(it.shape, np.float32)
        if it.has(0.4):
            grain = _standardized(gaussian_filter(grain, it.between(0.4, 1.2)))
        field = field + it.between(0.01, 0.8) * it.wavering(0.15) * grain
    if it.chance.random() < 0.25:
        slope = it.chance.normal(0, 0.7, len(it.shape)) / it.shape
        field = field + _mapped(slope[None], [*map(np.arange, it.shape)])[0]
    field = (field - field.min()) / (np.ptp(field) + 1e-9)
    return np.asarray(field ** it.wavering(_CONTRAST[field.ndim]), np.float32)


def texture(
    kind: np.random.Generator, chance: np.random.Generator, shape: tuple[int, ...]
) -> np.ndarray:
    """A float32 field of one to three layers, each with a scale of its own."""
    count, side = len(shape), math.prod(shape) ** (1 / len(shape))
    zooms = np.exp(chance.normal(0, _ZOOM) + chance.normal(0, _SKEW, count))
    it = Realization(kind, chance, shape, zooms[:, None] * _turns(chance, 1, count)[0])
    if it.has(0.25):  # Samples are often laid out along a pattern's own axes.
        it.frame = np.diag(zooms) + chance.normal(0, 0.03, (count, count))
    finest, coarsest = (max(side / 36, 2.5), side / 3.5) if count == 2 else (side / 6, side / 1.8)
    field = _layer(it.scaled(it.between(1.3 * finest, coarsest)))
    for _ in range(it.pick([0, 0, 1, 1, 2] if count == 2 else [0, 0, 0, 1])):
        other = it.between(0.1, 1) * _layer(it.scaled(it.between(finest, coarsest)))
        field = _standardized(it.pick(_BLENDS)(field, other))
    return _observed(it, field)
