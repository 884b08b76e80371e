import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.stats import special_ortho_group, vonmises

import morse_atlas as ma
from benchmarks.denoise_cases import agreement, on_circle, sphere, trefoil
from benchmarks.denoise_real import CLOUDS
from morse_atlas.core.clouds.angles import angles_of
from morse_atlas.core.clouds.barcode import Finding
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.ties import without_ties
from morse_atlas.core.clouds.verdict import barcode_of_points
from morse_atlas.readers.points import read_points
from tests.core.clouds.generators import ellipsoid, is_exactly, noisy_oval, oval

ANGLES = np.random.default_rng(0).uniform(0, 2 * np.pi, 800)
OTHERS = np.random.default_rng(1).uniform(0, 2 * np.pi, 800)


def test_a_torus_has_two_loops_and_a_void():
    points = np.c_[oval(ANGLES), oval(OTHERS)]
    assert is_exactly(ma.betti_numbers(points, max_dimension=2), (1, 2, 1))


@pytest.mark.parametrize("name", ["Cyclo-octane", "Torus grid", "Cell cycle"])
def test_real_clouds(data, name):
    file, columns, expected = CLOUDS[name]
    points = read_points(data / file, columns)[0]
    assert is_exactly(ma.betti_numbers(points, max_dimension=len(expected) - 1), expected)


def test_a_bowl_has_no_void():
    points = ellipsoid(np.random.default_rng(0), 800)
    voids = barcode_of_points(points[points[:, 2] < 0.55], max_dimension=2).betti_numbers[2:]
    assert is_exactly(voids, (0,))


@settings(max_examples=5)
@given(st.floats(-6, 6), st.integers(2, 6), st.integers(1, 3))
def test_units_position_and_copies_change_nothing(power, dimension, copies):
    points = np.random.default_rng(0).normal(on_circle(np.linspace(0, 2 * np.pi, 150)), 0.02)
    turned = points @ special_ortho_group.rvs(dimension, random_state=0)[:2]
    angles = ma.circular_coordinates(np.tile((turned + 100) * 10**power, (copies, 1)))
    assert agreement(angles[-150:], np.arctan2(*points.T)) > 0.98


def test_dithering_fills_the_steps_but_not_a_real_gap():
    counts = (
        np.random.default_rng(0).integers(5, size=(2000, 2)) + np.arange(2000)[:, None] % 2 * 50
    )
    spread = np.sort(without_ties(Data.of(counts), np.random.default_rng(0)).points[:, 0])
    *_, second, widest = np.sort(np.diff(spread))
    assert second < 0.2 and widest > 40


def test_too_few_points_are_unresolved_and_still_a_number():
    found = ma.betti_numbers(np.random.default_rng(0).normal(size=(15, 2)))
    assert repr(found) == "(1, unresolved)"
    assert "too few" in pickle.loads(pickle.dumps(found))[1].advice
    assert found == (1, 0) and np.sum(found) == 1 and json.dumps(found) == "[1, 0]"


def test_every_bar_has_a_p_value_that_agrees_with_its_finding():
    for bar in barcode_of_points(noisy_oval(np.random.default_rng(1), 300, 0.1)).bars:
        assert 0 <= bar.p_value <= 1
        if bar.finding in (Finding.SIGNIFICANT, Finding.TOO_SHORT):
            assert bar.significant == (bar.p_value <= 0.05)


def test_a_knot_has_its_angle_and_a_line_through_its_points():
    points = np.random.default_rng(2).normal(trefoil(even := np.linspace(0, 2 * np.pi, 800)), 0.12)
    (loop,) = barcode_of_points(points).loops
    assert agreement(loop.locate(points)[0], even) > 0.97
    assert KDTree(trefoil(even)).query(loop.line)[0].max() < 0.3
    assert KDTree(loop.line).query(trefoil(even))[0].max() < 0.5


def test_a_torus_gets_its_own_two_angles_and_no_mix_of_them():
    angles = ma.circular_coordinates(np.c_[on_circle(ANGLES), on_circle(OTHERS)])
    for true in (ANGLES, OTHERS):
        assert max(agreement(column, true) for column in angles.T) > 0.95


def test_angles_follow_length_and_not_density():
    true = vonmises.ppf(np.linspace(0.001, 0.999, 500), 1.2)
    assert agreement(ma.circular_coordinates(on_circle(true)), true) > 0.98


def test_points_know_their_loop_and_a_tail_has_none():
    tail = np.c_[np.linspace(1, 3, 130), np.zeros(130)]
    points = np.r_[(ring := on_circle(np.linspace(0.01, 2 * np.pi, 400))), ring - [3, 0], tail]
    _, own = angles_of(Data.of(points), barcode_of_points(points).loops)
    assert {np.median(own[:400]), np.median(own[400:800])} == {1, 2}
    assert np.mean(own[:800] > 0) > 0.95 and not own[-100:].any()


def test_without_a_loop_there_is_no_angle():
    assert ma.circular_coordinates(np.c_[ANGLES, 2 * ANGLES]).shape == (800, 0)


def test_a_loop_with_torsion_still_gets_angles():
    x, y, z = sphere(np.random.default_rng(0), 1200).T
    projective_plane = np.c_[x * y, y * z, z * x, (x * x - y * y) / 2, (3 * z * z - 1) / 12**0.5]
    angles = ma.circular_coordinates(projective_plane)
    assert angles.shape == (1200, 1) and np.ptp(angles) > 0.9
