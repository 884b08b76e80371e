"""A field smoothed onto an even grid, finer or coarser than its own, in true coordinates."""

from collections.abc import Sequence

import numpy as np

from morse_atlas.core.kernels import kernel, subroutine

# The smoothing's standard deviation, in new samples. Detail finer than this would depend on how
# the field happened to be sampled.
SMOOTHING = 0.85

_MIN_DATA_SHARE = 0.49  # Just under a half, which is common, so that round-off does not decide.
_MAX_SCALED_VALUE = 1e3  # In ranges. A stray value beyond this would drown its neighbours.


@subroutine
def _borders(axis: np.ndarray, size: int) -> np.ndarray:
    """Between the samples' cells, on a scale where the domain runs from 0 to `size`."""
    borders = np.empty(axis.size + 1)
    first, last = 1.5 * axis[0] - 0.5 * axis[1], 1.5 * axis[-1] - 0.5 * axis[-2]
    borders[0], borders[-1] = 0, size
    for i in range(1, axis.size):
        borders[i] = (0.5 * (axis[i - 1] + axis[i]) - first) / (last - first) * size
    return borders


@subroutine
def _mass_below(offset: float, smooth: bool) -> float:
    """The distribution function of the biweight kernel, or of a box, on -1 to 1."""
    u = min(max(offset, -1.0), 1.0)
    return 0.5 + (u * (15 - u * u * (10 - 3 * u * u)) / 16 if smooth else u / 2)


@subroutine
def _resampled_rows(
    values: np.ndarray, axis: np.ndarray, size: int, wraps: bool, smoothing: float
) -> np.ndarray:
    """Weighted means of the rows, transposed for the other axis. Unsmoothed, means by area."""
    borders, (count, width) = _borders(axis, size), values.shape
    result, total = np.empty((width, size), np.float32), np.empty(width, np.float32)
    nearest, smooth = 0, smoothing > 0
    for row in range(size):
        centre = row + 0.5
        while borders[nearest + 1] < centre:
            nearest += 1
        # A coarse field is smooth already, by its cells' size. The kernel's variance is reach² / 7.
        cell = borders[nearest + 1] - borders[nearest]
        reach = max(7 * (smoothing**2 - cell**2 / 12), 2 * cell**2) ** 0.5 if smooth else 0.5
        old, shift = nearest, -centre
        while borders[old] + shift > -reach and (wraps or old > 0):
            old, shift = (old - 1, shift) if old else (count - 1, shift - size)
        for x in range(width):
            total[x] = 0
        first = below = _mass_below((borders[old] + shift) / reach, smooth)
        while old < count and borders[old] + shift < reach:
            above = _mass_below((borders[old + 1] + shift) / reach, smooth)
            weight, source, below = np.float32(above - below), values[old], above
            for x in range(width):
                total[x] += weight * source[x]
            old, shift = (0, shift + size) if wraps and old == count - 1 else (old + 1, shift)
        factor = np.float32(1 / (below - first))
        for x in range(width):
            result[x, row] = total[x] * factor
    return result


@subroutine
def _on_grid(
    values: np.ndarray,
    y: np.ndarray,
    x: np.ndarray,
    shape: tuple,
    periodic: np.ndarray,
    smoothing: float,
) -> np.ndarray:
    across = _resampled_rows(values, y, shape[0], periodic[0], smoothing)
    return _resampled_rows(across, x, shape[1], periodic[1], smoothing).reshape(shape[0] * shape[1])


@subroutine
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(source.size):
        target[i] = source[i]


@subroutine
def _across_layers(
    layers: np.ndarray, z: np.ndarray, depth: int, wraps: bool, smoothing: float
) -> np.ndarray:
    """Flat, from (layer, sample). A flat field is its one layer."""
    if len(layers) > 1:
        layers = _resampled_rows(layers, z, depth, wraps, smoothing).T.copy()
    return layers.reshape(layers.size)


@kernel
def _resample(
    fields: np.ndarray,
    lows: np.ndarray,
    scales: np.ndarray,
    axes: tuple,
    periodic: np.ndarray,
    smoothing: float,
    grids: np.ndarray,
) -> np.ndarray:
    (count, depth, height, width), shape = fields.shape, grids.shape[2:]
    scaled, is_hole = np.empty((height, width), np.float32), np.empty(grids.shape, np.bool_)
    # Per layer: the smoothed values, the weight of the data in them, and the share that is data.
    layers, values = (
        np.empty((3, depth, shape[0] * shape[1]), np.float32),
        scaled.reshape(scaled.size),
    )
    for member in range(count):
        z, y, x, wraps = axes[0][member], axes[1][member], axes[2][member], periodic[member]
        low, factor, all_holes = lows[member], 1 / scales[member], 0
        for layer in range(depth):
            given, holes = fields[member, layer].reshape(scaled.size), 0
            for i in range(given.size):
                is_data = abs(given[i]) < np.inf
                values[i] = (
                    min(max((given[i] - low) * factor, -_MAX_SCALED_VALUE), _MAX_SCALED_VALUE)
                    if is_data
                    else 0
                )
                holes += not is_data
            _copy(_on_grid(scaled, y, x, shape, wraps[1:], smoothing), layers[0, layer])
            for i in range(given.size * (holes > 0)):
                values[i] = abs(given[i]) < np.inf
            for part in range(1, 3):
                if holes:
                    _copy(
                        _on_grid(scaled, y, x, shape, wraps[1:], smoothing * (part == 1)),
                        layers[part, layer],
                    )
                else:
                    layers[part, layer].fill(1)
            all_holes += holes
        sums = weight = cover = _across_layers(layers[0], z, grids.shape[1], wraps[0], smoothing)
        if all_holes:
            weight = _across_layers(layers[1], z, grids.shape[1], wraps[0], smoothing)
            cover = _across_layers(layers[2], z, grids.shape[1], wraps[0], np.float64(0))
        grid, empty = grids[member].reshape(sums.size), is_hole[member].reshape(sums.size)
        for i in range(sums.size):
            empty[i] = all_holes > 0 and cover[i] < _MIN_DATA_SHARE
            mean = sums[i] / weight[i] if all_holes else sums[i]
            grid[i] = np.nan if empty[i] and weight[i] < _MIN_DATA_SHARE else mean
    return is_hole


def resampled(
    fields: np.ndarray,
    lows: np.ndarray,
    scales: np.ndarray,
    axes: Sequence[np.ndarray],
    periodic: np.ndarray,
    shape: tuple[int, ...],
    smoothing: float = SMOOTHING,
) -> tuple[np.ndarray, np.ndarray]:
    """Each (field - low) / scale on a grid of this shape, and which of its cells are mostly hole.

    Those are NaN, unless the smoothing bridges the hole. Arcs would ring every missing sample.
    axes, periodic: for each axis, each member's coordinates, and whether it wraps around.
    """
    count = len(fields)
    grids = np.empty((count, *(1, *shape)[-3:]), np.float32)
    is_hole = _resample(
        fields.reshape(count, -1, *fields.shape[-2:]),
        lows,
        scales,
        (np.zeros((count, 1)), *axes)[-3:],
        np.c_[np.zeros(count, bool), periodic][:, -3:].copy(),
        smoothing,
        grids,
    )
    return grids.reshape(count, *shape), is_hole.reshape(count, *shape)
