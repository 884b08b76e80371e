"""How good the shipped models' maps and reconstructions are, beside plain pixels."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

import morse_atlas as ma
from benchmarks import map_scores
from benchmarks.measure import print_table, real_data
from morse_atlas.core.arcs.images import ArcImages, rasterize
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings

MODELS = ("default", "hrnet")
SEEDS = range(301, 306)  # Neither trained nor tuned on.

Encode = Callable[[np.ndarray], np.ndarray]


def pixels(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), -1).astype(np.float32)


def synth_rows(encoders: dict[str, Encoder], seed: int) -> Iterator[list[Any]]:
    images, columns = map_scores.synth(10_000, seed)
    windows = map_scores.shifted_blobs([0, 8, 16], seed)
    axes = PCA(256, random_state=0).fit(pixels(images))
    ways: dict[str, Encode] = {name: encoder.encode for name, encoder in encoders.items()}
    ways["Pixels, PCA to 256"] = lambda images: axes.transform(pixels(images))
    for name, encode in ways.items():
        latents, (unmoved, *moved) = encode(images), map(encode, windows)
        family = map_scores.family_score(ma.project(latents), columns["Family"], columns["Base"])
        variants = map_scores.variant_score(latents, columns["Base"])
        found = [f"{map_scores.shift_score(unmoved, shifted):.1%}" for shifted in moved]
        yield [name, seed, f"{family:.2%}", f"{variants:.3f}", *found]


def flow_crops(data: Path) -> ArcImages:
    crops = ma.read_fields(data / "vortex_street", crop=50)
    return rasterize(crops, ArcSettings(threshold=0, resolution=50))


def tissue_crops(data: Path, size: int, threshold: float, per_slice: int) -> ArcImages:
    stacks = sorted((data / "em_tissue").glob("stack*"))
    crops = ma.read_fields(*stacks, crop=size, crop_count=per_slice, seed=SEEDS[0])
    return rasterize(crops, ArcSettings(threshold=threshold))


def error_share(encoder: Encoder, images: np.ndarray) -> float:
    """The model's binary cross-entropy, as a share of the best constant image's."""
    errors = encoder.encode_with_error(images)[1]
    assert errors is not None
    return float(errors.mean() / map_scores.constant_error(images))


def complexity_score(encode: Encode, arcs: ArcImages) -> float:
    """The rank correlation of the first principal axis with the number of Morse cells."""
    axis = ma.project(encode(arcs.images), method="pca")[:, 0]
    return abs(spearmanr(axis, arcs.columns["Cells"]).statistic)


def real_rows(encoders: dict[str, Encoder], data: Path) -> Iterator[list[Any]]:
    flow = flow_crops(data)
    small, large = tissue_crops(data, 64, 30, per_slice=200), tissue_crops(data, 512, 50, 60)
    for name, encoder in encoders.items():
        shares = [error_share(encoder, arcs.images) for arcs in (flow, small)]
        yield [name, *shares, *(complexity_score(encoder.encode, arcs) for arcs in (small, large))]
    yield ["Pixels", "", "", *(complexity_score(pixels, arcs) for arcs in (small, large))]


def main() -> None:
    encoders = {name: Encoder(EncoderSettings(model=name)) for name in MODELS}
    print("10,000 SYNTH members. Targets for default: 99.5%, 0.80, and 95% at a shift of 8.\n")
    print_table(
        ["Latents", "Seed", "Family right in t-SNE", "Own variants", "Shift of 8", "Shift of 16"],
        sorted(row for seed in SEEDS for row in synth_rows(encoders, seed)),
    )
    if data := real_data():
        print("Real data. Targets for default: under 0.5, under 0.5, 0.9, and above the pixels.\n")
        header = ["BCE / constant's, flow", "The same, tissue 64", "Cells, 64", "Cells, 512"]
        print_table(["Latents", *header], real_rows(encoders, data))
