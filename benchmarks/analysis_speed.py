"""The time that the analyses take, on random arc images and latents."""

from collections.abc import Callable
from functools import partial

import numpy as np

import morse_atlas as ma
from benchmarks import analysis_cases as cases
from benchmarks.measure import print_table, timed
from morse_atlas.core.analysis.groups import group_members
from morse_atlas.core.analysis.measures import latent_measures
from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.prediction.labels import predict_labels
from morse_atlas.core.prediction.settings import LabelChoice, PredictionSettings
from morse_atlas.core.reporting import muted


def runs_of_100_steps(count: int) -> Latents:
    random, ids = np.random.default_rng(0), np.arange(count)
    centres = random.normal(size=(3, 256))[ids // 100 % 3]
    vectors = (centres + random.standard_normal((count, 256), np.float32)).astype(np.float32)
    return Latents(vectors, MemberTable({"MemberId": ids, "Run": ids // 100, "Time": ids % 100}))


def main() -> None:
    some = ma.arc_images(cases.random_fields(np.random.default_rng(0), 500, 64))
    images, ids = np.tile(some, (20, 1, 1, 1)), np.arange(10_000)
    work: dict[str, Callable[[], object]] = {
        "Comparison of 10,000 members of 2 x 64 x 64": partial(ma.compare, images, ids % 3 == 0),
        "The same in 100 runs": partial(ma.compare, images, ids // 100 % 2, ids // 100),
    }
    for count in 10_000, 100_000:
        latents = runs_of_100_steps(count)
        work[f"Clusters, novelty and periods of {count:,}"] = partial(latent_measures, latents)
        work[f"Groups of {count:,}"] = partial(group_members, latents, GroupSettings("Run"))
        labelled = Latents(latents.vectors, latents.columns | {"kind": latents.columns["Run"] % 3})
        asked = LabelChoice("kind"), PredictionSettings()
        work[f"Three classes predicted of {count:,}"] = partial(predict_labels, labelled, *asked)
    with muted():
        print_table(["Analysis", "Seconds"], ([name, timed(do)[0]] for name, do in work.items()))
