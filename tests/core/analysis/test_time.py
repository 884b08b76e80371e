"""Series, periods and key frames."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.analysis.settings import TimeSettings
from morse_atlas.core.analysis.time_series import analyse_time, period_columns
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.time.lags import lag_curve
from morse_atlas.core.time.series import series_of
from tests import series as generators
from tests.support import smooth_fields

FIRST, SECOND = smooth_fields(2, 40, 60)


def loop(turns, harmonic=0.6):
    angles = 2 * np.pi * turns
    return np.column_stack([generators.ring(turns), harmonic * np.cos(2 * angles)])


def series(vectors, **columns):
    return Latents(vectors, MemberTable({"MemberId": np.arange(len(vectors)), **columns}))


@given(st.floats(6, 90), st.floats(1.7, 9))
def test_the_period_is_found(period, turns):
    steps = np.arange(int(period * turns) + 3)
    assert ma.period(loop(steps / period)) == pytest.approx(period, abs=0.25)


@settings(max_examples=40)
@given(
    st.integers(0, 999), st.floats(10, 40), st.floats(0, 0.5), st.floats(0, 1), st.integers(-9, 9)
)
def test_it_survives_missing_steps_and_uneven_times(seed, period, missing, jitter, exponent):
    random, unit = np.random.default_rng(seed), 10.0**exponent
    steps = np.flatnonzero(random.random(200) >= missing)
    times = random.permutation(steps + random.uniform(0, jitter, len(steps)))
    found = ma.period(loop(times / period), (times + 1e4) * unit)
    assert found / unit == pytest.approx(period, rel=0.02)


def test_a_strong_harmonic_is_not_taken_for_the_period():
    assert ma.period(loop(np.arange(150) / 30, harmonic=3)) == pytest.approx(30, abs=0.1)


@pytest.mark.parametrize("period", [5.5, 7.5, 22 / 3, 15])
def test_a_sharp_pattern_has_its_period_also_between_two_steps(period):
    offsets = (np.arange(90)[:, np.newaxis] / period - np.arange(60) / 60 + 0.5) % 1 - 0.5
    assert ma.period(np.exp(-((offsets / 0.05) ** 2))) == pytest.approx(period, abs=0.1)


def test_two_bursts_far_apart_cost_no_memory():
    times = np.append(np.arange(50), 10**12 + np.arange(50))
    assert ma.period(loop(times % 10 / 10), times) == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize("count", [24, 120])
@pytest.mark.parametrize("kind", generators.APERIODIC)
def test_an_aperiodic_series_seldom_gets_a_period(kind, count):
    random, make = np.random.default_rng(count), generators.APERIODIC[kind]
    assert np.isfinite([ma.period(make(random, count)) for _ in range(30)]).sum() <= 4


@settings(max_examples=20)
@given(st.integers(0, 999), st.floats(7, 30), st.floats(-1e6, 1e6), st.floats(0, 0.1))
def test_reversing_or_shifting_time_or_a_trend_keeps_a_period(seed, period, shift, slope):
    random, times = np.random.default_rng(seed), np.arange(150.0)
    vectors = generators.lifted(random, np.c_[loop(times / period), slope * times], 0.03)
    for changed in times, -times, times + shift:
        assert ma.period(vectors, changed) == pytest.approx(period, rel=0.01)


@pytest.mark.parametrize(("first", "second"), [(9, 25.3), (14.5, 6.1), (8, 19.4)])
def test_of_two_cycles_the_stronger_is_found(first, second):
    times = np.arange(300)
    vectors = np.c_[generators.ring(times / first), 0.8 * generators.ring(times / second)]
    assert ma.period(vectors) == pytest.approx(first, rel=0.01)


def test_a_change_of_the_output_rate_keeps_the_period():
    times = np.r_[0:8:0.1, 8:90:1.5]
    assert ma.period(loop(times / 13.4), times) == pytest.approx(13.4, rel=0.01)


def test_masked_steps_are_left_out():
    vectors = loop(np.arange(50) / 8.5)
    vectors[[3, 30]] = 1e20
    assert ma.period(np.ma.masked_greater(vectors, 9)) == pytest.approx(8.5, rel=0.01)


def test_the_error_rate_holds_for_all_series_together():
    run, time = np.divmod(np.arange(40 * 50), 50)

    def has_period(random):
        parts = [generators.APERIODIC["three regimes"](random, 50) for _ in range(40)]
        return bool(period_columns(series(np.concatenate(parts), Run=run, Time=time)))

    assert sum(has_period(np.random.default_rng(seed)) for seed in range(8)) <= 2


@settings(max_examples=10)
@given(st.integers(0, 999), st.booleans())
def test_alike_states_have_alike_phases_in_every_run(seed, is_standing):
    random, (run, time) = np.random.default_rng(seed), np.divmod(np.arange(4 * 60), 60)
    turns = time / 14.3 + random.random(4)[run]
    cycle = generators.ring(turns)[:, :1] if is_standing else loop(turns)
    found = period_columns(series(generators.lifted(random, cycle, 0.02), Run=run, Time=time))
    offsets = np.exp(2j * np.pi * (found["Phase"] - turns))
    assert np.abs(np.angle(offsets / offsets.mean())).max() < 0.4


def test_the_lag_curve_is_the_root_mean_square_distance():
    times = np.delete(np.arange(30.0), [3, 4, 17])
    vectors = np.random.default_rng(0).normal(size=(27, 5))
    lags, distances = lag_curve(vectors, times / 4)
    squares = np.sum((vectors[:, None] - vectors) ** 2, axis=2)
    expected = [squares[times[:, None] - times == lag].mean() ** 0.5 for lag in range(1, 20)]
    assert np.allclose(lags[:20], np.arange(20) / 4)
    assert np.allclose(distances[1:20], expected)


@pytest.mark.parametrize("pulse", [lambda t: np.exp(-(((t - 100) / 8) ** 2)), lambda t: t == 20])
def test_one_event_is_no_period(pulse):
    fields = FIRST + SECOND * pulse(np.arange(200))[:, None, None]
    atlas = ma.embed(fields, slices_are_time=True, method="pca")
    assert "Period" not in atlas.columns and "There is no period." in atlas.messages


def test_files_with_missing_steps_keep_their_period(tmp_path):
    for t in (t for t in range(100) if t % 5 != 4):
        field = FIRST * np.cos(t * np.pi / 10) + SECOND * np.sin(t * np.pi / 10)
        np.save(tmp_path / f"s_{t}.npy", field)
    atlas = ma.embed(str(tmp_path / "s_*.npy"), method="pca")
    assert np.allclose(atlas.columns["Period"], 20, atol=0.3)


def test_the_sea_has_a_year(data):
    columns = ma.embed(data / "ocean/ostia_monthly.nc", method="pca").columns
    assert np.allclose(columns["Period"], 12, atol=0.2)
    assert np.allclose(columns["PeriodTime"] / 24, 365.25, atol=6)


def test_period_is_in_steps_and_phase_follows_the_real_times():
    times = np.delete(np.arange(60) / 8, [5, 6, 7])
    found = period_columns(series(loop(times / 2), Time=times))
    assert np.allclose(found["Period"], 16, atol=0.05) and np.allclose(found["PeriodTime"], 2, 0.01)
    assert found["Phase"][5] == pytest.approx(0.5, abs=0.01)


def test_many_series_all_get_their_periods():
    run, time = np.divmod(np.arange(70 * 30), 30)
    assert np.allclose(
        period_columns(series(loop(time / 10), Run=run, Time=time))["Period"], 10, 0.01
    )


@pytest.mark.parametrize("name", ["CropX", "Run"])
def test_series_follow_time_at_each_place(name):
    columns = {"Time": np.array([2, 2, 0, 1, 1]), name: np.array([0, 9, 9, 0, 9])}
    assert [rows.tolist() for rows in series_of(columns)] == [[3, 0], [2, 4, 1]]


@pytest.mark.parametrize("label", [[0, 0, 0, 0, 1, 1, 1, 1], range(8)], ids=["stage", "serial"])
def test_a_label_that_tells_no_runs_apart_breaks_no_series(label):
    columns = {"Time": np.arange(8) // 2, "note": np.array(label)}
    assert [rows.tolist() for rows in series_of(columns)] == [[0, 2, 4, 6], [1, 3, 5, 7]]


def test_key_frames_are_the_corners_and_change_is_per_step():
    times = np.delete(np.arange(50), [30, 31])
    path = np.column_stack([np.minimum(times, 12), np.maximum(times - 40, 0)]).astype(float)
    found = analyse_time(series(path, Time=times), TimeSettings())
    assert found.key_frames["Time"].tolist() == [0, 12, 40, 49]
    assert found.columns["Change"][1:].tolist() == [1] * 12 + [0] * 26 + [1] * 9
    assert found.columns["Drift"][-1] == 15 and found.summary == "There is no period."


def test_members_without_times_are_refused():
    with pytest.raises(ma.AtlasError, match="slices_are_time"):
        analyse_time(series(np.eye(3)), TimeSettings())
