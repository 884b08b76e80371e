"""The least-cost assignment of rows to columns, where few pairs are allowed and none is needed."""

import numpy as np

from morse_atlas.core.kernels import kernel
from morse_atlas.core.morse.persistence import NONE


@kernel
def assigned(
    rows: np.ndarray, columns: np.ndarray, costs: np.ndarray, height: int, width: int
) -> np.ndarray:
    """Return the pair that each row takes, or NONE. The pairs' costs are negative.

    This is the method of shortest augmenting paths (Jonker and Volgenant 1987). Each row also has
    a column of its own, which costs nothing.
    """
    first, following = np.full(height, NONE), np.empty(rows.size, np.int64)
    for pair in range(rows.size):
        following[pair], first[rows[pair]] = first[rows[pair]], pair
    taken, owners, prices = np.full(height, NONE), np.full(width, NONE), np.zeros(width)
    distances, via = np.full(width, np.inf), np.empty(width, np.int64)
    reached = np.empty(width, np.int64)  # The columns that are settled come first.
    for start in range(height):
        row, paid, settled, count, leaver, least, end = start, 0.0, 0, 0, start, 0.0, NONE
        while True:
            pair, floor = first[row], distances[reached[settled - 1]] if settled else -np.inf
            while pair != NONE:
                column = columns[pair]
                distance = max(paid + costs[pair] + prices[column], floor)
                if distance < distances[column]:
                    if distances[column] == np.inf:
                        reached[count], count = column, count + 1
                    distances[column], via[column] = distance, pair
                pair = following[pair]
            for k in range(settled + 1, count):
                if distances[reached[k]] < distances[reached[settled]]:
                    reached[k], reached[settled] = reached[settled], reached[k]
            if settled == count or distances[reached[settled]] >= least:
                break
            column, settled = reached[settled], settled + 1
            row = owners[column]
            if row == NONE:
                least, end = distances[column], column
                break
            paid = distances[column] - costs[taken[row]] - prices[column]
            if paid < least:
                leaver, least = row, paid
        for k in range(count):
            prices[reached[k]] += max(least - distances[reached[k]], 0)
            distances[reached[k]] = np.inf
        if end == NONE and leaver != start:
            end, taken[leaver] = columns[taken[leaver]], NONE
        while end != NONE:
            pair = via[end]
            row = owners[end] = rows[pair]
            end, taken[row] = NONE if row == start else columns[taken[row]], pair
    return taken
