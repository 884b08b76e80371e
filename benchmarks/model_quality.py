"""How good the shipped models' maps and reconstructions are, beside blurred arc images."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from scipy.stats import spearmanr

import morse_atlas as ma
from benchmarks import map_scores
from benchmarks.measure import print_table, real_data
from morse_atlas.core.arcs.images import ArcImages, rasterize
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings

MODELS = ("default", "hrnet")
SEEDS = range(301, 306)  # Neither trained nor tuned on. Without a GPU, only the first is run.
KINDS = {"Probability": "auto", "Binary": map_scores.SYNTH_THRESHOLD}
BLUR = 3  # In pixels. Wider helps SYNTH little, and loses the real series' twins.

Encode = Callable[[np.ndarray], np.ndarray]


def blurred(images: np.ndarray) -> np.ndarray:
    soft = gaussian_filter(images, BLUR, output=np.float32, axes=(-2, -1))
    return np.asarray(soft[..., 1::3, 1::3].reshape(len(images), -1))


def synth_rows(ways: dict[str, Encode], kind: str, seed: int) -> Iterator[list[Any]]:
    images, columns = map_scores.synth(10_000, seed, KINDS[kind])
    windows = map_scores.shifted_blobs([0, 8, 16], seed, KINDS[kind])
    for name, encode in ways.items():
        latents, (unmoved, *moved) = encode(images), map(encode, windows)
        family = map_scores.family_score(ma.project(latents), columns["Family"], columns["Base"])
        variants = map_scores.variant_score(latents, columns["Base"])
        found = [f"{map_scores.shift_score(unmoved, shifted):.1%}" for shifted in moved]
        yield [kind, name, seed, f"{family:.2%}", f"{variants:.3f}", *found]


def tissue_crops(data: Path, size: int, threshold: Any, per_slice: int) -> ArcImages:
    stacks = sorted((data / "em_tissue").glob("stack*"))
    crops = ma.read_fields(*stacks, crop=size, crop_count=per_slice, seed=SEEDS[0])
    return rasterize(crops, ArcSettings(threshold=threshold))


def error_share(encoder: Encoder, images: np.ndarray) -> float:
    """The model's reconstruction error, as a share of the best constant image's."""
    errors = encoder.encode_with_error(images)[1]
    assert errors is not None
    return float(errors.mean() / map_scores.constant_error(images))


def first_axis(encode: Encode, arcs: ArcImages) -> list[Any]:
    """The first principal axis: its share of the variance, and its rank correlations."""
    latents, images = encode(arcs.images), arcs.images
    axis = ma.project(latents, method="pca")[:, 0]
    measures = arcs.columns["Cells"], images.reshape(len(images), -1).mean(axis=1)
    share = axis.var() / latents.var(axis=0).sum()
    return [f"{share:.0%}", *(f"{abs(spearmanr(axis, m).statistic):.2f}" for m in measures)]


def print_real_scores(encoders: dict[str, Encoder], ways: dict[str, Encode], data: Path) -> None:
    flow = ma.read_fields(data / "vortex_street", crop=50)
    tissue = {
        f"Tissue, crops of {size}, threshold {threshold}": tissue_crops(
            data, size, threshold, count
        )
        for size, count, binary in ((64, 200, 30), (512, 60, 50))
        for threshold in ("auto", binary)
    }
    images = {
        "Flow, crops of 50, threshold auto": ma.arc_images(flow),
        "Flow, crops of 50, threshold 0": ma.arc_images(flow, threshold=0, resolution=50),
        **{name: arcs.images for name, arcs in tissue.items()},
    }
    print_table(
        ["Reconstruction error as a share of a constant image's", *encoders],
        ([name, *(error_share(e, images[name]) for e in encoders.values())] for name in images),
    )
    print_table(
        ["First principal axis", "Latents", "Variance", "With Cells", "With the mean pixel"],
        ([name, way, *first_axis(ways[way], tissue[name])] for name in tissue for way in ways),
    )


def main() -> None:
    encoders = {name: Encoder(EncoderSettings(model=name)) for name in MODELS}
    ways: dict[str, Encode] = {name: encoder.encode for name, encoder in encoders.items()}
    ways["Blurred images"] = blurred
    seeds = SEEDS if torch.cuda.is_available() else SEEDS[:1]
    print("10,000 SYNTH members.\n")
    print_table(
        ["Images", "Latents", "Seed", "Family right", "Own variants", "Shift of 8", "Shift of 16"],
        (row for kind in KINDS for seed in seeds for row in synth_rows(ways, kind, seed)),
    )
    if data := real_data():
        print_real_scores(encoders, ways, data)
