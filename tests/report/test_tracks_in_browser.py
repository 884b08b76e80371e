"""A report of tracks, opened from its file and used with a mouse or a finger."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

import morse_atlas as ma
from morse_atlas.report import films, track_explorer
from tests.blobs import blob_fields, straight
from tests.report.browser import LAPTOP, PHONE
from tests.report.reading import embedded

STEPS, RUNS = 8, ["<b>NOAA/NCEP</b>", "other, $a$"]
DATES = [f"2020-03-0{day}" for day in range(1, 9)]


def globe():
    """In each run a high crosses the seam, and a weaker one appears on the fourth day."""
    heights = np.where(np.arange(STEPS)[:, np.newaxis] < 3, [1, 0], [1, 0.6])
    paths = [straight(STEPS, [(y, 64), (y, 78)], [(12, 28), (12, 42)]) for y in (24, 21)]
    fields = [blob_fields(own, (37, 72), 2.5, heights, periodic=True) for own in paths]
    axes = {"run": RUNS, "time": np.array(DATES, "M8[ns]")}
    axes["lat"] = "lat", np.linspace(-90, 90, 37), {"units": "degrees_north"}
    axes["lon"] = "lon", np.arange(72) * 5.0, {"units": "degrees_east"}
    return xr.DataArray(np.array(fields), axes, [*axes], "height", {"units": "m"})


@pytest.fixture(scope="module")
def tracks():
    return ma.track_features(globe(), kind="maxima", threshold=0.2)


@pytest.fixture(scope="module")
def path(tracks, tmp_path_factory):
    return ma.make_report(tmp_path_factory.mktemp("tracks") / "r.html", tracks).path


@pytest.fixture
def explore(opened):
    def open_tracks(*arguments):
        page = opened(*arguments)
        page.chart = "explorers[0].chart"
        page.scroll_to(".stage", "start")
        return page

    return open_tracks


def column(page, label):
    return page.texts(f"td:nth-child({page.texts('th').index(label) + 1})")


def is_red(colours):
    return (colours[:, 0] - colours[:, 2] > 0.3).tolist()


def test_paths_lie_on_their_field_and_end_at_the_seam(explore, path):
    page = explore(path, LAPTOP)
    assert page.is_in_view(".paths") and page.is_in_view("[name=Play]")
    places = [(335, 30), (15, 30), (190, -30), (180, 30), (90, 30)]
    assert is_red(page.colours_at(places)) == [True, True, True, False, False]
    # Beside the first day's high, the field is bright. It stays so when the chart is zoomed.
    for _ in range(2):
        near, far = page.colours_at([(316, 25), (290, 25)]).min(axis=1)
        assert near > 0.75 and far < 0.55
        page.send("wheel", *page.pixels_of([(320, 30)])[0], deltaX=0, deltaY=-300, modifiers=2)
        page.until("explorers[0].chart.plot.x_range.start > 20")
    page.press("[name='Show all']")
    page.resize((1000, 650))
    page.until("explorers[0].chart.size[0] < 700")
    page.scroll_to(".stage", "start")
    page.press("[name=Play]")
    page.until("explorers[0].player.step > 0")
    page.press("[name=Play]")
    page.find(".player input").send_keys("\ue011\ue014\ue014")  # Home, and two steps on.
    assert page.texts(".player output")[0].startswith(DATES[2])
    assert is_red(page.colours_at(places[:3])) == [True, False, False]
    assert page.colours_at([(344, 25)]).min() > 0.75


def test_a_path_has_a_history_and_the_table_sorts(explore, path, tracks):
    page = explore(path)
    assert page.texts("[name=series]") == ["".join(f"run {name}" for name in RUNS)]
    assert [date[:10] for date in column(page, "Birth")] == [DATES[0], DATES[3]]
    assert "MeanSpeed (km/day)" in page.texts("th") and "height (m)" in page.texts(".keys")[0]
    assert column(page, "Lifetime (days)") == ["≥ 7", "≥ 4"]
    strong, weak = column(page, "Feature")
    page.touch((185, -30))
    assert page.texts(".history h3") == [f"Maximum {weak}"]
    assert page.texts(".life li")[0].startswith(DATES[3]) and "appears" in page.texts(".life")[0]
    page.find("[name=measure]").send_keys("X")
    course = page.value("[...partOf(explorers[0].history.plot, 'course').data.y]")
    assert np.allclose(course, tracks.points["X"][tracks.points["Feature"] == int(weak)])
    for order in [strong, weak], [weak, strong]:
        page.press("th:nth-child(3) button")
        assert column(page, "Feature") == order
    page.press("[name=events]")
    assert column(page, "Event") == ["appears"] and column(page, "When")[0].startswith(DATES[3])
    page.find("[name=series] option:last-child").click()
    assert not {strong, weak} & {*column(page, "Feature")}
    page.scroll_to(".stage")
    assert is_red(page.colours_at([(335, 30), (335, 15)])) == [False, True]


def test_on_a_phone_a_row_shows_its_path_and_history(explore, path):
    page = explore(path, PHONE)
    assert page.value("document.documentElement.scrollWidth") <= PHONE[0]
    page.press("tbody tr:last-child td")
    assert page.texts(".history h3") == [f"Maximum {column(page, 'Feature')[1]}"]
    assert page.is_in_view(".paths") and page.is_in_view(".course")
    page.touch((335, 30))
    page.until(f"explorers[0].chosen?.number === {column(page, 'Feature')[0]}")


def test_what_does_not_fit_is_left_out_and_said(tracks, monkeypatch):
    monkeypatch.setattr(films, "_MAX_FRAMES", 4)
    monkeypatch.setattr(track_explorer, "_FEATURE_BYTES", 200_000)
    parts = track_explorer.track_explorer(tracks, 1_000_000)
    data = embedded(f'<script id="data">{parts["data"]}</script>', "data")
    assert parts["left_out"] == 2 and data["features"]["last"] == [7, 15]
    assert [[frame["step"] for frame in film["frames"]] for film in data["films"]] == [[0, 7]] * 2


def test_tracks_without_fields_or_features_are_shown_too(explore, tracks, tmp_path):
    bare = replace(tracks, made_from=None, geometry=None)  # As an earlier release saved them.
    chosen = [bare.select(bare.features["Steps"] < STEPS), tracks.select(np.zeros(4, bool))]
    page = explore(ma.make_report(tmp_path / "r.html", *chosen).path)
    assert page.texts(".stale") == ["This file has no picture of these fields.", ""]
    assert page.texts("[name=main]") == ["All 1", "All 0"]
    page.touch((185, -30))
    assert page.texts(".history h3")[0] == f"Maximum {chosen[0].features['Feature'][0]}"
