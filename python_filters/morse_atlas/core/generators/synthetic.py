"""SYNTH (Li, Van Boxel and Levine, section 4.1): blobs, sines and rotated sines, with noise."""

import itertools

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack, check_member_count
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.kernels import kernel, subroutine

FAMILIES = ("Blobs", "Sine", "Rotated sine")

_TAIL = 42  # A blob ends where it has fallen by this power of e.


# A clean field is a sum of products of a profile along y and one along x. Kernels make it, since
# BLAS would start threads of its own within ours, and round differently on each machine.


@kernel
def _gaussians(centres: np.ndarray, sigmas: np.ndarray, size: int) -> np.ndarray:
    """Profiles (axis, blob, sample). Far tails are cut, as subnormal numbers are slow."""
    profiles = np.zeros((2, sigmas.size, size), np.float32)
    for axis in range(2):
        for blob in range(sigmas.size):
            centre, rate = centres[axis, blob], 0.5 / sigmas[blob] ** 2
            reach = np.sqrt(_TAIL / rate)
            first = max(int(np.ceil(centre - reach)), 0)
            # The ratio of neighbouring samples changes by a constant factor.
            value = np.exp(-rate * (first - centre) ** 2)
            ratio, factor = np.exp(-rate * (2 * (first - centre) + 1)), np.exp(-2 * rate)
            for i in range(first, min(int(centre + reach) + 1, size)):
                profiles[axis, blob, i] = value
                value, ratio = value * ratio, ratio * factor
    return profiles


@kernel
def _waves(along_y: tuple[float, float], along_x: tuple[float, float], size: int) -> np.ndarray:
    """The profiles of sin(y / along_y + x / along_x), for two such waves."""
    profiles = np.empty((2, 4, size), np.float32)
    for wave in range(2):
        for i in range(size):
            y, x = i / along_y[wave], i / along_x[wave]
            profiles[0, 2 * wave, i], profiles[1, 2 * wave, i] = np.cos(y), np.sin(x)
            profiles[0, 2 * wave + 1, i], profiles[1, 2 * wave + 1, i] = np.sin(y), np.cos(x)
    return profiles


def _blobs(rng: np.random.Generator, size: int) -> np.ndarray:
    count = rng.integers(2, 512, endpoint=True)
    return np.asarray(_gaussians(rng.uniform(0, size, (2, count)), rng.uniform(4, 32, count), size))


def _sines(rng: np.random.Generator, size: int, rotated: bool) -> np.ndarray:
    alpha, beta = (float(rng.integers(*ends, endpoint=True)) for ends in [(5, 20), (10, 40)])
    tilts = [float(rng.integers(10, 80, endpoint=True)) for _ in range(2)]
    gamma, delta = (tilt * (1 if rng.integers(2) else -1) for tilt in tilts)
    if not rotated:
        gamma = delta = np.inf
    return np.asarray(_waves((gamma, beta), (alpha, delta), size))


@subroutine
def _sum_of_products(profiles: np.ndarray) -> np.ndarray:
    _, count, size = profiles.shape
    field, terms = np.zeros((size, size), np.float32), np.empty(count, np.uint32)
    for y in range(size):
        row, weights, found = field[y], profiles[0, :, y], 0
        for term in range(count):
            terms[found] = term
            found += weights[term] != 0
        for k in range(0, found - 3, 4):  # Four at a time, for fewer stores.
            a, b, c, d = terms[k], terms[k + 1], terms[k + 2], terms[k + 3]
            wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
            for x in range(size):
                row[x] += (wa * profiles[1, a, x] + wb * profiles[1, b, x]) + (
                    wc * profiles[1, c, x] + wd * profiles[1, d, x]
                )
        for term in terms[found - found % 4 : found]:
            weight = weights[term]
            for x in range(size):
                row[x] += weight * profiles[1, term, x]
    return field.reshape(field.size)


@kernel
def _fill_variants(
    profiles: np.ndarray, amplitudes: np.ndarray, keys: np.ndarray, fields: np.ndarray
) -> None:
    """Uniform noise from a hash of the sample's number, which vectorizes where a stream cannot."""
    clean = _sum_of_products(profiles)
    for variant in range(len(fields)):
        key, noisy, scale = keys[variant], fields[variant], np.float32(amplitudes[variant] / 2**24)
        step = np.uint32(key * np.uint32(0x2545F491)) | 1
        for i in range(clean.size):
            bits = np.uint32(np.uint32(i) * np.uint32(step) + key)
            bits = np.uint32((bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
            bits = np.uint32((bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
            bits = np.uint32((bits ^ (bits >> np.uint32(16)) ^ key) * np.uint32(0x9E3779B1))
            noisy[i] = clean[i] + np.float32(np.int32(bits >> np.uint32(8))) * scale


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
        settings, size = self.settings, self.settings.size
        fields = np.empty((len(indices), size * size), np.float32)
        bases, variants = np.divmod(indices, settings.variants + 1)
        amplitudes, stop = np.where(variants, float(settings.noise), 0.0), 0
        for base, members in itertools.groupby(bases.tolist()):
            rows = slice(stop, stop := stop + len([*members]))
            rng, family = np.random.default_rng((settings.seed, 1, base)), self.families[base]
            profiles = _sines(rng, size, rotated=family == 2) if family else _blobs(rng, size)
            keys = rng.integers(2**32, size=settings.variants + 1, dtype=np.uint32)
            _fill_variants(profiles, amplitudes[rows], keys[variants[rows]], fields[rows])
        return fields.reshape(-1, size, size)


def synthetic_fields(settings: SyntheticSettings) -> Collection:
    return Collection.of([SyntheticStack(settings)])
