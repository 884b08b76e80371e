import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat

import morse_atlas as ma
from benchmarks.denoise_cases import HOLE_FREE, on_circle, ring_of_clusters, shape
from morse_atlas.core.clouds.barcode import Finding
from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.restarts import lifetimes
from morse_atlas.core.clouds.settings import BarcodeSettings
from morse_atlas.core.clouds.verdict import barcode_of, barcode_of_points

QUICK = {"level": 0.1}  # Nine runs of each kind, where the level is not what is tested.


def raw_barcode(points, **options):
    return barcode_of(Cloud.untreated(Data.of(points)), BarcodeSettings(**options))


def test_a_noisy_circle_has_one_loop_by_default():
    barcode = barcode_of_points(shape("circle", 0.35)(1))
    assert (barcode.betti_numbers, barcode.null_runs) == ((1, 1), 98)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (shape("sphere", 0.25), (1, 0, 1)),
        (shape("figure_eight", 0.2), (1, 2)),
        (shape("circle", 0.35, 50), (1, 1)),
        (ring_of_clusters(4, 0.2), (4, 0)),
        (ring_of_clusters(12, 0.05), (12, 0)),
    ],
)
def test_known_shapes(make, expected):
    assert ma.betti_numbers(make(2), max_dimension=len(expected) - 1, **QUICK) == expected


def test_hole_free_data_rarely_has_a_loop():
    found = [ma.betti_numbers(make(seed)) for make in HOLE_FREE.values() for seed in range(2)]
    assert found.count((1, 0)) >= len(found) - 1


def test_the_ring_drawn_from_a_blob_is_not_believed():
    given = {"sigma": 0.4, "omega": 0.1, "step": 0.05, "subset": 100, "iterations": 200}
    longest, *others = barcode_of_points(shape("point", 0.7)(0), **given).of_dimension(1)
    assert all(longest.length > 3 * other.length for other in others)
    assert longest.finding is Finding.TOO_SHORT


def test_a_c_is_no_loop():
    random = np.random.default_rng(3)
    points = on_circle(random.uniform(0, 5.3, 1000)) + random.normal(0, 0.05, (1000, 2))
    assert barcode_of_points(points).of_dimension(1)[0].finding is Finding.SPANS_A_GAP


def test_a_far_outlier_makes_neither_a_component_nor_a_loop():
    assert ma.betti_numbers(np.vstack([shape("disc", 0)(4), [30, 0]])) == (1, 0)


def test_heavy_tails_make_no_loop_in_raw_points():
    points = np.random.default_rng(5).standard_t(2, (1000, 2))
    assert raw_barcode(points).betti_numbers == (1, 0)


def test_the_bars_of_a_square():
    bars = raw_barcode([[0, 0], [0, 1], [1, 0], [1, 1]], significance=False).bars
    expected = [(0, 0, np.inf), *[(0, 0, 1)] * 3, (1, 1, 2**0.5)]
    assert np.allclose([(bar.dimension, bar.birth, bar.death) for bar in bars], expected)


@pytest.mark.parametrize("rank", [0, 1, 2])
def test_the_witness_complex_finds_a_loop(rank):
    options = {"complex": "witness", "witness_rank": rank, "vertices": 40, **QUICK}
    barcode = raw_barcode(shape("circle", 0.05)(6), **options)
    assert (barcode.vertices, barcode.betti_numbers) == (40, (1, 1))


def test_a_complex_too_large_is_refused_with_a_size_that_fits():
    with pytest.raises(ma.AtlasError, match="Set vertices to 263 or fewer"):
        raw_barcode(shape("sphere", 0.1)(7), vertices=1000, max_dimension=2)


@settings(max_examples=20)
@given(st.integers(1, 12), st.integers(1, 5), st.booleans(), st.sampled_from(["rips", "witness"]))
def test_few_points_on_a_lattice_always_get_a_verdict(count, dimension, is_series, complex):
    points = np.random.default_rng(count).integers(3, size=(count, dimension))
    times = np.arange(count) if is_series else None
    found = ma.betti_numbers(points, times=times, max_dimension=2, complex=complex, level=0.2)
    assert 1 <= found[0] <= count
    assert len(found) == 3


def test_a_zigzag_tells_one_class_from_several():
    pytest.importorskip("dionysus", reason="needs the zigzag extra")
    circle = on_circle(np.linspace(0, 2 * np.pi, 40, endpoint=False))
    assert lifetimes([circle, 1.05 * circle, circle], 1, 0.6) == [3]
    assert lifetimes([circle, circle, circle + 5], 1, 0.6) == [2, 1]
    assert lifetimes([circle], 1, 0.6) == [1]


@pytest.mark.parametrize(("name", "dimension"), [("circle", 1), ("sphere", 2)])
def test_a_real_hole_lives_in_every_restart(name, dimension):
    pytest.importorskip("dionysus", reason="needs the zigzag extra")
    options = {"max_dimension": dimension, "restarts": 4, "significance": False}
    barcode = barcode_of_points(shape(name, 0.15)(8), **options)
    assert barcode.of_dimension(dimension)[0].restarts == 4


def test_unknown_options_are_refused():
    with pytest.raises(TypeError, match="sgima"):
        ma.betti_numbers(np.eye(3), sgima=1)


@pytest.mark.parametrize("name", ["n50000Dct", "pointsRange"])
def test_real_patches_have_one_loop(data, name):
    points = loadmat(data / "patches" / f"{name}.mat")[name]
    assert ma.betti_numbers(points, level=0.15) == (1, 1)
