"""SYNTH from fields to positions: our defaults beside the paper's tools."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.manifold import TSNE

import morse_atlas as ma
from benchmarks.map_scores import SYNTH_THRESHOLD, family_score, synth
from benchmarks.measure import print_table, timed
from benchmarks.model_speed import paper_rate
from benchmarks.peers.ttk import run_ttk
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields
from morse_atlas.core.maps.trust import trust_in
from morse_atlas.core.vectors.neighbours import sample_rows

COUNT, TTK_SAMPLE = 10_000, 150
SEEDS = range(32, 37)  # On one collection, chance moves a score more than the library does.


def _default_tsne(latents: np.ndarray) -> np.ndarray:
    return TSNE(random_state=0).fit_transform(latents)


def _compare_times() -> None:
    fields = synthetic_fields(SyntheticSettings(COUNT, seed=SEEDS[0]))
    sample = fields.read(slice(TTK_SAMPLE))
    ma.project(ma.encode(ma.arc_images(sample, threshold=SYNTH_THRESHOLD)))  # Imports and compiles.

    arcs, images = timed(partial(ma.arc_images, fields, threshold=SYNTH_THRESHOLD))
    encoding, latents = timed(partial(ma.encode, images))
    layout, _ = timed(partial(ma.project, latents))
    with tempfile.TemporaryDirectory() as folder:
        ttk = run_ttk(sample, SYNTH_THRESHOLD, Path(folder))[0] * COUNT / TTK_SAMPLE
    default_layout, _ = timed(partial(_default_tsne, latents))

    theirs = np.array([ttk, COUNT / paper_rate(images, "cpu"), default_layout])
    ours = np.array([arcs, encoding, layout])
    rows = [
        *zip(["Arcs", "Latents", "t-SNE"], theirs, ours, strict=True),
        ("All", theirs.sum(), ours.sum()),
    ]
    print_table(
        ["Step", "The paper's route, s", "Ours, s", "Times as fast"],
        [(*row, row[1] / row[2]) for row in rows],
    )


def _scores(seed: int) -> list[tuple[float, ...]]:
    images, columns = synth(COUNT, seed)
    latents = ma.encode(images)
    some = sample_rows(COUNT, 2000)
    return [
        (
            family_score(at, columns["Family"], columns["Base"]),
            *trust_in(at, latents).values(),
            spearmanr(pdist(at[some]), pdist(latents[some]))[0],
        )
        for at in (_default_tsne(latents), ma.project(latents))
    ]


def main() -> None:
    _compare_times()
    means = np.mean([*map(_scores, SEEDS)], axis=0)
    print_table(
        [
            f"t-SNE, mean of {len(SEEDS)}",
            "Family right",
            "Trustworthiness",
            "Neighbours kept",
            "Distances kept",
        ],
        [
            (name, *(f"{score:.4f}" for score in scores))
            for name, scores in zip(["scikit-learn's defaults", "Ours"], means, strict=True)
        ],
    )
