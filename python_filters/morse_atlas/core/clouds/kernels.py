"""Sums of Gaussian weights, compiled.

Coordinates are float32, in units that make the weight of a pair 2^(-distance²). Each step is its
own loop over a tile that fits the fastest cache: fused into one, they run out of registers.
"""

import numpy as np

from morse_atlas.core.kernels import compiled

# Reordering sums lets them vectorize. NaN and infinity never reach these kernels.
_kernel = compiled(fastmath=True)

_TILE = 768
_GROUP = 4  # Axes are taken four at a time, which shares each load of a weight among them.

# 2^f on [-1/2, 1/2], interpolated at Chebyshev nodes, is right to about float32's last digit.
_C0, _C1, _C2, _C3, _C4, _C5 = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 5, domain=(-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef.astype(np.float32)
)
_LOWEST_EXPONENT = np.float32(-100)  # Smaller weights make subnormal products, which are slow.


@_kernel
def _weigh(products: np.ndarray, probe_square: np.float32, squares: np.ndarray) -> np.float32:
    """Turn each 2 probe · source into its weight, and return their sum.

    The power is written out, as Numba cannot vectorize the C library's.
    """
    total = np.float32(0)
    for index in range(len(products)):
        exponent = max(products[index] - squares[index] - probe_square, _LOWEST_EXPONENT)
        whole = np.rint(exponent)
        f = exponent - whole
        power = np.float32(_C0 + f * (_C1 + f * (_C2 + f * (_C3 + f * (_C4 + f * _C5)))))
        bits = np.int32(power.view(np.int32) + np.int32(np.int32(whole) << 23))
        products[index] = bits.view(np.float32)
        total += products[index]
    return total


@_kernel
def weigh_rows(products: np.ndarray, probe_squares: np.ndarray, squares: np.ndarray) -> np.ndarray:
    totals = np.empty(len(products))
    for row in range(len(products)):
        totals[row] = _weigh(products[row], probe_squares[row], squares)
    return totals


@_kernel
def _rows_of_a_tile(count: int) -> np.ndarray:
    """Zeros that start on a cache line, or every widest vector would lie across two."""
    room = np.zeros(count * _TILE + 16, np.float32)
    start = -np.int64(room.ctypes.data) % 64 // 4
    return room[start : start + count * _TILE].reshape(count, _TILE)


@_kernel
def _load(points: np.ndarray, columns: np.ndarray, squares: np.ndarray) -> None:
    """Lay points out one row per axis, beside their squared lengths."""
    for index in range(len(points)):
        squares[index] = 0
        for axis in range(points.shape[1]):
            columns[axis, index] = points[index, axis]
            squares[index] += points[index, axis] ** 2


@_kernel
def _multiply(probe: np.ndarray, tile: np.ndarray, products: np.ndarray) -> None:
    for a in range(0, len(tile), _GROUP):
        kept = np.float32(a > 0)  # The first group overwrites, which saves a pass that clears.
        x0, x1, x2, x3 = probe[a], probe[a + 1], probe[a + 2], probe[a + 3]
        for s in range(len(products)):
            products[s] = kept * products[s] + (
                x0 * tile[a, s] + x1 * tile[a + 1, s] + x2 * tile[a + 2, s] + x3 * tile[a + 3, s]
            )


@_kernel
def _add_moments(weights: np.ndarray, tile: np.ndarray, moment: np.ndarray) -> None:
    for a in range(0, len(tile), _GROUP):
        m0 = m1 = m2 = m3 = np.float32(0)
        for s in range(len(weights)):
            m0 += weights[s] * tile[a, s]
            m1 += weights[s] * tile[a + 1, s]
            m2 += weights[s] * tile[a + 2, s]
            m3 += weights[s] * tile[a + 3, s]
        moment[a] += m0
        moment[a + 1] += m1
        moment[a + 2] += m2
        moment[a + 3] += m3


@_kernel
def weighted_sums(probes: np.ndarray, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each probe, Σ weight and Σ weight * source over the sources."""
    count, dimension = probes.shape
    padded = -(-dimension // _GROUP) * _GROUP
    doubled = np.zeros((count, padded), np.float32)
    doubled[:, :dimension] = 2 * probes
    probe_squares = (probes * probes).sum(axis=1)
    tile, squares, scratch = _rows_of_a_tile(padded), _rows_of_a_tile(1)[0], _rows_of_a_tile(1)[0]
    masses, moments = np.zeros(count), np.zeros((count, padded))
    for start in range(0, len(sources), _TILE):
        batch = sources[start : start + _TILE]
        _load(batch, tile, squares)
        weights = scratch[: len(batch)]
        for row in range(count):
            _multiply(doubled[row], tile, weights)
            masses[row] += _weigh(weights, probe_squares[row], squares)
            _add_moments(weights, tile, moments[row])
    return masses, moments[:, :dimension]
