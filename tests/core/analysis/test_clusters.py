"""Clusters are found where there are some, and nowhere else."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from tests import series
from tests.support import smooth_fields


def same_partition(found, labels):
    return np.array_equal(np.equal.outer(found, found), np.equal.outer(labels, labels))


def clusters(points):
    return ma.cluster_columns(points)["Cluster"]


@pytest.mark.parametrize("count", [9, 40, 150])
@pytest.mark.parametrize("shape", series.CONTINUA)
def test_a_continuum_seldom_gets_clusters(shape, count):
    random = np.random.default_rng(count)
    assert sum(clusters(series.CONTINUA[shape](random, count)).any() for _ in range(20)) <= 2


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(2, 40), st.floats(1, 4), st.floats(-20, 20))
def test_clusters_are_found_at_any_number_distance_and_units(seed, number, apart, exponent):
    random = np.random.default_rng(seed)
    points, labels = series.blobs(random, random.integers(10, 25, number), 10**apart)
    assert same_partition(clusters(points * 10**exponent), labels)


@settings(max_examples=8)
@given(st.integers(0, 999), st.floats(2, 9))
def test_adding_a_distant_cluster_loses_none(seed, exponent):
    random = np.random.default_rng(seed)
    points, labels = series.blobs(random, [12, 20, 15, 30], 6)
    distant = 10**exponent * (1 + random.random((10, 6)) / 1000)
    assert same_partition(clusters(np.vstack([points, distant])), np.append(labels, [4] * 10))


@pytest.mark.parametrize("number", [2, 3, 4])
def test_clusters_are_found_among_a_few_runs_in_many_dimensions(number):
    labels = np.repeat(np.arange(number), 4)
    points = series.lifted(np.random.default_rng(0), 80 * np.eye(number)[labels], 1, 300)
    assert same_partition(clusters(points), labels)


def test_families_of_fields_are_found():
    fields = np.repeat(smooth_fields(6, 40, 40), 15, axis=0) + 0.2 * smooth_fields(90, 40, 40, 1)
    assert same_partition(ma.embed(fields, method="pca").columns["Cluster"], np.arange(90) // 15)


def test_members_without_features_are_told_so_and_get_no_clusters():
    slopes = np.stack(
        [np.arange(32.0) + np.zeros((24, 1)), np.arange(24.0)[:, None] + np.zeros(32)]
    )
    atlas = ma.embed(np.repeat(slopes, 20, axis=0) + 0.1 * smooth_fields(40), method="pca")
    assert not atlas.columns["Cluster"].any() and "no features" in " ".join(atlas.messages)


def test_a_ring_around_a_blob_is_two_clusters():
    random = np.random.default_rng(0)
    points = np.vstack([series.ring(random.random(300)), np.full((100, 2), 0.1)])
    assert clusters(random.normal(points, 0.05)).tolist() == [0] * 300 + [1] * 100


def test_members_outside_the_sample_join_their_clusters_and_an_outlier_stands_out():
    points, labels = series.blobs(np.random.default_rng(0), [800] * 3, 9)
    points[7, 0] -= 3
    found = ma.cluster_columns(points)
    assert same_partition(found["Cluster"], labels)
    assert sorted(labels[found["Typical"] == 1]) == [0, 1, 2]
    assert np.argmax(found["Novelty"]) == 7 and np.median(found["Novelty"]) == pytest.approx(1)


@pytest.mark.parametrize("count", [300, 20_000])
def test_blobs_that_touch_are_the_same_clusters_at_any_size_and_under_noise(count):
    labels = np.arange(count) % 3
    found = clusters(series.lifted(np.random.default_rng(0), 6 * np.eye(3)[labels], 1))
    assert found.max() == 2 and np.mean(found == found[:3][labels]) > 0.97


def test_members_that_are_measured_three_times_are_no_clusters():
    random = np.random.default_rng(0)
    points, labels = series.blobs(random, [50, 50], 5)
    assert same_partition(clusters(random.normal(points.repeat(3, 0), 0.003)), labels.repeat(3))


def test_placed_members_get_the_maps_clusters_and_their_novelty_among_its_members():
    fields = smooth_fields(3)[np.arange(31) // 15] + 0.1 * smooth_fields(31, seed=1)
    atlas = ma.embed(fields[:30], method="pca")
    placed = ma.embed(fields[[20, 21, 3, 30]], into=atlas).columns
    assert placed["Cluster"][:3].tolist() == [1, 1, 0]
    assert placed["Novelty"][3] > 2 * placed["Novelty"][:3].max()


def test_exact_repeats_are_clusters():
    assert clusters(np.repeat(np.eye(2), [9, 20], 0)).sum() == 9


def test_masked_values_are_refused():
    with pytest.raises(ma.AtlasError, match="masked"):
        clusters(np.ma.masked_equal(np.eye(9), 1))


def test_a_count_cuts_even_a_continuum():
    assert np.bincount(ma.cluster_columns(np.arange(30.0)[:, None], 3)["Cluster"]).min() > 7


@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_equal_members_are_one_cluster(count):
    found = ma.cluster_columns(np.ones((count, 8)))
    assert not found["Cluster"].any() and not found["Novelty"].any() and found["Typical"].sum() == 1
