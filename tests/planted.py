"""Ensembles with features planted in known runs."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.features.tracks import Tracks

WIDTH = 2.5  # A blob's deviation, in samples.
RADIUS = WIDTH * np.sqrt(2 * np.log(2))  # Where it has half its height.


def blobs(centres: Any, shape: tuple[int, ...], heights: Any = 1.0) -> np.ndarray:
    """One field from centres (blob, axis), with the axes in the order of `shape`."""
    field = np.zeros(shape)
    for centre, height in zip(centres, np.broadcast_to(heights, len(centres)), strict=True):
        squares = sum(
            (at - x) ** 2 for at, x in zip(np.indices(shape, sparse=True), centre, strict=False)
        )
        field += height * np.exp(-squares / (2 * WIDTH**2))
    return field


def planted(seed: int, jitter: float = 0.5, runs: int = 40) -> tuple[np.ndarray, ...]:
    """Twelve features, each in some runs. Returns the fields, the places, and the counts."""
    random = np.random.default_rng(seed)
    places = 14 + 22 * np.argwhere(np.ones((3, 4)))
    counts = np.linspace(runs, 3, len(places)).astype(int)
    is_there = np.array([random.permutation(runs) < count for count in counts]).T
    fields = [blobs(random.normal(places[own], jitter * RADIUS), (72, 94)) for own in is_there]
    return np.array(fields), places, counts


def drifting(
    random: np.random.Generator,
    runs: int,
    count: int = 5,
    speed: Any = 1.5,
    shape: tuple[int, int] = (32, 48),
) -> np.ndarray:
    """Runs of blobs that drift along x, each born at a random place and time."""
    fields = np.zeros((runs, steps := 12, *shape))
    for run, pace in zip(fields, np.broadcast_to(speed, runs), strict=True):
        births, lives = random.uniform((-4, 5), (steps - 3, 10), (count, 2)).T
        starts = random.uniform(5, np.subtract(shape, (5, 15)), (count, 2))
        for step, ages in enumerate(np.arange(steps)[:, np.newaxis] - births):
            heights = np.sin(np.pi * (ages / lives).clip(0, 1))
            run[step] = blobs(starts + np.outer(ages, (0, pace)), shape, heights)
    return fields


def ensemble(fields: np.ndarray) -> xr.DataArray:
    """An array of (run, time, *space) as xarray."""
    axes = ("run", "time", *"zyx"[5 - fields.ndim :])
    coordinates = {a: np.arange(n, dtype=float) for a, n in zip(axes, fields.shape, strict=True)}
    return xr.DataArray(fields, coordinates | {"run": np.arange(len(fields))}, axes, "height")


def labelled(tracks: Tracks, **labels: Any) -> Tracks:
    """The tracks, with labels that have a value for each run."""
    columns = {name: np.array(values)[tracks.columns["run"]] for name, values in labels.items()}
    return replace(tracks, columns=tracks.columns | columns)
