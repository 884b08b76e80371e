"""A checksum of each field, by which a saved map notices that its input has changed."""

from functools import lru_cache

import numpy as np

from morse_atlas.core.kernels import kernel


@lru_cache(1)
def _weights(size: int) -> np.ndarray:
    """Odd ones, which lose no bit of a word."""
    return np.arange(size, dtype=np.uint32) * np.uint32(0x9E3779B1) | np.uint32(1)


@kernel
def _weighted_sums(words: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A hash from the standard library would take as long as drawing the arcs."""
    sums = np.zeros(len(words), np.uint64)
    for member in range(len(words)):
        row, total = words[member], np.uint64(0)
        for i in range(row.size):
            total += np.uint64(row[i]) * np.uint64(weights[i])
        sums[member] = total
    return sums


def checksums_of(fields: np.ndarray) -> np.ndarray:
    """One number for each field of (member, y, x), from its values rounded to float32."""
    with np.errstate(over="ignore"):
        single = np.require(fields, np.float32, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])
    return _weighted_sums(single.reshape(len(fields), -1).view(np.uint32), _weights(single[0].size))
