"""Labelled sets of fields that are not aligned. None of this code makes training data."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import fft
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import KDTree
from scipy.stats import norm, rankdata

from morse_atlas.core.cache import cached_array
from morse_atlas.core.generators.gray_scott import gray_scott

COUNT, SIDE = 300, 128
_REVISION = 1  # Part of the cache key: raise it with any change to a generator.
_WAVES_Y = 2 * np.pi * fft.fftfreq(SIDE).astype(np.float32)[:, np.newaxis]
_WAVES_X = 2 * np.pi * fft.rfftfreq(SIDE).astype(np.float32)
_SQUARED = _WAVES_X**2 + _WAVES_Y**2


class Labelled(NamedTuple):
    """Labels are classes, or floats. Members that share a group may not be neighbours."""

    fields: np.ndarray
    labels: np.ndarray
    groups: np.ndarray


def _white(rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal((SIDE, SIDE), np.float32)


def _smooth(rng: np.random.Generator, width: float) -> np.ndarray:
    field = gaussian_filter(_white(rng), width, mode="wrap")
    return field / field.std()


def _reaction(rng: np.random.Generator, kill: float) -> np.ndarray:
    return gray_scott(rng, SIDE, 0.035, kill)


def _demixing(rng: np.random.Generator, composition: float) -> np.ndarray:
    """The Cahn-Hilliard equation, stopped at a random age."""
    field = np.float32(composition) + 0.1 * _white(rng)
    for _ in range(int(np.exp(rng.uniform(np.log(60), np.log(300))))):
        spectrum = fft.rfft2(field) - 2 * _SQUARED * fft.rfft2(field * (field * field - 2))
        field = fft.irfft2(spectrum / (1 + 2 * _SQUARED * (1 + _SQUARED)))
    return field


def _turbulence(rng: np.random.Generator, turnovers: float) -> np.ndarray:
    """The vorticity of decaying flow in a plane, which starts from eddies of a random size."""
    start = fft.rfft2(_smooth(rng, rng.uniform(2, 4))) * np.sqrt(_SQUARED)
    spectrum = start / fft.irfft2(start).std()
    stream, step = 1 / np.maximum(_SQUARED, 1e-9), 0.04
    damping = np.exp(-step * (0.01 * _SQUARED + (_SQUARED / 3.5) ** 4))
    slopes = np.stack(np.broadcast_arrays(1j * _WAVES_X, 1j * _WAVES_Y))

    def change(spectrum: np.ndarray) -> np.ndarray:
        along_x, along_y = fft.irfft2(slopes * spectrum)
        minus_v, u = fft.irfft2(slopes * (stream * spectrum))
        return -step * fft.rfft2(u * along_x - minus_v * along_y)

    for _ in range(round(turnovers / step)):
        spectrum = damping * (spectrum + change(spectrum + change(spectrum) / 2))
    return fft.irfft2(spectrum)


def _magnet(rng: np.random.Generator, temperature: float) -> np.ndarray:
    """The Ising model after a quench, by heat baths, seen through a lens of random sharpness."""
    spins = np.sign(_white(rng))
    is_even = np.indices(spins.shape).sum(axis=0) % 2 == 0
    for sweep in range(120):
        around = sum(np.roll(spins, shift, axis) for shift in (1, -1) for axis in (0, 1))
        chances = 2 * rng.random(spins.shape, np.float32) - 1
        flipped = np.sign(np.tanh(around / np.float32(temperature)) - chances)
        spins = np.where(is_even == sweep % 2, flipped, spins)
    return gaussian_filter(spins, rng.uniform(0.7, 1.4), mode="wrap")


def _one_histogram(rng: np.random.Generator, kind: int) -> np.ndarray:
    """Smooth, warped or ridged noise, foam or cones, at a random scale, with normal values."""
    width, places = np.exp(rng.uniform(np.log(2), np.log(5))), np.indices((SIDE, SIDE))
    field = _smooth(rng, width)
    if kind == 1:
        shifts = np.stack([_smooth(rng, 2 * width) for _ in range(2)])
        field = map_coordinates(field, places + 2 * width * shifts, order=1, mode="grid-wrap")
    elif kind == 2:
        field = -np.abs(_smooth(rng, 1.5 * width))
    elif kind > 2:
        tree = KDTree(rng.uniform(0, SIDE, (int((SIDE / 5 / width) ** 2), 2)), boxsize=SIDE)
        first, second = tree.query(places.reshape(2, -1).T, 2)[0].T
        field = second - first if kind == 3 else -first
    return norm.ppf((rankdata(field) - 0.5) / SIDE**2).reshape(SIDE, SIDE)


def _power_law(rng: np.random.Generator, slope: float) -> np.ndarray:
    return fft.irfft2(fft.rfft2(_white(rng)) * np.maximum(_SQUARED, 1e-3) ** (-slope / 4))


Generator = Callable[..., np.ndarray]
SIMULATED: dict[str, tuple[Generator, np.ndarray]] = {
    "Gray-Scott": (_reaction, np.linspace(0.057, 0.064, COUNT)),
    "Cahn-Hilliard": (_demixing, np.linspace(-0.4, 0.4, COUNT)),
    "Turbulence": (_turbulence, np.linspace(0, 8, COUNT)),
    "Ising": (_magnet, np.linspace(2.0, 3.2, COUNT)),
}
# The training mix has patterns much like these, from other code.
DRAWN: dict[str, tuple[Generator, np.ndarray]] = {
    "Five kinds": (_one_histogram, np.arange(COUNT) % 5),
    "Spectral slope": (_power_law, np.linspace(1.5, 4, COUNT)),
}


def generated(name: str) -> Labelled:
    generator, labels = (SIMULATED | DRAWN)[name]

    def fields() -> np.ndarray:
        rng = np.random.default_rng(0)
        return np.array([generator(rng, label) for label in labels], np.float32)

    key = f"benchmark-{_REVISION}{generator.__name__}"
    return Labelled(cached_array(key, fields), labels, np.arange(COUNT))


def _grey(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        return np.asarray(picture.convert("L"), np.float32)


def tissue(folder: Path) -> Labelled:
    """Crops of 128 from two stacks. The same quarter of all slices is one group."""
    rng, crops = np.random.default_rng(0), []
    for path in sorted(folder.glob("stack*/*.tif")):
        picture = _grey(path)
        half = len(picture) // 2
        for quarter in np.arange(20) % 4:
            y, x = half * np.array(divmod(quarter, 2)) + rng.integers(half - SIDE, size=2)
            crops.append((picture[y : y + SIDE, x : x + SIDE], path.parent.name, quarter))
    return Labelled(*map(np.array, zip(*crops, strict=True)))


def kth_tips(folder: Path) -> Labelled:
    """The pictures of 200 x 200. Those of one material and scale are one group."""
    pictures = [
        (picture, path.parent.name, path.name.partition("_im_")[0])
        for path in sorted(folder.glob("*/*.png"))
        if (picture := _grey(path)).shape == (200, 200)
    ]
    return Labelled(*map(np.array, zip(*pictures, strict=True)))
