"""The latents beside `model="fields"`, on questions whose answers are known."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import morse_atlas as ma
from benchmarks.measure import print_table, real_data
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.reporting import muted

MODELS, COUNT, SIDE = ("default", "fields"), 400, 96
_GRID = np.moveaxis((np.indices((SIDE, SIDE)) + 0.5) / SIDE, 0, -1)


def _blobs(centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-np.square((_GRID[:, :, np.newaxis] - centres) / width).sum(-1)).sum(-1)


def _vectors(fields: list[np.ndarray], model: str) -> np.ndarray:
    return ma.embed(fields, model=model, method="pca").latents


def blob_counts(model: str) -> float:
    rng, counts = np.random.default_rng(0), np.repeat([10, 25], COUNT // 2)
    fields = [_blobs(rng.random((count, 2)), 0.06) for count in counts]
    return cross_val_score(KNeighborsClassifier(), _vectors(fields, model), counts).mean()


def eddy_position(model: str) -> float:
    rng = np.random.default_rng(0)
    places = rng.uniform(0.2, 0.8, (COUNT, 1, 2))
    noises = (random_field(rng, (SIDE, SIDE), 8) for _ in places)
    fields = [_blobs(at, 0.1) + 0.1 * n / n.std() for at, n in zip(places, noises, strict=True)]
    return cross_val_score(KNeighborsRegressor(), _vectors(fields, model), places[:, 0]).mean()


def el_nino(data: Path, model: str) -> float:
    atlas = ma.embed(data / "ocean/ostia_monthly.nc", subtract="cycle", method="pca", model=model)
    anomalies = ma.read_fields(data / "ocean/ostia_monthly.nc", subtract="cycle")
    east = anomalies.geometry(0).x
    index = np.nanmean(anomalies.read(slice(None))[:, :, (east >= 190) & (east <= 240)], (1, 2))
    return abs(np.corrcoef(atlas.positions[:, 0], index)[0, 1])


def main() -> None:
    questions: dict[str, Callable[[str], float]] = {
        "10 or 25 blobs at random places: share told apart by five neighbours": blob_counts,
        "The position of one strong eddy in noise of 10%: R² of five neighbours": eddy_position,
    }
    if data := real_data():
        name = "Ocean anomalies: correlation of the first axis with the mean from 190°E to 240°E"
        questions[name] = partial(el_nino, data)
    with muted():
        rows = ([name, *map(score, MODELS)] for name, score in questions.items())
        print_table(["Question", "Latents", "Fields"], rows)
