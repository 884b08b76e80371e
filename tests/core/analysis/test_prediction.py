"""Labels are predicted where the latents hold them, and score nothing where they do not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.prediction.labels import predict_labels
from morse_atlas.core.prediction.settings import LabelChoice, PredictionSettings
from morse_atlas.core.prediction.similar import similar_members
from morse_atlas.core.prediction.validation import relabelled
from tests.series import evolving_images, lifted
from tests.support import smooth_fields


def predicted(vectors, labels, runs="", **columns):
    table = MemberTable({"MemberId": np.arange(len(labels)), "label": labels, **columns})
    test = PredictionSettings(permutations=99)
    return predict_labels(Latents(vectors, table), LabelChoice("label", runs), test)


def ensemble(random, runs, steps):
    """Runs that are far apart for their own spread, and their columns."""
    run, step = np.indices((runs, steps)).reshape(2, -1)
    vectors = evolving_images(random, runs, steps, own=2, side=5).reshape(len(run), -1)
    return vectors, {"Run": run, "Time": step}


NO_SIGNAL = {
    "a class for each run": (10, 8, lambda r: r.permutation(10).repeat(8) % 2),
    "a number for each run": (9, 6, lambda r: r.normal(size=9).repeat(6)),
    "a slow label in each run": (6, 20, lambda r: (r.random(120) < 0.2).cumsum() % 2),
    "a slow label in one series": (1, 120, lambda r: (r.random(120) < 0.15).cumsum() % 2),
}


@pytest.mark.parametrize("case", NO_SIGNAL)
def test_a_random_label_is_seldom_significant_and_a_planted_one_is(case):
    (runs, steps, label), random, p_values = NO_SIGNAL[case], np.random.default_rng(0), []
    for _ in range(20):
        (vectors, columns), labels = ensemble(random, runs, steps), label(random)
        p_values.append(predicted(vectors, labels, **columns).p_value)
    assert np.isfinite(p_values).all() and np.count_nonzero(np.less_equal(p_values, 0.05)) <= 3
    vectors[:, 3] += 50 * labels
    found = predicted(vectors, labels, **columns)
    assert found.p_value <= 0.05 and found.score > 0.85


def test_a_label_that_names_runs_scores_nothing_unless_they_are_split():
    vectors, columns = ensemble(np.random.default_rng(0), 6, 10)
    names = np.array([*"abcdef"])[columns["Run"]]
    found = predicted(vectors, names, **columns)
    assert (found.score, found.p_value) == (0, 1)
    split = predicted(vectors, names, "MemberId", **columns)
    assert (
        split.score > 0.9
        and "(p = 0.01; level 0.02), provided that the values of MemberId" in split.summary
    )


@settings(max_examples=8)
@given(st.integers(0, 99), st.integers(2, 6), st.floats(-9, 9))
def test_a_few_labels_reach_all_members_in_any_units(seed, count, exponent):
    random, kinds = np.random.default_rng(seed), np.arange(30 * count) % count
    vectors = (lifted(random, 12 * np.eye(count)[kinds], 1, 300) + 100) * 10**exponent
    found = predicted(vectors, np.where(np.arange(len(kinds)) < 8 * count, kinds, np.nan))
    assert np.mean(found.predicted == kinds) > 0.9 and found.chance == 1 / count
    assert found.confusion.sum(axis=1).tolist() == [8] * count


def test_a_rare_class_counts_as_much_as_a_common_one():
    random, is_rare = np.random.default_rng(0), np.arange(400) < 20
    found = predicted(lifted(random, 3.0 * is_rare[:, np.newaxis], 1, 8), is_rare)
    assert found.predicted[is_rare].mean() > 0.7 and found.score > 0.8


def test_a_number_comes_back_in_its_own_units():
    vectors = np.random.default_rng(0).normal(size=(200, 12))
    found = predicted(vectors, numbers := 1e6 + 50 * vectors[:, 4])
    assert found.predicted == pytest.approx(numbers, abs=10) and not len(found.classes)


@pytest.mark.parametrize(("classes", "p_value"), [([0, 1] * 4, 1 / 35), ([0, 1, 2] * 2, 1 / 15)])
def test_few_runs_are_relabelled_in_every_way(classes, p_value):
    vectors, columns = ensemble(np.random.default_rng(0), len(classes), 5)
    labels = np.array(classes)[columns["Run"]]
    vectors[:, :3] += 99 * np.eye(3)[labels]
    found = predicted(vectors, labels, **columns)
    assert found.p_value == pytest.approx(p_value) and found.significant == (p_value < 0.05)
    assert ("no p-value can be under 0.067" in found.summary) == (p_value > 0.05)


def test_relabelling_keeps_whole_runs_whole_whatever_their_lengths():
    runs = np.random.default_rng(0).permutation(np.repeat(np.arange(4), [1, 2, 5, 9]))
    firsts = np.unique(runs, return_index=True)[1]
    for labels in relabelled(10 * runs, runs, 20, 0).T:
        assert np.array_equal(labels, labels[firsts][runs])
        assert sorted(labels[firsts]) == [0, 10, 20, 30]


@pytest.mark.parametrize(("runs", "label"), [(6, lambda run, _: run < 3), (1, lambda _, t: t < 15)])
def test_what_a_comparison_cannot_test_gets_a_score_but_no_test(runs, label):
    vectors, columns = ensemble(np.random.default_rng(0), runs, 30)
    found = predicted(vectors, label(*columns.values()), **columns)
    assert np.isnan(found.p_value) and "no test, as there are too few" in found.summary


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (np.arange(40) < 20, "2 independent units.*set runs to MemberId"),
        (np.full(40, np.nan), "under two values"),
        (np.array(["", "a"] * 20), "under two values"),
    ],
)
def test_too_few_labels_are_refused(labels, cause):
    vectors, columns = ensemble(np.random.default_rng(0), 2, 20)
    with pytest.raises(ma.AtlasError, match=cause):
        predicted(vectors, labels, **columns)


def test_an_atlas_shows_its_mislabelled_member_and_tests_no_computed_column():
    kinds = np.arange(40) % 2
    atlas = ma.embed(smooth_fields(2)[kinds] + 0.1 * smooth_fields(40, seed=1), method="pca")
    labels = [["calm", "wild"][kind] for kind in kinds[:30]] + [None] * 10
    labels[6] = "wild"
    found = ma.predict(atlas, labels)
    assert found.predicted.tolist() == ["calm", "wild"] * 20 and found.examples[1].tolist() == [6]
    assert "#6\nis wild\ngets calm" in [
        axes.get_xlabel() for part in found.plot().subfigs for axes in part.axes
    ]
    assert ma.predict(atlas, "X").p_value is None


def test_similar_members_are_the_nearest_to_any_picked_one():
    table = MemberTable({"MemberId": np.arange(6) + 10})
    latents = Latents(np.c_[[0, 1, 5, 7.5, 8, 2.5]], table)
    assert similar_members(latents, [10, 14], 3).tolist() == [13, 11, 15]
    with pytest.raises(ma.AtlasError, match="no member 3"):
        similar_members(latents, 3)
