"""Runs and volumes as one point each."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import morse_atlas as ma
from morse_atlas.core.analysis.groups import group_members
from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents

RUN, STEP = np.divmod(np.arange(8 * 12), 12)


def parting_runs(seed=0):
    """All move far with time. The odd ones leave the even ones after step 3."""
    random = np.random.default_rng(seed)
    vectors = random.normal(0, 0.1, (len(RUN), 16)) + 5 * random.normal(size=(12, 16))[STEP]
    vectors[:, 0] += RUN % 2 * (STEP > 3) * 2
    return vectors


def grouped(vectors, rows=slice(None), by="Run", **columns):
    table = MemberTable({"MemberId": np.arange(len(vectors)), "Run": RUN, **columns})
    return group_members(Latents(vectors[rows], table.take(rows)), GroupSettings(by))


@pytest.mark.parametrize("axis", ["Time", "Slice"])
def test_groups_are_compared_at_matching_steps(axis):
    vectors = parting_runs()
    found, whole = grouped(vectors, **{axis: STEP}), vectors.reshape(8, -1)
    assert np.allclose(found.distances, cdist(whole, whole) / 12**0.5)
    assert np.allclose(cdist(found.vectors, found.vectors), found.distances)
    assert found.columns["Cluster"].tolist() == [0, 1] * 4
    assert found.parting == f"The clusters are apart from {axis} 4 on."
    ratios = found.separation["Between"] / found.separation["Within"]
    assert np.all(ratios[:4] < 1.2) and np.all(ratios[4:] > 3)


@settings(max_examples=20)
@given(st.integers(0, 999))
def test_missing_steps_other_orders_and_slightly_other_times_change_no_cluster(seed):
    random = np.random.default_rng(seed)
    rows = random.permutation(len(RUN))[:80]
    found = grouped(parting_runs(seed), rows, Time=STEP + random.uniform(0, 0.2, len(RUN)))
    assert found.columns["Cluster"].tolist() == [0, 1] * 4 and len(found.separation["Time"]) == 12


def test_a_run_that_stops_early_is_not_close_to_all():
    vectors = np.random.default_rng(0).normal(size=(len(RUN), 200)) * (1 + STEP[:, None])
    distances = grouped(vectors, (RUN > 0) | (STEP < 3), Time=STEP).distances
    assert distances[0, 1:].mean() == pytest.approx(distances[1, 2:].mean(), rel=0.1)


def test_runs_with_no_step_in_common_are_joined_through_the_others():
    rows = np.where(RUN == 0, STEP < 6, (RUN != 1) | (STEP >= 6))
    assert np.isfinite(grouped(parting_runs(), rows, Time=STEP).distances).all()


def test_groups_with_no_times_in_common_are_compared_by_their_means():
    found = grouped(vectors := parting_runs(), Time=np.arange(len(RUN)))
    means = vectors.reshape(8, 12, -1).mean(axis=1)
    assert np.allclose(found.distances, cdist(means, means)) and not found.separation


def test_volumes_in_time_are_matched_by_slice_and_keep_their_times():
    found = grouped(parting_runs(), by="Time", Time=RUN / 2, Slice=STEP, Run=0 * RUN)
    assert found.columns["Time"].tolist() == [*np.arange(8) / 2] and "Slice" in found.separation


def test_equal_runs_form_no_clusters():
    found = grouped(np.ones((len(RUN), 4)), Time=STEP)
    assert not found.distances.any() and not found.columns["Cluster"].any()


@pytest.mark.parametrize(
    ("by", "cause"), [("run", "no column 'run'"), ("Time", "1 distinct value\\.")]
)
def test_a_column_that_makes_no_groups_is_refused(by, cause):
    with pytest.raises(ma.AtlasError, match=cause):
        grouped(parting_runs(), by=by, Time=0 * STEP)
