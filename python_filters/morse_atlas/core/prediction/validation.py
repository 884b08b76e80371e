"""Which members are held out together, and whether a held-out score is more than chance."""

import numpy as np

from morse_atlas.core.prediction.ridge import Model
from morse_atlas.core.reporting import progress
from morse_atlas.core.time.series import numbers_of, ranks_within
from morse_atlas.core.vectors.neighbours import sample_rows

_FOLDS, _FEW_RUNS = 10, 20
_TESTED_MEMBERS = 3000
_CHUNK_VALUES = 2**23


def folds_of(runs: np.ndarray, times: np.ndarray | None, seed: int) -> np.ndarray:
    """Number each member's fold: a run, a tenth of many runs, or a tenth of a lone series."""
    if (count := runs.max() + 1) == 1 and times is not None:
        steps = numbers_of([times], len(times))
        return np.asarray(steps * _FOLDS // (steps.max() + 1))
    order = np.random.default_rng(seed).permutation(count)
    return np.asarray(order[runs] % (count if count <= _FEW_RUNS else _FOLDS))


def relabelled(
    labels: np.ndarray, runs: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Return (member, relabelling), for members in order of time and runs numbered from 0.

    Each run takes the labels of a random one, joined to their mirror image and shifted at random.
    Labels that are constant in each run are thus merely shuffled among the runs.
    """
    sizes, order = np.bincount(runs), np.argsort(runs, kind="stable")
    places = ((ranks_within(runs) + 0.5) / sizes[runs])[:, np.newaxis]
    donors = random.permuted(np.tile(np.c_[: len(sizes)], count), axis=0)
    shifts = random.integers(2 * sizes[donors])[runs]
    lengths, starts = sizes[donors][runs], (np.cumsum(sizes) - sizes)[donors][runs]
    steps = ((places * lengths).astype(int) + shifts) % (2 * lengths)
    return np.asarray(labels[order][starts + np.minimum(steps, 2 * lengths - 1 - steps)])


def p_value_of(
    model: Model,
    features: np.ndarray,
    labels: np.ndarray,
    runs: np.ndarray,
    folds: np.ndarray,
    permutations: int,
    seed: int,
) -> float:
    """Return the share of relabellings that score as well (Ojala and Garriga 2010).

    It is 1 for a score that is no better than chance. Of many members, a sample is tested.
    """
    rows, random = sample_rows(len(labels), _TESTED_MEMBERS), np.random.default_rng(seed)
    features, labels, folds = features[rows], labels[rows], folds[rows]
    runs = numbers_of([runs[rows]], len(rows))

    def scores(labellings: np.ndarray) -> np.ndarray:
        return model.scores(model.held_out(features, labellings, folds), labellings)

    if (true := scores(labels[:, np.newaxis])[0]) <= model.chance:
        return 1.0
    as_good, step = 1, max(_CHUNK_VALUES // (len(rows) * (model.classes or 1)), 1)
    for done in range(0, permutations, step):
        progress("Permuting", done, permutations)
        others = relabelled(labels, runs, min(step, permutations - done), random)
        as_good += np.count_nonzero(scores(others) >= true - 1e-9)
    return as_good / (permutations + 1)
