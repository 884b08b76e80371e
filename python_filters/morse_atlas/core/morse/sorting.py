"""An argsort for kernels, several times as fast as one that compares."""

import numpy as np

from morse_atlas.core.kernels import subroutine

_MAX_COUNTING_SORT = (
    100  # So many are ranked faster by counting the lower ones, which is vectorized.
)
_SIGN = -1 << 63


@subroutine
def stable_order(values: np.ndarray) -> np.ndarray:
    """The radix argsort of float64 values without NaN. Equal ones keep their order."""
    count, bits = values.size, values.view(np.int64)
    keys, varying = np.empty(count, np.int64), 0
    order, spare = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for k in range(count):
        keys[k], order[k] = bits[k] if bits[k] >= 0 else _SIGN - bits[k], k  # -0.0 equals 0.0.
        varying |= keys[k] ^ keys[0]
    if count <= _MAX_COUNTING_SORT:
        for k in range(count):
            rank = 0
            for other in range(count):
                rank += keys[other] < keys[k] + (other < k)
            order[rank] = k
        return order
    starts, digits = np.empty(257, np.uint32), np.empty(count, np.uint8)
    for shift in range(0, 64, 8):
        if not varying >> shift & 255:
            continue
        for digit in range(257):
            starts[digit] = 0
        for k in range(count):
            digits[k] = (keys[k] ^ _SIGN) >> shift
        for k in range(count):
            starts[np.uint32(digits[k] + 1)] += 1
        for digit in range(256):
            starts[digit + 1] += starts[digit]
        for k in range(count):
            digit = digits[order[k]]
            spare[starts[digit]] = order[k]
            starts[digit] += 1
        order, spare = spare, order
    return order
