"""SYNTH from fields to positions: our defaults beside the paper's tools."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.manifold import TSNE

import morse_atlas as ma
from benchmarks.map_scores import SYNTH_THRESHOLD, family_score
from benchmarks.measure import print_table, timed
from benchmarks.model_speed import paper_rate
from benchmarks.peers.ttk import run_ttk
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields
from morse_atlas.core.maps.trust import trust_in

COUNT, TTK_SAMPLE = 10_000, 150


def main() -> None:
    fields = synthetic_fields(SyntheticSettings(COUNT, seed=32))
    sample = fields.read(slice(TTK_SAMPLE))
    ma.project(ma.encode(ma.arc_images(sample, threshold=SYNTH_THRESHOLD)))  # Imports and compiles.

    arcs, images = timed(partial(ma.arc_images, fields, threshold=SYNTH_THRESHOLD))
    encoding, latents = timed(partial(ma.encode, images))
    layout, positions = timed(partial(ma.project, latents))
    with tempfile.TemporaryDirectory() as folder:
        ttk = run_ttk(sample, SYNTH_THRESHOLD, Path(folder))[0] * COUNT / TTK_SAMPLE
    default_layout, default_positions = timed(partial(TSNE(random_state=0).fit_transform, latents))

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

    def scores(name: str, layout: np.ndarray) -> tuple[object, ...]:
        family = family_score(layout, fields.columns["Family"], fields.columns["Base"])
        return name, *(f"{score:.4f}" for score in (family, *trust_in(layout, latents).values()))

    print_table(
        ["t-SNE of the same latents", "Family right", "Trustworthiness", "Neighbours kept"],
        [scores("scikit-learn's defaults", default_positions), scores("Ours", positions)],
    )
