"""Which members are held out together, and whether a held-out score is more than chance."""

import math

import numpy as np
from scipy.sparse import identity

from morse_atlas.core.analysis.design import Design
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


def relabelled(labels: np.ndarray, runs: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Return (member, relabelling), for members in order of time and runs numbered from 0.

    The labels of whole runs are shuffled as in a comparison. If they vary within runs, each run
    takes those of a random one, joined to their mirror image and shifted at random.
    """
    if np.array_equal((own := labels[np.unique(runs, return_index=True)[1]])[runs], labels):
        values, codes = np.unique(own, return_inverse=True)
        shuffled = Design(identity(len(own), format="csr"), "run", codes).relabelled(count, seed)
        return np.asarray(values[np.searchsorted(np.unique(shuffled[0]), shuffled[1:])].T[runs])
    random = np.random.default_rng(seed)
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
    """Return the share of relabellings that score as well.

    It is 1 for a score that is no better than chance. Of many members, a sample is tested.
    """
    rows = sample_rows(len(labels), _TESTED_MEMBERS)
    features, labels, folds = features[rows], labels[rows], folds[rows]
    runs = numbers_of([runs[rows]], len(rows))

    def scores(labellings: np.ndarray) -> np.ndarray:
        return model.scores(model.held_out(features, labellings, folds), labellings)

    if (true := scores(labels[:, np.newaxis])[0]) <= model.chance:
        return 1.0
    count = (others := relabelled(labels, runs, permutations, seed)).shape[1]
    as_good, step = 1, max(_CHUNK_VALUES // (len(rows) * (model.classes or 1)), 1)
    for done in range(0, count, step):
        progress("Permuting", done, count)
        as_good += np.count_nonzero(scores(others[:, done : done + step]) >= true - 1e-9)
    return as_good / (count + 1)


def least_p_value(design: Design, model: Model) -> float:
    """Classes of equally many runs can swap names, and all such relabellings score alike."""
    if design.values is None or not model.classes or len(design) > _FEW_RUNS:
        return design.least_p_value
    equals = np.bincount(np.unique(design.values, return_counts=True)[1])
    return math.prod(map(math.factorial, equals)) / design.relabellings
