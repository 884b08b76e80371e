"""Anomalies, a shared scale, and the fields as a baseline."""

import numpy as np
import pandas
import pytest
import xarray as xr
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import morse_atlas as ma
from morse_atlas.core.errors import AtlasError
from tests.support import smooth_fields

WEATHER, PATTERNS = 0.05 * smooth_fields(48, seed=1), smooth_fields(2, seed=2)


def values_of(fields):
    return np.array([*map(fields.field, range(len(fields)))])


def cycle(times, period):
    angles = 2 * np.pi * np.asarray(times) / period
    return np.tensordot(np.c_[np.cos(angles), np.sin(angles)], PATTERNS, 1)


def monthly(fields, start="2001-03-01"):
    dates = pandas.date_range(start, periods=len(fields), freq="MS")
    return xr.DataArray(fields, {"time": dates}, ("time", "y", "x"))


def test_the_mean_leaves_holes_and_fill_values_out():
    fields = WEATHER + 300
    fields[::3, :5], fields[1::3, :, :4] = np.nan, -9999
    known = np.where(fields == -9999, np.nan, fields).astype(float)
    found = values_of(ma.read_fields(fields, subtract="mean"))
    assert found == pytest.approx(known - np.nanmean(known, axis=0), abs=1e-4, nan_ok=True)


def test_each_level_and_calendar_month_has_its_own_mean_also_in_crops():
    array = monthly(WEATHER + cycle(range(48), 12)).expand_dims(depth=[0.0, 9], axis=1)
    array = array * xr.DataArray([1, 5], dims="depth")
    expected = (array.groupby("time.month") - array.groupby("time.month").mean()).values
    assert values_of(ma.read_fields(array, subtract="cycle")) == pytest.approx(
        expected.reshape(96, 24, 32), abs=1e-6
    )
    crops = ma.read_fields(array, subtract="cycle", crop=24)
    assert crops.field(3) == pytest.approx(expected[1, 1, :, :24], abs=1e-6)


@pytest.mark.parametrize("period", [12, 12.5, 17.3])
def test_without_dates_the_cycle_goes_by_the_period_in_runs_of_any_phase(period):
    runs = np.stack([cycle(np.arange(96) + start, period) for start in (0, 5)])
    runs += 0.02 * smooth_fields(192, seed=3).reshape(runs.shape)
    found = values_of(
        ma.read_fields(xr.DataArray(runs, dims=("run", "time", "y", "x")), subtract="cycle")
    )
    assert found.std() < 0.15 * runs.std()


def dated(fields, step):
    dates = np.datetime64("2000-02-01", "ns") + np.arange(len(fields)) * np.timedelta64(step, "h")
    return xr.DataArray(fields, {"time": dates}, ("time", "y", "x"))


@pytest.mark.parametrize(
    ("hours", "periods"), [(24, [8766]), (1, [24]), (1, [24, 12.42]), (72, [8766, 800])], ids=str
)
def test_a_dated_cycle_leaves_the_weather_alone_also_under_moving_holes(hours, periods):
    random, times = np.random.default_rng(0), hours * np.arange(800)
    weather = random.normal(size=(800, 4, 6))
    seasons = sum(k * cycle(times, period)[:, :4, :6] for k, period in enumerate(periods, 1))
    fields = 280 + weather + 30 * seasons / seasons.std()
    fields[random.random(fields.shape) < 0.1] = np.nan
    found = values_of(ma.read_fields(dated(fields, hours), subtract="cycle"))
    assert np.array_equal(np.isnan(found), np.isnan(fields)) and np.nanstd(found - weather) < 0.5


def test_a_period_that_only_the_latents_show_is_subtracted():
    random, steps = np.random.default_rng(0), np.arange(120)
    drift = 50 * random.normal(size=120).cumsum()[:, np.newaxis, np.newaxis]
    fields = drift + cycle(steps, 10) + 0.05 * smooth_fields(120, seed=4)
    assert np.isnan(ma.period(fields))
    means = ma.read_fields(fields, slices_are_time=True, subtract="cycle").subtracted
    assert means.period == pytest.approx(10, abs=0.2)


