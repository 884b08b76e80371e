"""SYNTH (Li, Van Boxel and Levine, section 4.1): blobs, sines and rotated sines, with noise."""

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack, check_member_count
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.kernels import kernel, subroutine

FAMILIES = ("Blobs", "Sine", "Rotated sine")

_TAIL = 42  # A blob ends where it has fallen by this power of e.


# A clean field is a sum of products of a profile along y and one along x. Kernels make it, since
# BLAS would start threads of its own within ours, and round differently on each machine.


@subroutine
def _gaussians(blobs: np.ndarray, size: int) -> np.ndarray:
    """Profiles (axis, blob, sample). Far tails are cut, as subnormal numbers are slow."""
    sigmas = blobs[2]
    profiles = np.zeros((2, sigmas.size, size), np.float32)
    for axis in range(2):
        for blob in range(sigmas.size):
            centre, rate = blobs[axis, blob], 0.5 / sigmas[blob] ** 2
            reach = np.sqrt(_TAIL / rate)
            first = max(int(np.ceil(centre - reach)), 0)
            # The ratio of neighbouring samples changes by a constant factor.
            value = np.exp(-rate * (first - centre) ** 2)
            ratio, factor = np.exp(-rate * (2 * (first - centre) + 1)), np.exp(-2 * rate)
            for i in range(first, min(int(centre + reach) + 1, size)):
                profiles[axis, blob, i] = value
                value, ratio = value * ratio, ratio * factor
    return profiles


@subroutine
def _waves(along_y: np.ndarray, along_x: np.ndarray, size: int) -> np.ndarray:
    """The profiles of sin(y / along_y + x / along_x), for two such waves."""
    profiles = np.empty((2, 4, size), np.float32)
    for wave in range(2):
        for i in range(size):
            y, x = i / along_y[wave], i / along_x[wave]
            profiles[0, 2 * wave, i], profiles[1, 2 * wave, i] = np.cos(y), np.sin(x)
            profiles[0, 2 * wave + 1, i], profiles[1, 2 * wave + 1, i] = np.sin(y), np.cos(x)
    return profiles


def _blobs(rng: np.random.Generator, size: int) -> np.ndarray:
    """All centres' y, then their x, and then their standard deviations."""
    count = rng.integers(2, 512, endpoint=True)
    return np.concatenate([rng.uniform(0, size, 2 * count), rng.uniform(4, 32, count)])


def _sines(rng: np.random.Generator, rotated: bool) -> list[float]:
    """Both waves' lengths along y, and then along x."""
    alpha, beta = (float(rng.integers(*ends, endpoint=True)) for ends in [(5, 20), (10, 40)])
    tilts = [float(rng.integers(10, 80, endpoint=True)) for _ in range(2)]
    gamma, delta = (tilt * (1 if rng.integers(2) else -1) for tilt in tilts)
    return [gamma, beta, alpha, delta] if rotated else [np.inf, beta, alpha, np.inf]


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


@subroutine
def _add_noise(clean: np.ndarray, amplitude: float, key: np.uint32, noisy: np.ndarray) -> None:
    """Uniform noise from a hash of the sample's number, which vectorizes where a stream cannot."""
    step, scale = np.uint32(key * np.uint32(0x2545F491)) | 1, np.float32(amplitude / 2**24)
    for i in range(clean.size):
        bits = np.uint32(np.uint32(i) * np.uint32(step) + key)
        bits = np.uint32((bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
        bits = np.uint32((bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        bits = np.uint32((bits ^ (bits >> np.uint32(16)) ^ key) * np.uint32(0x9E3779B1))
        noisy[i] = clean[i] + np.float32(np.int32(bits >> np.uint32(8))) * scale


@kernel
def _generate(
    shapes: np.ndarray,
    bounds: np.ndarray,
    amplitudes: np.ndarray,
    keys: np.ndarray,
    fields: np.ndarray,
) -> None:
    """A whole batch in one call, or threads would queue for the interpreter between fields.

    bounds: where each base's numbers start in `shapes`, and its members among the fields.
    """
    size = fields.shape[1]
    for base in range(len(bounds) - 1):
        shape = shapes[bounds[base, 0] : bounds[base + 1, 0]]
        if shape.size == 4:
            clean = _sum_of_products(_waves(shape[:2], shape[2:], size))
        else:
            clean = _sum_of_products(_gaussians(shape.reshape(3, shape.size // 3), size))
        for row in range(bounds[base, 1], bounds[base + 1, 1]):
            _add_noise(clean, amplitudes[row], keys[row], fields[row].reshape(clean.size))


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
        bases, variants = np.divmod(indices, settings.variants + 1)
        distinct, firsts, numbers = np.unique(bases, return_index=True, return_inverse=True)
        shapes, keys = [], np.empty((len(distinct), settings.variants + 1), np.uint32)
        for number, base in enumerate(distinct.tolist()):
            rng, family = np.random.default_rng((settings.seed, 1, base)), self.families[base]
            shapes.append(_sines(rng, rotated=family == 2) if family else _blobs(rng, size))
            keys[number] = rng.integers(2**32, size=settings.variants + 1, dtype=np.uint32)
        bounds = np.column_stack([np.cumsum([0, *map(len, shapes)]), [*firsts, len(indices)]])
        amplitudes = np.where(variants, float(settings.noise), 0.0)
        fields = np.empty((len(indices), size, size), np.float32)
        _generate(np.concatenate(shapes), bounds, amplitudes, keys[numbers, variants], fields)
        return fields


def synthetic_fields(settings: SyntheticSettings) -> Collection:
    return Collection.of([SyntheticStack(settings)])
