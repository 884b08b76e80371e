"""SYNTH (Li, Van Boxel and Levine, section 4.1): blobs, sines and rotated sines, with noise."""

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack, check_member_count
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.kernels import kernel

FAMILIES = ("Blobs", "Sine", "Rotated sine")


def _blobs(rng: np.random.Generator, axis: np.ndarray) -> np.ndarray:
    count = rng.integers(2, 512, endpoint=True)
    centres = rng.uniform(0, len(axis), (2, count, 1))
    sigmas = rng.uniform(4, 32, (count, 1))
    exponents = (-0.5 * ((axis - centres) / sigmas) ** 2).astype(np.float32)
    # A Gaussian is a product of two profiles. Far tails are cut, as subnormal numbers are slow.
    along_y, along_x = np.exp(np.maximum(exponents, -42)) * (exponents > -42)
    return along_y.T @ along_x


def _sine_of_sum(of_x: np.ndarray, of_y: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(of_y), np.sin(of_y)], axis=1) @ np.stack([np.sin(of_x), np.cos(of_x)])


def _sines(rng: np.random.Generator, axis: np.ndarray, rotated: bool) -> np.ndarray:
    alpha, beta = rng.integers((5, 10), (20, 40), endpoint=True)
    tilts = rng.integers(10, 80, 2, endpoint=True) * rng.choice((-1, 1), 2)
    gamma, delta = tilts if rotated else (np.inf, np.inf)
    return _sine_of_sum(axis / alpha, axis / gamma) + _sine_of_sum(axis / delta, axis / beta)


@kernel
def _add_noise(base: np.ndarray, amplitude: float, key: np.uint32, noisy: np.ndarray) -> None:
    """Uniform noise from a hash of the sample's number, which vectorizes where a stream cannot."""
    scale, step = np.float32(amplitude / 2**24), np.uint32(key * np.uint32(0x2545F491)) | 1
    for i in range(base.size):
        bits = np.uint32(np.uint32(i) * np.uint32(step) + key)
        bits = np.uint32((bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
        bits = np.uint32((bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        bits = np.uint32((bits ^ (bits >> np.uint32(16)) ^ key) * np.uint32(0x9E3779B1))
        noisy[i] = base[i] + np.float32(np.int32(bits >> np.uint32(8))) * scale


class SyntheticStack(Stack):
    """Each field follows from the seed and its own number, whatever the count or the order."""

    def __init__(self, settings: SyntheticSettings) -> None:
        check_member_count(settings.count)
        base, variant = np.divmod(np.arange(settings.count), settings.variants + 1)
        family = np.random.default_rng(settings.seed).integers(len(FAMILIES), size=base[-1] + 1)
        self.settings, self.families = settings, family
        columns = {"Family": np.array(FAMILIES)[family[base]], "Base": base, "Variant": variant}
        super().__init__((settings.count, settings.size, settings.size), columns)

    def read(self, indices: np.ndarray) -> np.ndarray:
        settings = self.settings
        fields = np.empty((len(indices), *self.shape[1:]), np.float32)
        axis = np.arange(settings.size, dtype=np.float64)
        bases, variants = np.divmod(indices, settings.variants + 1)
        for base in np.unique(bases):
            rng = np.random.default_rng((settings.seed, 1, base))
            family = self.families[base]
            clean = _sines(rng, axis, rotated=family == 2) if family else _blobs(rng, axis)
            flat = clean.astype(np.float32, copy=False).ravel()
            keys = rng.integers(2**32, size=settings.variants + 1, dtype=np.uint32)
            for row in np.flatnonzero(bases == base):
                noise = settings.noise if variants[row] else 0.0
                _add_noise(flat, noise, keys[variants[row]], fields[row].ravel())
        return fields


def synthetic_fields(settings: SyntheticSettings) -> Collection:
    return Collection.of([SyntheticStack(settings)])
