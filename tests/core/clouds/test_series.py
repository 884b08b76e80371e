import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import morse_atlas as ma
from benchmarks.denoise_cases import agreement, on_circle
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.cyclic_maps import with_angles
from morse_atlas.core.clouds.nulls import null_models
from morse_atlas.core.clouds.series import decorrelation_lag, smoothed
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings
from morse_atlas.figures.colours import default_colour_column
from tests.core.clouds.generators import (
    always,
    is_exactly,
    measured,
    noisy_oval,
    oval,
    wandering_path,
)

TIMES = np.arange(157)


def jumpy_cycle(period):
    """Twenty features, each switched on for its own part of the period."""
    phases = np.random.default_rng(0).random(20)
    return ((TIMES[:, None] / period + phases) % 1 < 0.2).astype(float)


def test_a_cycle_of_jumps_is_a_loop_in_any_row_order():
    order = np.random.default_rng(1).permutation(TIMES)
    assert ma.betti_numbers(jumpy_cycle(74.5)[order], times=order, level=0.1) == (1, 1)


def test_only_a_path_of_many_axes_is_smoothed():
    independent = np.random.default_rng(2).normal(size=(157, 20))
    widths = [
        smoothed(Data.of(points, TIMES), DenoiseSettings())[1]
        for points in (independent, on_circle(TIMES / 12), jumpy_cycle(74.5))
    ]
    assert widths[0] == widths[1] == 0 < widths[2]


def test_the_null_is_as_smooth_but_does_not_return():
    cycle, random = on_circle(2 * np.pi * TIMES / 30), np.random.default_rng(3)
    for kind in null_models(cycle, True, random):
        draws = [kind.draw(random) for _ in range(20)]
        assert np.mean([decorrelation_lag(draw) for draw in draws]) == pytest.approx(
            decorrelation_lag(cycle), abs=2
        )
        assert abs(np.mean([(draw[30:] * draw[:-30]).sum(axis=1) for draw in draws])) < 0.2


@pytest.mark.parametrize(
    "make",
    [
        lambda r: (wandering_path(r, 200), np.arange(200)),
        lambda r: (wandering_path(r, 200), np.arange(200) // 3),
        lambda r: (measured(r, wandering_path(r, 120), 2, 0.02), np.arange(240) // 2),
        lambda r: (wandering_path(r, 200), np.r_[np.nan, 1:200]),
    ],
    ids=["distinct times", "a coarse clock", "measured twice", "a missing time"],
)
def test_a_wandering_path_has_no_loop(make):
    def holds(random):
        points, times = make(random)
        return is_exactly(ma.betti_numbers(points, times=times)[1:], (0,))

    assert always(holds)


@pytest.mark.parametrize(("runs", "steps"), [(2, 150), (40, 15)])
def test_several_series_with_the_same_times_get_no_verdict(runs, steps):
    random = np.random.default_rng(0)
    points = np.vstack([wandering_path(random, 300)[:steps] for _ in range(runs)])
    order = random.permutation(len(points))
    points, times = points[order], order % steps
    assert len(ma.denoise(points, times=times)) == 100
    with pytest.raises(ma.AtlasError, match="several series"):
        ma.betti_numbers(points, times=times)


@pytest.mark.parametrize("days", [[0, 3, 7], ["early", "mid", "late"]])
def test_samples_taken_at_a_few_times_are_independent_points(days):
    random = np.random.default_rng(0)
    data = Data.of(noisy_oval(random, 400, 0.12), random.choice(days, 400))
    assert data.times is None and not data.has_several_series


def test_a_path_with_a_coarse_clock_is_still_a_series():
    for seed in range(5):
        path = gaussian_filter(np.random.default_rng(seed).normal(size=(157, 2)), (6, 0))
        assert Data.of(path, TIMES // 16).times is not None


def test_a_cycle_is_found_when_the_output_rate_changes():
    times = np.r_[np.linspace(0, 5, 160, endpoint=False), np.linspace(5, 10, 40)]
    assert is_exactly(ma.betti_numbers(oval(times), times=times, level=0.1), (1, 1))


@pytest.mark.parametrize("smoothness", [0, 6])
def test_the_latents_of_aperiodic_fields_have_no_loop(smoothness):
    def holds(random):
        fields = gaussian_filter(random.normal(size=(80, 24, 24)), (smoothness, 3, 3))
        return not ma.betti_numbers(ma.encode(ma.arc_images(fields)), times=range(80))[1]

    assert always(holds)


def test_a_path_that_crosses_itself_once_is_no_cycle():
    steps = np.linspace(-2, 2, 300)
    bow = np.c_[steps**2, steps**3 - steps]
    assert is_exactly(ma.betti_numbers(bow, times=steps), (1, 0))


def test_a_random_walk_on_a_ring_is_a_loop():
    steps = np.random.default_rng(6).normal(0, 0.4, 600)
    # Three turns forth and back, so that it goes round whatever the steps are.
    angles = (steps - steps.mean()).cumsum() + 6 * np.pi * np.sin(np.linspace(0, np.pi, 600))
    found = ma.circular_coordinates(on_circle(angles), times=range(600), level=0.2)
    assert agreement(found, angles) > 0.95


def test_the_angle_colours_the_map_of_a_travelling_wave():
    x, phases = np.linspace(0, 2 * np.pi, 32), np.linspace(0, 2 * np.pi, 80, endpoint=False)
    fields = np.cos(x[:, None] * 1.5) * np.cos(x + x[:, None] / 3 + phases[:, None, None])
    scatter = with_angles(ma.embed(fields, method="pca").map, "", BarcodeSettings(level=0.2))
    assert agreement(scatter.columns["Angle"], phases) > 0.9
    assert default_colour_column(scatter.columns) == "Angle"


def test_a_series_that_repeats_exactly_keeps_its_loop():
    steps = np.arange(600)
    angles = 2 * np.pi * (steps % 24) / 24
    found = ma.circular_coordinates(on_circle(angles), times=steps, level=0.2)
    assert agreement(found, angles) > 0.95
