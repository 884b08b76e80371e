import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat

import morse_atlas as ma
from benchmarks.denoise_cases import on_circle, shape
from morse_atlas.core.clouds.barcode import Finding
from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.restarts import lifetimes
from morse_atlas.core.clouds.settings import BarcodeSettings
from morse_atlas.core.clouds.verdict import barcode_of, barcode_of_points
from tests.core.clouds.generators import always, bent_sheet, ellipsoid, is_exactly, noisy_oval

QUICK = {"level": 0.1}  # Half as many null runs, where the level is not what is tested.


def raw_barcode(points, **options):
    return barcode_of(Cloud.untreated(Data.of(points)), BarcodeSettings(**options))


def test_only_the_de_noised_points_show_a_faint_loop():
    def holds(random):
        barcode = barcode_of_points(noisy_oval(random, 1000, 0.33), **QUICK)
        found = barcode.betti_numbers, barcode.sources[1], barcode.null_runs
        return found == ((1, 1), "de-noised points", 48)

    assert always(holds)


def test_a_faint_void_is_found():
    random = np.random.default_rng(0)
    points = random.normal(ellipsoid(random, 1000), 0.22)
    assert ma.betti_numbers(points, max_dimension=2, **QUICK)[2] == 1


def test_the_ring_drawn_from_a_blob_is_not_believed():
    def holds(random):
        given = {"sigma": 0.4, "omega": 0.1, "step": 0.05, "subset": 100, "iterations": 200}
        barcode = barcode_of_points(random.normal(0, 0.7, (1000, 2)), level=0.2, **given)
        return barcode.of_dimension(1)[0].finding is Finding.TOO_SHORT

    assert always(holds)


def test_an_open_arc_closes_across_a_gap():
    points = noisy_oval(np.random.default_rng(3), 400, 0.04, turns=0.85)
    assert barcode_of_points(points).of_dimension(1)[0].finding is Finding.SPANS_A_GAP


@pytest.mark.parametrize("tails", ["standard_t", "exponential"])
def test_long_tails_make_no_loop_in_untreated_points(tails):
    def holds(random):
        return is_exactly(raw_barcode(getattr(random, tails)(2, (600, 2))).betti_numbers, (1, 0))

    assert always(holds)


def test_a_bent_sheet_is_not_compared_with_blobs():
    barcode = barcode_of_points(bent_sheet(np.random.default_rng(0)))
    assert barcode.null_runs == 0 and "de-noised points" not in barcode.sources


def test_hundreds_of_clusters_are_all_counted():
    centres = np.repeat(np.mgrid[:15, :15].reshape(2, -1).T, 25, axis=0)
    points = np.random.default_rng(0).normal(centres, 0.02)
    assert ma.betti_numbers(points, max_dimension=0, level=0.2) == (225,)


def test_the_bars_of_a_square():
    bars = raw_barcode([[0, 0], [0, 1], [1, 0], [1, 1]], significance=False).bars
    expected = [(0, 0, np.inf), *[(0, 0, 1)] * 3, (1, 1, 2**0.5)]
    assert np.allclose([(bar.dimension, bar.birth, bar.death) for bar in bars], expected)


@pytest.mark.parametrize("rank", [0, 1, 2])
def test_the_witness_complex_finds_a_loop(rank):
    options = {"complex": "witness", "witness_rank": rank, "vertices": 40, **QUICK}
    barcode = raw_barcode(noisy_oval(np.random.default_rng(6), 600, 0.1), **options)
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
    options = {"max_dimension": dimension, "restarts": 3, "significance": False}

    def holds(random):
        points = shape(name, 0.15)(int(random.integers(1000)))
        return barcode_of_points(points, **options).of_dimension(dimension)[0].restarts == 3

    assert always(holds)


def test_unknown_options_are_refused():
    with pytest.raises(TypeError, match="sgima"):
        ma.betti_numbers(np.eye(3), sgima=1)


@pytest.mark.parametrize("name", ["n50000Dct", "pointsRange"])
def test_real_patches_have_one_loop(data, name):
    points = loadmat(data / "patches" / f"{name}.mat")[name]
    assert ma.betti_numbers(points, level=0.15) == (1, 1)
