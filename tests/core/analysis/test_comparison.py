"""The permutation test marks what differs, and seldom anything else."""

import numpy as np
import pandas
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.analysis import permutations
from morse_atlas.core.analysis.comparison import compare_images
from morse_atlas.core.analysis.design import design_of
from morse_atlas.core.analysis.outlines import outline, pixel_corners
from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings
from morse_atlas.core.analysis.sides import sides_by
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.members import MemberTable
from tests.series import evolving_images
from tests.support import smooth_fields

HALVES = np.arange(40) >= 20


def noise(count=40, seed=0):
    return np.random.default_rng(seed).random((count, 2, 12, 16))


def compared(images, label, kept=None, **roles):
    """images: (run, step, y, x). label, kept: functions of run and step. roles: of the step."""
    run, step = np.indices(images.shape[:2]).reshape(2, -1)
    rows = slice(None) if kept is None else kept(run, step)
    steps = dict.fromkeys(roles or ["Time"], step)
    columns = MemberTable({"MemberId": np.arange(len(run)), "Run": run, **steps}, roles)
    columns = (columns | {"label": label(run, step)}).take(rows)
    flat, sides = (
        images.reshape(-1, 1, *images.shape[2:])[rows],
        sides_by(columns, SideSettings("label")),
    )
    return compare_images(flat, columns, sides, PermutationSettings(permutations=99))


NO_DIFFERENCE = {
    "whole runs": (10, 12, lambda _: lambda run, step: run < 5, None),
    "one side saved a third as often": (
        12,
        18,
        lambda _: lambda run, step: run < 4,
        lambda run, step: (run >= 4) | (step % 3 == 0),
    ),
    "one side stopped early": (
        10,
        12,
        lambda _: lambda run, step: run < 5,
        lambda run, step: (run >= 5) | (step < 4),
    ),
    "one run stopped early": (
        10,
        12,
        lambda _: lambda run, step: run < 5,
        lambda run, step: (run > 0) | (step < 2),
    ),
    "a number for each run": (9, 6, lambda r: lambda run, step: r.exponential(size=9)[run], None),
    "a rare label": (9, 30, lambda r: lambda run, step: r.random(len(run)) < 0.15, None),
    "a number for each step": (9, 12, lambda r: lambda run, step: r.normal(size=len(run)), None),
    "a slow label in one series": (
        1,
        150,
        lambda r: lambda run, step: (r.random(150) < 0.2).cumsum() % 2,
        None,
    ),
    "a number in one series": (1, 60, lambda r: lambda run, step: r.normal(size=60).cumsum(), None),
}


@pytest.mark.parametrize("case", NO_DIFFERENCE)
def test_without_a_difference_a_pixel_is_seldom_marked(case):
    (runs, steps, label, kept), random = NO_DIFFERENCE[case], np.random.default_rng(0)
    found = [compared(evolving_images(random, runs, steps), label(random), kept) for _ in range(30)]
    assert all(one.level is not None for one in found)
    assert sum(one.significant.any() for one in found) <= 4


@pytest.mark.parametrize("case", NO_DIFFERENCE)
def test_with_a_difference_its_pixel_is_marked(case):
    (runs, steps, label, kept), random = NO_DIFFERENCE[case], np.random.default_rng(1)
    images = evolving_images(random, runs, steps)
    values = label(random)(*np.indices((runs, steps)).reshape(2, -1))
    images[..., 4, 6] += 40 * values.reshape(runs, steps)
    found = compared(images, lambda *_: values, kept)
    assert found.significant[0, 4, 6] and found.difference[0, 4, 6] > 10


def test_a_slow_index_is_found_in_one_series():
    random = np.random.default_rng(0)
    index = np.convolve(random.normal(size=224), np.hanning(25), "valid")
    images = evolving_images(random, 1, 200)
    images[0, :, 4, 6] += 1.5 * index / index.std()
    assert compared(images, lambda *_: index).significant[0, 4, 6]


@pytest.mark.parametrize("period", [2, 7, 24, 12.4])
def test_a_periodic_label_is_compared_cycle_by_cycle(period):
    random, is_day = np.random.default_rng(0), np.arange(240) % period < period / 2
    found = [compared(evolving_images(random, 1, 240), lambda *_: is_day) for _ in range(10)]
    assert sum(one.significant.any() for one in found) <= 2
    (images := evolving_images(random, 1, 240))[0, is_day, 4, 6] += 4
    found = compared(images, lambda *_: is_day)
    assert found.significant[0, 4, 6] and found.provenance.of("comparison")["blocks"] == "cycles"


@pytest.mark.parametrize(("steps", "block", "start"), [(54, 6, 0), (54, 6, 3), (48, 12, 0)])
def test_a_label_in_a_few_regular_blocks_is_tested(steps, block, start):
    is_on = (np.arange(steps) + start) // block % 2 > 0
    (images := evolving_images(np.random.default_rng(0), 1, steps))[0, is_on, 4, 6] += 8
    assert compared(images, lambda *_: is_on).significant[0, 4, 6]


