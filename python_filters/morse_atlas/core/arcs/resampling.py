"""A field averaged, or interpolated, onto an even grid of another size."""

import numpy as np

from morse_atlas.core.kernels import kernel

_FARTHEST = 1e4  # In ranges. A stray value beyond this would overflow, or drown its neighbours.


@kernel
def _borders(axis: np.ndarray, size: int) -> np.ndarray:
    """Between the samples' cells, on a scale where the domain runs from 0 to `size`."""
    borders = np.empty(axis.size + 1)
    first, last = 1.5 * axis[0] - 0.5 * axis[1], 1.5 * axis[-1] - 0.5 * axis[-2]
    borders[0], borders[-1] = 0, size
    for i in range(1, axis.size):
        borders[i] = (0.5 * (axis[i - 1] + axis[i]) - first) / (last - first) * size
    return borders


@kernel
def _resampled_rows(values: np.ndarray, axis: np.ndarray, size: int, smooth: bool) -> np.ndarray:
    """Each new row is the mean over its extent. The result is transposed, for the other axis.

    smooth: widen that extent to an old row's if it is less, which interpolates linearly.
    """
    borders, width = _borders(axis, size), values.shape[1]
    result, total = np.empty((width, size), np.float32), np.empty(width, np.float32)
    nearest = 0
    for row in range(size):
        centre = row + 0.5
        while borders[nearest + 1] < centre:
            nearest += 1
        reach = 0.5 * max(1.0, smooth * (borders[nearest + 1] - borders[nearest]))
        low, high = max(centre - reach, 0.0), min(centre + reach, size)
        old = nearest
        while borders[old] > low:
            old -= 1
        for x in range(width):
            total[x] = 0
        while borders[old] < high:
            weight = np.float32(
                (min(borders[old + 1], high) - max(borders[old], low)) / (high - low)
            )
            source = values[old]
            for x in range(width):
                total[x] += weight * source[x]
            old += 1
        for x in range(width):
            result[x, row] = total[x]
    return result


@kernel
def resampled(
    field: np.ndarray,
    low: float,
    scale: float,
    y: np.ndarray,
    x: np.ndarray,
    rows: int,
    columns: int,
) -> np.ndarray:
    """(field - low) / scale as float32, from samples at y and x. What is mostly hole is NaN."""
    values, scaled, holes = field.ravel(), np.empty(field.size, np.float32), 0
    factor = 1 / scale
    for i in range(values.size):
        is_data = abs(values[i]) < np.inf
        value = min(max((values[i] - low) * factor, -_FARTHEST), _FARTHEST)
        scaled[i] = value if is_data else 0
        holes += not is_data
    result = _on_grid(scaled.reshape(field.shape), y, x, rows, columns, np.bool_(True))
    if holes:
        for i in range(values.size):
            scaled[i] = abs(values[i]) < np.inf
        weight = _on_grid(scaled.reshape(field.shape), y, x, rows, columns, np.bool_(True))
        cover = _on_grid(scaled.reshape(field.shape), y, x, rows, columns, np.bool_(False))
        for row in range(rows):
            for column in range(columns):
                mean = result[row, column] / weight[row, column]
                result[row, column] = mean if cover[row, column] > 0.49 else np.nan
    return result


@kernel
def _on_grid(
    values: np.ndarray, y: np.ndarray, x: np.ndarray, rows: int, columns: int, smooth: bool
) -> np.ndarray:
    return _resampled_rows(_resampled_rows(values, y, rows, smooth), x, columns, smooth)