def test_a_mask_value_means_the_stored_values_whenever_it_is_given():
    fields = 5 + np.maximum(smooth_fields(6), 0.1)  # Many anomalies are exactly 0.
    fields[:, :4], fields[::2, :, :5] = 0, 0
    expected = ma.embed(np.where(fields, fields, np.nan), subtract="mean", method="pca").images
    for given, options in (
        (fields, {"subtract": "mean"}),
        (ma.read_fields(fields, subtract="mean"), {}),
    ):
        found = ma.embed(given, mask_value=0, method="pca", **options)
        assert np.array_equal(found.images, expected)


def test_a_cycle_that_is_not_there_is_refused():
    with pytest.raises(AtlasError, match="no cycle to subtract"):
        ma.read_fields(WEATHER, slices_are_time=True, subtract="cycle")
    with pytest.raises(AtlasError, match="one grid"):
        ma.read_fields([WEATHER[0], WEATHER[1, :9]], subtract="mean")


@pytest.mark.parametrize(
    "options", [{"subtract": "cycle"}, {"subtract": "mean", "scale": "shared"}]
)
def test_new_members_lose_the_stored_means_and_take_the_stored_range(tmp_path, options):
    array = monthly(WEATHER + cycle(range(48), 12))
    array.to_netcdf(tmp_path / "all.nc")
    atlas = ma.embed(tmp_path / "all.nc", method="pca", output=tmp_path / "map", **options)
    (tmp_path / "all.nc").unlink()
    array[7:9].to_netcdf(tmp_path / "some.nc")
    for new, again in (
        (tmp_path / "some.nc", options),
        (array[7:9], {}),
        (ma.read_fields(array[7:9]), {}),
    ):
        placed = ma.embed(new, into=tmp_path / "map", **again)
        assert np.array_equal(placed.images, atlas.images[7:9])
    ma.embed(tmp_path / "some.nc", into=atlas, output=tmp_path / "placed")
    assert ma.load(tmp_path / "placed").map.arcs.fields_of(np.arange(2)).field(0).std() < 0.2
    with pytest.raises(AtlasError, match="Other means"):
        ma.embed(ma.read_fields(array[:24], subtract="mean"), into=atlas)


def test_a_field_that_only_decays_is_in_order_with_a_shared_scale():
    fields = np.multiply.outer(np.geomspace(1, 0.03, 16), PATTERNS[0])
    assert "--scale shared" in " ".join(ma.embed(fields, method="pca").messages)
    positions = ma.embed(fields, method="pca", scale="shared").positions
    assert abs(spearmanr(positions[:, 0], np.arange(16))[0]) > 0.95


def test_the_model_fields_gives_the_standardized_fields(tmp_path):
    fields = smooth_fields(12, 64, 64)
    scaled = fields * np.arange(1, 13)[:, np.newaxis, np.newaxis] + 7
    atlas = ma.embed(scaled, model="fields", method="pca", output=tmp_path / "map")
    plain = fields.reshape(12, -1)
    assert atlas.latents.std(axis=1) == pytest.approx(1, abs=1e-4)
    assert spearmanr(pdist(atlas.latents), pdist(plain, "correlation"))[0] > 0.95
    assert ma.embed(fields[:2], into=tmp_path / "map").positions == pytest.approx(
        atlas.positions[:2], abs=1e-2
    )
    with pytest.raises(AtlasError, match="another model"):
        ma.embed(fields, into=atlas, model="default")


def test_groups_may_go_by_several_columns():
    array = xr.DataArray(WEATHER.reshape(2, 3, 8, 24, 32), dims=("run", "depth", "time", "y", "x"))
    for by in "run,depth", ["run", "depth"]:
        groups = ma.embed(array, method="pca", group_by=by).groups
        assert groups.columns["depth"].tolist() == [0, 1, 2] * 2 and {
            *groups.columns["Members"]
        } == {8}


def test_the_oceans_first_axis_of_anomalies_is_el_nino(data):
    atlas = ma.embed(data / "ocean/ostia_monthly.nc", subtract="cycle", method="pca")
    longitudes = (fields := atlas.map.arcs.fields).geometry(0).x
    index = np.nanmean(
        values_of(fields)[:, :, (longitudes >= 190) & (longitudes <= 240)], axis=(1, 2)
    )
    assert abs(np.corrcoef(atlas.positions[:, 0], index)[0, 1]) > 0.85