def test_one_stray_label_does_not_turn_a_test_of_runs_into_one_of_steps():
    images = evolving_images(np.random.default_rng(0), 10, 30)
    found = compared(images, lambda run, step: (run < 5) ^ ((run == 0) & (step == 9)))
    assert found.provenance.of("comparison")["units"] == 9


def test_what_undermines_a_p_value_stands_in_its_sentence():
    clusters = (np.arange(40) // 5 < 4) * 1
    columns = MemberTable({"MemberId": np.arange(40), "Run": np.arange(40) // 5})
    columns = columns.with_measures({"Cluster": clusters})
    sides = sides_by(columns, SideSettings("Run", ("0", "1", "2", "3")))
    found = compare_images(noise(), columns, sides, PermutationSettings())
    assert "for the whole image), but these sides are the map's clusters" in found.summary
    assert found.tables["summary"]["Finding"][0] == found.summary


def test_late_steps_are_compared_with_early_ones_as_a_whole():
    images = evolving_images(np.random.default_rng(0), 12, 40)
    assert compared(images, lambda run, step: step >= 20).significant.mean() > 0.2


@pytest.mark.parametrize(
    ("runs", "label"),
    [
        (6, lambda run, step: run < 3),
        (1, lambda run, step: step < 25),
        (3, lambda run, step: step < 25),
    ],
)
def test_too_few_units_give_no_test(runs, label, caplog):
    found = compared(evolving_images(np.random.default_rng(0), runs, 50), label)
    assert np.isnan(found.p_value) and not found.significant.any() and found.marked.any()
    assert "four runs on each side" in caplog.text and "PValue" not in found.findings | found.images


@pytest.mark.parametrize("name", ["pressure", "sample"])
def test_an_axis_within_a_file_belongs_to_its_run_whatever_its_name(name, caplog):
    fields = smooth_fields(24).reshape(2, 12, 24, 32)
    atlas = ma.embed(xarray.DataArray(fields, dims=("run", name, "y", "x")), method="pca")
    assert (
        np.isnan(ma.compare(atlas, np.arange(24) < 12).p_value) and f"runs to {name}" in caplog.text
    )
    assert 0 < ma.compare(atlas, np.arange(24) < 12, np.arange(24)).p_value <= 1


def test_crops_of_independent_fields_move_with_their_field():
    atlas = ma.embed(smooth_fields(10), crop=12, method="pca")
    found = ma.compare(atlas, atlas.columns["Field"] < 5)
    assert found.provenance.of("comparison")["units"] == 10


def test_a_bump_in_the_fields_is_marked_in_its_place():
    fields, (y, x) = smooth_fields(40, 48, 48), np.mgrid[:48, :48]
    fields[20:] += np.exp(-((y - 30) ** 2 + (x - 15) ** 2) / 32)
    marked = np.argwhere(ma.compare(ma.arc_images(fields), HALVES).significant)[:, 1:]
    assert np.mean(np.linalg.norm(marked * 48 / 64 - (30, 15), axis=1) < 13) > 0.8


@pytest.mark.parametrize(
    "labels",
    [
        [None, *"ab" * 19, np.nan],
        pandas.Series([pandas.NA, *"ab" * 19, None], dtype="string"),
        pandas.Series([None, *[0, 1] * 19, None], dtype="Int64"),
        pandas.Categorical([None, *"ab" * 19, None]),
        [None, *[True, False] * 19, None],
        np.ma.masked_equal([9, *[0, 1] * 19, 9], 9),
    ],
)
def test_a_missing_label_is_on_no_side(labels):
    assert ma.compare(noise(), labels).sizes == (19, 19)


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


@pytest.mark.parametrize(("values", "count"), [([1, 1, -1, -1, -1], 10), ([1, 2, 2, 4], 12)])
def test_every_relabelling_is_tried_once(values, count):
    members = np.arange(len(values))
    design = design_of(MemberTable({"MemberId": members}), np.array(values, float), members)
    relabelled = design.relabelled(999, 0)
    assert len(np.unique(relabelled, axis=0)) == len(relabelled) == design.relabellings == count


def test_large_images_get_the_same_p_values_in_parts(monkeypatch):
    whole = ma.compare(noise(), HALVES).p_values
    monkeypatch.setattr(permutations, "_CHUNK_VALUES", 5000)
    assert np.allclose(ma.compare(noise(), HALVES).p_values, whole, atol=0.002)


def test_holes_and_equal_images_are_never_marked():
    images = noise()
    images[HALVES] += 1
    images[3, :, 0] = np.nan
    found = ma.compare(images, HALVES)
    assert not found.significant[:, 0].any() and found.significant[:, 1:].all()
    assert np.isnan((blank := ma.compare(np.zeros((40, 4, 4)), HALVES)).p_value)
    assert blank.summary == "There is no test, as the images are blank or all alike."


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
