"""The times of a table's rows as numbers, and what it means if several rows share one."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.sampling import SAMPLE_SIZE
from morse_atlas.core.reporting import log
from morse_atlas.core.time.series import rows_by

MIN_Z_SCORE = 5.0  # From which rows count as dependent on each other.


def as_numbers(times: Any) -> np.ndarray:
    """Times as floats, NaN where one is missing. Dates become seconds from the first.

    >>> as_numbers(["2024-03-01 12:00", "", "2024-03-01 12:01"]).tolist()
    [0.0, nan, 60.0]
    >>> as_numbers(["start", "day 2", "day 2", "day 10"]).tolist()
    [0.0, 1.0, 1.0, 3.0]
    """
    values = np.asarray(times)
    if values.dtype.kind in "OUS":
        values = _parsed(values.astype(str))
    if values.dtype.kind in "mM":
        values = (values - values[np.isfinite(values).argmax()]) / np.timedelta64(1, "s")
    return np.where(np.ma.getmask(times), np.nan, values.astype(np.float64))


def _parsed(texts: np.ndarray) -> np.ndarray:
    """Numbers or ISO dates. Any other text is numbered by the row in which it first appears."""
    for kind in (np.float64, "datetime64[us]"):
        with suppress(ValueError):
            return np.char.rstrip(texts, "Z").astype(kind)
    log.warning("The times are neither numbers nor dates, so they follow the order of the rows.")
    _, first_rows, labels = np.unique(texts, return_index=True, return_inverse=True)
    return first_rows[labels]


def holds_several_series(points: np.ndarray, times: np.ndarray) -> bool:
    """Whether rows that share a time belong to different series, such as runs or crops.

    A row's nearest neighbour, among the rows of its own time and the next, is then more often one
    of the next than if the rows were exchangeable (Schilling's two-sample test, 1986).
    """
    if len(np.unique(times)) == len(times):
        return False
    excess = variance = tested = 0.0
    for now, later in pairwise(rows_by(times)):
        if len(now) == 1 or tested >= SAMPLE_SIZE:
            continue
        now, later = now[:SAMPLE_SIZE], later[:SAMPLE_SIZE]
        distances = cdist(points[now], points[np.concatenate([now, later])])
        np.fill_diagonal(distances, np.inf)
        chance = len(later) / (len(now) - 1 + len(later))
        excess += np.sum(distances.argmin(axis=1) >= len(now)) - chance * len(now)
        variance += chance * (1 - chance) * len(now)
        tested += len(now)
    return bool(excess > MIN_Z_SCORE * np.sqrt(variance))


def is_one_series(points: np.ndarray, times: np.ndarray) -> bool:
    """Whether the rows follow one another, and are not independent samples from a few times.

    They do if there are more times than rows in each. They also do if a coarse clock hides their
    order, which shows in that successive rows of one time are correlated.
    """
    if (count := len(np.unique(times))) == 1 or count > np.sqrt(len(times)):
        return count > 1
    parts = [points[rows] for rows in rows_by(times)]
    successive = sum(np.square(np.diff(part, axis=0)).sum() for part in parts)
    # The von Neumann ratio: 2 for independent rows, and under 1 from a correlation of a half on.
    return bool(successive < sum(len(part) * part.var(axis=0).sum() for part in parts))
