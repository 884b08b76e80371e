"""A checksum of each field, by which a saved map notices that its input has changed."""

import numpy as np

from morse_atlas.core.kernels import kernel


@kernel
def _weighted_sums(words: np.ndarray) -> np.ndarray:
    """Odd weights lose no bit of a word. A hash library would take as long as drawing the arcs."""
    sums = np.zeros(len(words), np.uint64)
    for member, row in enumerate(words):
        total = np.uint64(0)
        for i in range(row.size):
            total += np.uint64(row[i]) * np.uint64(np.uint32(i * 0x9E3779B1) | np.uint32(1))
        sums[member] = total
    return sums


def checksums_of(fields: np.ndarray) -> np.ndarray:
    """One number for each field of (member, y, x), from its values rounded to float32."""
    with np.errstate(over="ignore"):
        single = np.require(fields, np.float32, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])
    return _weighted_sums(single.reshape(len(fields), -1).view(np.uint32))
