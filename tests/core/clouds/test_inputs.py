"""Masked values, units, replicates and distance matrices, as the verdict meets them."""

import logging

import numpy as np
import pytest
from scipy.spatial.distance import cdist, squareform

import morse_atlas as ma
from benchmarks.denoise_cases import agreement
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.frames import without_noise_floor
from morse_atlas.core.clouds.replicates import without_replicates
from tests.core.clouds.generators import (
    always,
    clusters_on_an_oval,
    is_exactly,
    measured,
    oval,
    skewed_blob,
)

ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)


def points_that_count(points):
    data, frame = Data.of(points), without_noise_floor(points, None)
    return len(without_replicates(data, frame, np.random.default_rng(0)).points)


@pytest.mark.parametrize("masked", ["points", "times"])
def test_masked_rows_are_left_out_by_every_function(masked):
    # The hidden rows would fill the hole.
    hidden = np.random.default_rng(0).uniform(-0.7, 0.7, (120, 2))
    points, is_hidden = np.r_[oval(ANGLES), hidden], np.arange(240) >= 120
    given = {"points": points, "times": np.ma.array(np.zeros(240), mask=is_hidden)}
    if masked == "points":
        given = {"points": np.ma.array(points, mask=np.c_[is_hidden, np.zeros(240)])}
    assert np.array_equal(ma.denoise(**given), ma.denoise(oval(ANGLES)))
    assert is_exactly(ma.betti_numbers(**given), (1, 1))
    assert np.array_equal(np.isnan(ma.circular_coordinates(**given))[:, 0], is_hidden)


@pytest.mark.parametrize("units", [(40, 1), (1, 1e-4), (1e3, 1, 1e6)])
def test_columns_in_unlike_units_get_a_hint_that_helps(units, caplog):
    points = np.c_[oval(ANGLES), 0.1 * np.cos(ANGLES)][:, : len(units)] * units
    assert ma.betti_numbers(points, level=0.2)[1] == 0
    assert "scale_columns" in caplog.text
    caplog.clear()
    with caplog.at_level(logging.INFO, "morse_atlas"):
        assert is_exactly(ma.betti_numbers(points, scale_columns=True, level=0.2), (1, 1))
    assert "scale_columns" not in caplog.text


def test_principal_components_and_constant_columns_get_no_hint(caplog):
    scores = np.random.default_rng(0).normal(size=(100, 12)) / 2.0 ** np.arange(12)
    ma.betti_numbers(np.c_[scores, np.full(100, 0.1)], level=0.2)
    assert "scale_columns" not in caplog.text


@pytest.mark.parametrize("repeats", [2, 3, 6])
@pytest.mark.parametrize("dimension", [2, 5])
@pytest.mark.parametrize("shuffled", [False, True])
def test_replicates_count_about_once(repeats, dimension, shuffled):
    def holds(random):
        points = measured(random, random.logistic(size=(200, dimension)), repeats, 0.02)
        return 80 < points_that_count(random.permutation(points) if shuffled else points) < 280

    assert always(holds)


@pytest.mark.parametrize(
    "make",
    [
        skewed_blob,
        lambda r: (points := skewed_blob(r))[np.argsort(points[:, 0])],
        lambda r: r.normal(oval(np.sort(r.uniform(0, 2 * np.pi, 400))), 0.05),
        lambda r: measured(r, 20 * r.normal(size=(10, 3)), 40, 1),
        lambda r: clusters_on_an_oval(r, 7, 0.06),
        lambda r: r.normal(np.exp(30 * np.cos(ANGLES[:, None] - ANGLES[::2]) - 30), 0.02),
    ],
    ids=["blob", "sorted blob", "sorted oval", "sorted clusters", "clusters", "moving bump"],
)
def test_other_points_are_not_taken_for_replicates(make):
    assert always(lambda random: points_that_count(points := make(random)) == len(points))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "cosine"])
def test_a_distance_matrix_keeps_its_loop_and_its_rows(metric):
    distances = cdist(oval(ANGLES), oval(ANGLES), metric)
    assert agreement(ma.circular_coordinates(distances), ANGLES) > 0.9


def test_geodesic_distances_on_a_flat_torus_show_both_its_loops():
    found = []
    for seed in range(3):
        places = np.random.default_rng(seed).random((500, 2))
        apart = np.abs(places[:, np.newaxis] - places)
        found.append(ma.betti_numbers(np.linalg.norm(np.minimum(apart, 1 - apart), axis=2)))
    assert found.count((1, 2)) >= 2


def test_distances_whose_neighbours_no_points_keep_are_refused():
    distances = squareform(np.random.default_rng(0).random(300 * 299 // 2))
    with pytest.raises(ma.AtlasError, match="far from Euclidean"):
        ma.betti_numbers(distances)
