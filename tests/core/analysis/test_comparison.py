"""The permutation test marks what differs, and seldom anything else."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from benchmarks import analysis_cases as cases
from morse_atlas.core.analysis import permutations
from morse_atlas.core.analysis.design import Design
from morse_atlas.core.analysis.outlines import outline, pixel_corners
from morse_atlas.core.analysis.settings import SideSettings
from morse_atlas.core.analysis.sides import sides_by
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.members import MemberTable
from tests.support import smooth_fields

HALVES = np.arange(40) >= 20


def noise(count=40, seed=0):
    return np.random.default_rng(seed).random((count, 2, 12, 16))


def test_without_a_difference_at_most_one_comparison_in_twenty_marks_a_pixel():
    random = np.random.default_rng(0)
    made = [case(random) for case in cases.NO_DIFFERENCE.values() for _ in range(23)]
    found = [cases.compare_as_members(*case) for case in made]
    assert np.mean([one.level is not None for one in found]) > 0.9
    assert np.mean([one.significant.any() for one in found]) <= 0.05


def test_blocks_keep_the_steps_of_a_run_together():
    arcs, sides = cases.NO_DIFFERENCE["10 runs against 10"](np.random.default_rng(0))
    assert ma.compare(arcs.pixels, sides).significant.any()
    assert not ma.compare(arcs.pixels, sides, arcs.columns["Run"]).significant.any()


def test_a_planted_bump_is_marked_in_its_place():
    random = np.random.default_rng(0)
    assert sum(cases.finds_a_bump(random, 4) for _ in range(10)) >= 9


@settings(max_examples=10)
@given(st.integers(0, 99), st.floats(-12, 12))
def test_the_result_does_not_depend_on_units_or_on_which_side_is_first(seed, exponent):
    images = noise(seed=seed)
    images[HALVES, 1, 3, 4:9] += 1
    found = ma.compare(images, HALVES)
    assert np.allclose(found.difference, images[20:].mean(0) - images[:20].mean(0))
    assert found.significant[1, 3, 4:9].all() and found.significant.sum() < 10
    other = ma.compare((images + 1e4) * 10**exponent, np.where(HALVES, "a", "b"))
    assert np.allclose(other.p_values, found.p_values, atol=0.003)
    assert np.allclose(other.difference / 10**exponent, -found.difference)


@pytest.mark.parametrize(
    ("sides", "blocks", "least"),
    [(HALVES, np.arange(40) // 5, 1 / 35), (np.arange(40) % 2, np.arange(40) // 6, 1 / 64)],
)
def test_few_runs_are_relabelled_in_every_way(sides, blocks, least):
    images = noise()
    images[sides == 1, 0, 5, 5] += 3
    found = ma.compare(images, sides, blocks)
    assert found.p_value == pytest.approx(least) and found.significant[0, 5, 5]


def test_each_run_counts_once_however_long_it_is():
    images, runs = noise(8), np.arange(8)
    images[4:, 0, 5, 5] += 3
    rows = np.repeat(runs, [1, 2, 3, 3, 3, 1, 3, 2])
    repeated = ma.compare(images[rows], rows >= 4, rows)
    assert np.array_equal(repeated.p_values, ma.compare(images, runs >= 4, runs).p_values)
    assert repeated.significant[0, 5, 5]


def test_every_relabelling_is_tried_once():
    design = Design(
        np.array([1, 1, -1, -1, -1, 1, -1, 1, -1]), np.array([0, 1, 2, 3, 4, 5, 5, 6, 6])
    )
    signs = design.relabelled(999, 0)
    assert len(np.unique(signs, axis=0)) == len(signs) == design.relabellings == 40


def test_too_few_runs_get_a_warning_and_no_significant_pixel(caplog):
    images = noise()
    images[HALVES, 0, 5, 5] += 3
    found = ma.compare(images, HALVES, np.arange(40) // 10)
    assert "With 4 blocks, no p-value can be under 0.33" in caplog.text
    assert "Four runs on each side are enough" in caplog.text
    assert not found.significant.any() and np.argwhere(found.marked).tolist() == [[0, 5, 5]]
    assert "PValue" not in found.findings | found.images


@pytest.mark.parametrize(
    ("lengths", "memory", "moved"),
    [
        ([40], 0, "uncorrelated members"),
        ([30, 30], 0, "uncorrelated members"),
        ([30, 30], 0.8, "runs (Run)"),
        ([5] * 8, 0, "runs (Run)"),
        ([200], 0.7, "stretches"),
    ],
)
def test_what_is_moved_follows_from_the_columns_and_the_correlation(lengths, memory, moved):
    arcs = cases.runs(np.random.default_rng(1), lengths, memory, 0)
    found = cases.compare_as_members(arcs, np.arange(len(arcs)) < len(arcs) / 2)
    assert found.provenance.of("comparison")["blocks"].startswith(moved)


def test_levels_of_a_run_are_not_taken_for_runs():
    arcs = cases.runs(np.random.default_rng(0), [12] * 4, 0.8, 1)
    columns = arcs.columns.without("Time") | {"level": arcs.columns["Time"]}
    arcs = replace(arcs, columns=type(columns)(columns, {"level": "level"}))
    assert cases.compare_as_members(arcs, columns["Run"] < 2).level is None


def test_large_images_get_the_same_p_values_in_parts(monkeypatch):
    whole = ma.compare(noise(), HALVES).p_values
    monkeypatch.setattr(permutations, "_MOST_SUMS", 50_000)
    monkeypatch.setattr(permutations, "_CHUNK_VALUES", 5000)
    assert np.allclose(ma.compare(noise(), HALVES).p_values, whole, atol=0.002)


def test_holes_and_equal_images_are_never_marked():
    images = noise()
    images[HALVES] += 1
    images[3, :, 0] = np.nan
    found = ma.compare(images, HALVES)
    assert not found.significant[:, 0].any() and found.significant[:, 1:].all()
    assert ma.compare(np.ones((40, 4, 4), bool), HALVES).p_value == 1


def test_groups_from_the_images_get_no_p_value_but_show_their_difference():
    images = noise()
    found = ma.compare(images, images[:, 0, 2, 2] > 0.5, from_images=True)
    assert found.p_value is None and not found.significant.any() and found.marked[0, 2, 2]


def test_sides_can_be_chosen_among_many_values_and_unlabelled_members_are_left_out():
    labels = np.array(["a", "b", "c", ""] * 10)
    assert ma.compare(noise(), labels, side="a").sizes == (10, 20)
    assert ma.compare(noise(), labels, side=["a"], against=["c"]).names == ("groups a", "groups c")
    assert ma.compare(noise(), np.arange(40) // 5, side=0).names[1].endswith("3, 4 and 3 more")


@pytest.mark.parametrize(
    ("by", "signs"), [("Cluster", [0, -1, 1, 0]), ("Range", [-1, -1, 1, 0])], ids=str
)
def test_members_without_data_or_without_a_cluster_are_on_no_side(by, signs):
    values, gaps = np.array([-1, 0, 1, 1]), np.array([0, 0, 0, 1])
    columns = MemberTable({"MemberId": np.arange(4)}).with_measures({by: values, "NoData": gaps})
    assert sides_by(columns, SideSettings(by=by)).signs.tolist() == signs


def test_mean_fields_leave_out_holes_and_stretch_other_sizes_over_the_first():
    fields = smooth_fields(8)
    fields[5, :6, :6] = np.nan
    finer = fields[1::2].repeat(3, axis=1).repeat(3, axis=2)
    atlas = ma.embed([*fields[::2], *finer], method="pca")
    found = ma.compare(atlas, np.arange(8) >= 4)
    assert np.allclose(found.fields["FieldA"], np.nanmean(fields[1::2], axis=0), atol=1e-6)
    assert np.allclose(found.fields["FieldB"], fields[::2].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((noise()[0, 0], HALVES), "Images must be numbers"),
        ((noise(), HALVES[1:]), "groups needs one value for each of 40"),
        ((noise(), HALVES, [1, 2]), "blocks needs one value"),
        ((noise(), np.zeros(40)), "gives no two sides"),
        ((noise(), np.arange(40)), "has 40 values"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(ma.AtlasError, match=cause):
        ma.compare(*arguments)


def test_an_outline_runs_around_the_pixels_in_world_coordinates():
    geometry = Geometry(np.arange(8.0), 10 + 2 * np.arange(8.0))
    edges = outline(
        np.pad([[True, True]], ((1, 2), (0, 2))), pixel_corners(geometry, (4, 4), False)
    )
    assert len(edges) == 6
    assert (edges.min((0, 1)).tolist(), edges.max((0, 1)).tolist()) == ([9, 1.5, 0], [17, 3.5, 0])
