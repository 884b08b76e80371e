"""How long, fast and large tracks are, and how they change from birth to death."""

import numpy as np

from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.tables import Columns

HISTOGRAMS = {"lifetimes": "time", "speeds": "length/time", "radii": "length"}  # By dimension.
AGES = np.linspace(0, 1, 11)

_MAX_BINS, _MIN_STEPS = 24, 3


def is_cut(tracks: Tracks) -> np.ndarray:
    """Tell for each track whether the series' ends or the domain's boundary hide some of it."""
    crossing = tracks.events["Feature"][np.isin(tracks.events["Event"], ["enters", "leaves"])]
    features = tracks.features
    return np.asarray(
        np.isin(features["Feature"], crossing) | (features.get("CutBySeries", 0) != 0)
    )


def bin_edges(values: np.ndarray, step: float = 0) -> np.ndarray:
    """Return edges from 0 on. Values that are multiples of a step get as many steps in each bin."""
    known = values[np.isfinite(values)]
    count, highest = min(int(2 * len(known) ** 0.5) + 4, _MAX_BINS), known.max(initial=0) or 1
    if not step:
        return np.linspace(0, highest, count + 1)
    steps = round(highest / step) + 1
    width = -(-steps // count)
    return (np.arange(0, steps + width, width) - 0.5) * step


def life_cycles(tracks: Tracks, column: str) -> np.ndarray:
    """Return a column of the points as (track, age). Tracks of under three steps are NaN."""
    features, points = tracks.features, tracks.points
    own = np.repeat(every := np.arange(len(features["Feature"])), features["Steps"])
    lifetimes = np.where(features["Lifetime"] > 0, features["Lifetime"], np.inf)
    ages = (points["Time"] - features["Birth"][own]) / lifetimes[own]
    cycles = np.interp(2 * every[:, np.newaxis] + AGES, 2 * own + ages, points[column])
    return np.where(features["Steps"][:, np.newaxis] >= _MIN_STEPS, cycles, np.nan)


def group_means(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Average the rows of each group where they are known. A group that has none is NaN."""
    sums = np.zeros((2, count, *values.shape[1:]))
    np.add.at(sums[0], groups, np.nan_to_num(values))
    np.add.at(sums[1], groups, np.isfinite(values))
    return ratio(*sums)


def ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def histogram(values: np.ndarray, edges: np.ndarray, subsets: Columns) -> Columns:
    """Count all tracks in each bin, and those of some named masks."""
    counts = {name: np.histogram(values[mask], edges)[0] for name, mask in subsets.items()}
    return {"From": edges[:-1], "To": edges[1:], "Tracks": np.histogram(values, edges)[0]} | counts
