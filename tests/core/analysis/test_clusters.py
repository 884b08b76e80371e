"""Clusters are found where there are some, and nowhere else."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from benchmarks import analysis_cases as cases


def same_partition(found, labels):
    return np.array_equal(np.equal.outer(found, found), np.equal.outer(labels, labels))


@pytest.mark.parametrize("count", [8, 30, 220])
def test_blobs_and_even_continua_seldom_get_clusters(count):
    random, trials = np.random.default_rng(0), range(12 if count < 100 else 2)
    shapes = [make(random, count) for make in cases.UNCLUSTERED.values() for _ in trials]
    assert np.mean([ma.cluster_columns(shape)["Cluster"].any() for shape in shapes]) <= 0.05


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(2, 7), st.integers(12, 30), st.floats(-20, 20))
def test_separate_blobs_are_found_in_any_units(seed, number, size, exponent):
    points, labels = cases.blobs(np.random.default_rng(seed), number * size, number, 16)
    assert same_partition(ma.cluster_columns((points + 1e3) * 10**exponent)["Cluster"], labels)


@pytest.mark.parametrize(("count", "number"), [(8, 2), (12, 3), (16, 4)])
def test_clusters_are_found_among_a_few_runs(count, number):
    points, labels = cases.blobs(np.random.default_rng(0), count, number, 15)
    assert same_partition(ma.cluster_columns(points)["Cluster"], labels)


def test_synths_families_are_told_apart_although_they_are_wide():
    fields = ma.read_fields("synth:5000").take(np.arange(0, 5000, 5))
    found = ma.cluster_columns(ma.encode(ma.arc_images(fields)))["Cluster"]
    families = np.unique(fields.columns["Family"], return_inverse=True)[1]
    purity = sum(np.bincount(families[found == k]).max() for k in {*found}) / len(found)
    assert 3 <= found.max() + 1 <= 6 and purity > 0.95


def test_a_ring_around_a_blob_is_two_clusters():
    random = np.random.default_rng(0)
    points = np.vstack([cases.circle(random.uniform(0, 7, 300)), np.full((100, 2), 0.2)])
    found = ma.cluster_columns(random.normal(points, 0.05))["Cluster"]
    assert found.tolist() == [0] * 300 + [1] * 100


def test_members_outside_the_sample_join_their_clusters_and_an_outlier_stands_out():
    points, labels = cases.blobs(np.random.default_rng(0), 2400, 3, 14)
    points[7, 10] += 14
    found = ma.cluster_columns(points)
    assert same_partition(found["Cluster"], labels)
    assert sorted(labels[found["Typical"] == 1]) == [0, 1, 2]
    assert np.argmax(found["Novelty"]) == 7 and np.median(found["Novelty"]) == pytest.approx(1)


def test_repeats_are_clusters_but_the_phases_of_a_cycle_are_not():
    assert ma.cluster_columns(np.repeat(np.eye(2), [9, 20], 0))["Cluster"].sum() == 9
    for phases, noise in (8, 0), (24, 0.005):
        cycle = cases.circle(np.arange(400) * 2 * np.pi / phases)
        assert not ma.cluster_columns(np.random.default_rng(0).normal(cycle, noise))[
            "Cluster"
        ].any()


def test_many_blobs_are_all_found():
    points, labels = cases.blobs(np.random.default_rng(0), 600, 20, 20)
    assert same_partition(ma.cluster_columns(points)["Cluster"], labels)


def test_a_count_cuts_even_a_continuum():
    assert np.bincount(ma.cluster_columns(np.arange(30.0)[:, None], 3)["Cluster"]).min() > 7


@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_equal_members_are_one_cluster(count):
    found = ma.cluster_columns(np.ones((count, 8)))
    assert not found["Cluster"].any() and not found["Novelty"].any() and found["Typical"].sum() == 1
