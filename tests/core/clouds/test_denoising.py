import logging
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from benchmarks.denoise_cases import by_the_formulas, on_circle, shape
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.complexes import persistence, rips_complex
from morse_atlas.core.clouds.denoising import denoised, denoising_steps
from morse_atlas.core.clouds.settings import DenoiseSettings

PAPERS = {"sigma": 0.6, "omega": 0.1, "step": 0.05, "iterations": 200}
ROWS = np.arange(0, 1000, 10)


def run(points, **options):
    return denoised(Data.of(points), DenoiseSettings(**options))


def loop_lengths(points):
    return np.diff(persistence(rips_complex(points), 1)[1])[:, 0]


@pytest.mark.parametrize("offset", [0, 1e6])
def test_it_follows_the_formulas(offset):
    points = shape("circle", 0.7)(1) + offset
    expected = by_the_formulas(points, ROWS, **PAPERS)
    for precision, tolerance in {"auto": 1e-7, "single": 1e-3}.items():
        moved = ma.denoise(points, subset=ROWS, precision=precision, **PAPERS)
        assert np.abs(moved - expected).max() < tolerance


@pytest.mark.parametrize("dimension", [1, 3, 8, 40])
def test_it_follows_the_formulas_in_any_dimension(dimension):
    points = np.random.default_rng(0).normal(size=(1000, dimension))
    given = PAPERS | {"sigma": 0.5 * dimension**0.5, "iterations": 10}
    expected = by_the_formulas(points, ROWS, **given)
    assert np.abs(ma.denoise(points, subset=ROWS, **given) - expected).max() < 1e-9


@settings(max_examples=8)
@given(st.integers(-12, 12), st.floats(-1e6, 1e6))
def test_choices_do_not_depend_on_units_or_offset(exponent, offset):
    points, unit = shape("circle", 0.2)(2), 10.0**exponent
    moved = ma.denoise((points + offset) * unit) / unit - offset
    assert np.abs(moved - ma.denoise(points)).max() < 0.01


def test_it_draws_a_noisy_circle_thin_and_reports_its_choices(caplog):
    with caplog.at_level(logging.INFO, "morse_atlas"):
        cloud = run(shape("circle", 0.25)(3))
    assert np.linalg.norm(cloud.points, axis=1).std() < 0.1
    assert f"sigma {cloud.chosen['sigma']:.4g}" in caplog.text
    assert all(word in caplog.text for word in ("omega", "step", "iterations", "100 of 1,000"))


def test_a_clear_loop_survives_a_thin_side():
    random = np.random.default_rng(4)
    points = on_circle(random.vonmises(0, 1, 1000)) + random.normal(0, 0.03, (1000, 2))
    assert loop_lengths(ma.denoise(points))[0] > 1  # 1.4 in the median of 30 seeds.
    assert loop_lengths(ma.denoise(points, subset=100, **PAPERS)).max(initial=0) < 0.3


def test_noise_axes_are_dropped_only_when_sigma_is_automatic():
    points = shape("circle", 0.3, 50)(5)
    cloud = run(points)
    assert cloud.chosen["axes"] == 2
    assert cloud.points.shape == (100, 50)
    assert np.abs(cloud.points[:, 2:]).mean() < 0.05
    assert run(points, sigma=1, iterations=1).chosen["axes"] == 50


def test_scaled_columns_may_have_any_units():
    points, units = shape("circle", 0.2)(6), np.array([1e4, 1e-3])
    moved = ma.denoise(points * units, scale_columns=True) / units
    assert np.abs(moved - ma.denoise(points, scale_columns=True)).max() < 0.01


def test_the_film_runs_from_the_start_to_the_result():
    points = shape("circle", 0.3)(7)
    film = denoising_steps(Data.of(points), DenoiseSettings(iterations=6))
    assert len(film) == 7
    assert np.allclose(film[0].points, points[film[0].rows])
    assert np.allclose(film[3].points, denoised(film[3].data, film[3].treatment).points)
    assert np.allclose(film[6].points, ma.denoise(points, iterations=6))


def test_memory_never_holds_subset_times_data():
    points = np.random.default_rng(0).normal(size=(200_000, 8))
    ma.denoise(points[:100], iterations=1)
    tracemalloc.start()
    ma.denoise(points, sigma=1, subset=500, iterations=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * points.nbytes


@pytest.mark.parametrize("options", [{}, PAPERS])
@pytest.mark.parametrize("count", [1, 50])
def test_one_point_and_identical_points_stay(count, options):
    points = np.full((count, 3), 0.1)
    assert np.array_equal(ma.denoise(points, **options), points)
    assert ma.betti_numbers(points, max_dimension=2, **options) == (1, 0, 0)


def test_rows_with_nan_are_left_out_and_keep_their_numbers(caplog):
    points = shape("circle", 0.2)(8)
    points[::2, 0] = np.nan
    assert np.all(run(points).rows % 2 == 1)
    assert "500 of 1,000 rows" in caplog.text
    assert np.allclose(ma.denoise(points, subset=[3, 9], iterations=0, sigma=1), points[[3, 9]])


def test_a_subset_larger_than_the_data_moves_all(caplog):
    assert ma.denoise(shape("circle", 0.2)(9)[:30], subset=100).shape == (30, 2)
    assert "subset is 100, but there are 30" in caplog.text


def test_a_sigma_too_narrow_to_pull_is_reported(caplog):
    points = on_circle(np.arange(30) / 5)
    assert np.allclose(ma.denoise(points, sigma=1e-2, subset=range(30)), points)
    assert "nothing pulls" in caplog.text


@pytest.mark.parametrize(
    ("points", "options", "cause"),
    [
        ([[0, 0], [1, 1]], {"sigma": 0}, "sigma must be"),
        ([[0, 0], [1, 1]], {"sigma": -0.5}, "sigma must be"),
        ([[0, 0], [1, 1]], {"subset": [2]}, "Starting row 2"),
        ([[0, 0], [1, 1]], {"subset": [True, False]}, "no mask"),
        ([["a", "1"]], {}, "real numbers"),
        ([[np.nan, 1]], {}, "Every row"),
        (np.empty((0, 2)), {}, "got shape"),
    ],
)
def test_bad_input_gives_one_line(points, options, cause):
    with pytest.raises(ma.AtlasError, match=cause) as raised:
        ma.denoise(points, **options)
    assert "\n" not in str(raised.value)


def test_few_points_in_many_dimensions_stay_put_and_keep_their_loop():
    phases = np.arange(100) / 100
    bumps = np.exp(40 * (np.cos(2 * np.pi * (phases[:, None] - phases)) - 1))
    assert run(bumps).chosen["iterations"] == 0
    assert ma.betti_numbers(bumps, level=0.1) == (1, 1)
