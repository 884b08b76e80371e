"""How well vectors tell patterns apart, on members that are not aligned.

The score is how well the five nearest other members give a member's label: the share right, or R².
Nothing is fitted to the labels. KTH_TIPS names the folder of that set's grey pictures. DINOv2
needs the package transformers.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import fft, ndimage, stats
from sklearn.metrics import pairwise_distances, r2_score

import morse_atlas as ma
from benchmarks import pattern_sets
from benchmarks.measure import print_table, real_data
from benchmarks.pattern_sets import Labelled
from benchmarks.stability import blurred, standardized
from morse_atlas.core.cache import cached_array
from morse_atlas.core.reporting import muted

Vectors = Callable[[Any], np.ndarray]


def distances_to(members: Labelled, vectors: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """From each of the asked vectors to each member's. Those within a group are infinite."""
    between = pairwise_distances(*(part.reshape(len(part), -1) for part in (asked, vectors)))
    return np.where(members.groups[:, np.newaxis] == members.groups, np.inf, between)


def score(vectors: np.ndarray, members: Labelled) -> float:
    nearest = np.argsort(distances_to(members, vectors, vectors), axis=1)[:, :5]
    if members.labels.dtype.kind == "f":
        return float(r2_score(members.labels, members.labels[nearest].mean(axis=1)))
    classes = np.unique(members.labels, return_inverse=True)[1]
    return float(np.mean(stats.mode(classes[nearest], axis=1).mode == classes))


def latents(fields: np.ndarray, model: str = "pattern", **options: Any) -> np.ndarray:
    drawn_for = "places" if model == "default" else "patterns"
    return ma.encode(ma.arc_images(fields, drawn_for=drawn_for, **options), model=model)


def spectra(fields: np.ndarray) -> np.ndarray:
    """The logarithm of the standardized field's power in 12 bands of equal ratio."""
    side = fields.shape[-1]
    radii = np.hypot(*np.ix_(fft.fftfreq(side), fft.rfftfreq(side)))
    bands = np.digitize(radii, np.geomspace(1.9 / side, 0.5, 13))
    power = np.abs(fft.rfft2(stats.zscore(fields, axis=(1, 2)))) ** 2
    return np.log([power[:, bands == band].mean(axis=1) for band in range(1, 13)]).T


def betti_curves(fields: np.ndarray) -> np.ndarray:
    """The square roots of the numbers of pieces below and above 40 standardized levels."""
    levels = np.linspace(-2.5, 2.5, 40)
    return np.sqrt(
        [
            [ndimage.label(side)[1] for level in levels for side in (field < level, field >= level)]
            for field in stats.zscore(fields, axis=(1, 2))
        ]
    )


@cache
def _dinov2() -> Any:
    from transformers import AutoModel

    return AutoModel.from_pretrained("facebook/dinov2-small").eval()


@torch.no_grad()
def dinov2(fields: np.ndarray) -> np.ndarray:
    """The class token of each standardized field, at 112 x 112."""
    pictures = torch.from_numpy(stats.zscore(fields, axis=(1, 2))).float()[:, np.newaxis]
    pictures = torch.nn.functional.interpolate(pictures, 112, mode="bilinear", antialias=True)
    batches = pictures.expand(-1, 3, -1, -1).split(32)
    return torch.cat([_dinov2()(batch).pooler_output for batch in batches]).numpy()


def remembered(vectors: Vectors) -> Vectors:
    """For the slow peers, which do not change with Morse Atlas."""

    def cached(fields: np.ndarray) -> np.ndarray:
        key = f"benchmark-{vectors.__name__}-{hashlib.sha256(fields.tobytes()).hexdigest()[:16]}"
        return cached_array(key, partial(vectors, fields))

    return cached


def judged_sets() -> dict[str, Labelled]:
    sets = {name: pattern_sets.generated(name) for name in pattern_sets.SIMULATED}
    if data := real_data():
        sets["Tissue"] = pattern_sets.tissue(data / "em_tissue")
    if folder := os.environ.get("KTH_TIPS"):
        sets["KTH-TIPS"] = pattern_sets.kth_tips(Path(folder))
    return sets


def print_scores(methods: dict[str, Vectors]) -> None:
    """The mean leaves out the last two sets, which are akin to the training mix."""
    sets, akin = judged_sets(), {name: pattern_sets.generated(name) for name in pattern_sets.DRAWN}

    def row(name: str, vectors: Vectors) -> list[str]:
        scores = [score(vectors(each.fields), each) for each in (sets | akin).values()]
        scores.insert(len(sets), float(np.mean(scores[: len(sets)])))
        return [name, *(f"{value:.3f}" for value in scores)]

    with muted():
        print_table(["", *sets, "Mean", *akin], map(row, methods, methods.values()))


def main(model: str = "pattern") -> None:
    methods: dict[str, Vectors] = {
        "Fields": standardized,
        "Latents of `default`": partial(latents, model="default"),
        "Probability images, blurred": blurred,
        "Radial spectrum": spectra,
        "Betti curves": remembered(betti_curves),
    }
    if find_spec("transformers"):
        methods["DINOv2-small"] = remembered(dinov2)
    methods["Latents of `pattern`"] = partial(latents, model=model)
    methods["The same, of binary images"] = partial(latents, model=model, relative_threshold=0.05)
    print_scores(methods)
