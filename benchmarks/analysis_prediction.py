"""How often a random label is predicted significantly, and how far eight labels for a kind go."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

import morse_atlas as ma
from benchmarks import analysis_cases as cases
from benchmarks import pattern_sets
from benchmarks.analysis_rates import TRIALS
from benchmarks.measure import print_table
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.prediction.labels import Prediction, predict_labels
from morse_atlas.core.prediction.settings import LabelChoice, PredictionSettings
from morse_atlas.core.reporting import muted

# Runs, steps, classes (none for a number), and the label's memory from step to step.
RANDOM_LABELS = {
    "Two classes of 8 whole runs": (8, 10, 2, 1),
    "Three classes of 24 whole runs": (24, 5, 3, 1),
    "A number for each of 12 runs": (12, 5, 0, 1),
    "Two classes of 40 members": (40, 1, 2, 1),
    "A slow class within 6 runs": (6, 20, 2, 0.9),
    "A slow class in one series": (1, 120, 2, 0.9),
    "A slow number in one series": (1, 120, 0, 0.95),
}
MODELS = "pattern", "default", "fields"


def by_random_label(
    random: Generator, runs: int, steps: int, classes: int, memory: float
) -> Prediction:
    arcs = cases.runs(random, [steps] * runs, 0.9, 1)
    shocks = random.normal(size=(runs, steps))
    shocks[:, 1:] *= (1 - memory**2) ** 0.5
    labels = lfilter([1], [1, -memory], shocks).ravel()
    if classes:
        labels = np.digitize(labels, np.quantile(labels, np.arange(1, classes) / classes))
    vectors = arcs.pixels[..., ::2, ::2].reshape(len(arcs), -1).astype(float)
    latents = Latents(vectors, arcs.columns | {"label": labels})
    return predict_labels(latents, LabelChoice("label"), PredictionSettings(permutations=199))


def false_alarms(case: tuple[int, int, int, float]) -> list[str]:
    random = np.random.default_rng(0)
    tried = [by_random_label(random, *case) for _ in range(TRIALS)]
    rates = np.mean([(one.significant, (one.p_value or 1) < 0.05) for one in tried], axis=0)
    return [f"{rate:.1%}" for rate in rates]


def share_right(atlas: ma.Atlas, kinds: np.ndarray) -> str:
    """Of the unlabelled members: the mean and the least of ten choices of eight of each kind."""
    random, shares = np.random.default_rng(0), []
    for _ in range(10):
        rows = [
            random.choice(np.flatnonzero(kinds == k), 8, replace=False) for k in np.unique(kinds)
        ]
        is_known = np.isin(np.arange(len(kinds)), rows)
        found = ma.predict(atlas, np.where(is_known, kinds, ""), permutations=19)
        shares.append(np.mean((found.predicted == kinds)[~is_known]))
    return f"{np.mean(shares):.2f} ({min(shares):.2f})"


def main() -> None:
    drawn = pattern_sets.generated("Five kinds")
    sets = {
        "Five kinds with one histogram": (drawn.fields, drawn.labels.astype(str)),
        "Six Gray-Scott patterns": (
            fields := ma.read_fields("patterns:240"),
            fields.columns["Pattern"],
        ),
    }
    with muted():
        print_table(
            ["A random label", "Significant", "p under 0.05"],
            ([name, *false_alarms(case)] for name, case in RANDOM_LABELS.items()),
        )
        print_table(
            ["Eight labels for each kind", *MODELS],
            (
                [
                    name,
                    *(share_right(ma.embed(given, model=m, method="pca"), kinds) for m in MODELS),
                ]
                for name, (given, kinds) in sets.items()
            ),
        )
