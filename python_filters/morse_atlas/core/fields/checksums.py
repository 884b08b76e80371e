"""A checksum of each field, by which a saved map notices that its input has changed."""

import numpy as np

from morse_atlas.core.kernels import kernel


@kernel
def _weighted_sums(words: np.ndarray) -> np.ndarray:
    """A hash from the standard library would take as long as drawing the arcs."""
    sums = np.zeros(len(words), np.uint64)
    for member in range(len(words)):
        row, total = words[member], np.uint64(0)
        for i in range(row.size):
            # An odd weight loses no bit of a word.
            total += np.uint64(row[i]) * np.uint64(np.uint32(i * 0x9E3779B1 | 1))
        sums[member] = total
    return sums


def checksums_of(fields: np.ndarray) -> np.ndarray:
    """Return a number for each field of (member, *space), from its values as float32."""
    with np.errstate(over="ignore"):
        single = np.require(fields, np.float32, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])
    return _weighted_sums(single.reshape(len(fields), -1).view(np.uint32))
