"""The figures of tracks, of their statistics and of matches."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import morse_atlas as ma
from tests.core.test_figure_layout import shown_texts
from tests.planted import drifting, ensemble, labelled

pytestmark = pytest.mark.filterwarnings("error:constrained_layout")


@cache
def crowd():
    fields = ensemble(drifting(np.random.default_rng(0), 2, count=60, shape=(70, 130)))
    fields.attrs["units"], fields.x.attrs["units"], fields.y.attrs["units"] = "K", "km", "km"
    return replace(ma.track_features(fields, kind="maxima"), doubt="Do not trust these tracks.")


def texts_of(figure):
    return [" ".join(text.split()) for text, _ in shown_texts(figure)]


def test_the_strongest_tracks_are_numbered_and_all_else_is_accounted_for():
    tracks = crowd()
    own = tracks.points["run"] == 0
    sums = np.bincount(tracks.points["Feature"][own], tracks.points["Persistence"][own])
    figure = tracks.plot(title="none")
    said = " ".join(texts_of(figure))
    assert f"The 24 strongest of {len(sums)} tracks, of run 0 (1 of 2)" in said
    assert f"the {len(tracks.features['Feature']) - 24} others" in said
    assert f"of the {len(tracks.events['Event'])} events" in said
    assert tracks.doubt in said and "x (km)" in said
    numbers = {int(text.get_text()) for text in figure.axes[0].texts if text.get_visible()}
    assert numbers == {*np.argsort(-sums)[:24]}


def test_a_history_shows_any_column():
    figure, points = crowd().plot(feature=7, column="Radius"), crowd().points
    history = figure.axes[-1]
    assert history.get_ylabel() == "Radius (km)"
    assert np.array_equal(history.lines[0].get_ydata(), points["Radius"][points["Feature"] == 7])
    with pytest.raises(ma.AtlasError, match="Choose from"):
        crowd().plot(feature=7, column="Kind")


@pytest.mark.parametrize("name", ["tracks", "statistics", "matches"])
def test_no_text_overlaps_or_is_cut_off_and_the_warning_stays(name):
    found = {
        "tracks": lambda tracks: tracks,
        "statistics": lambda tracks: ma.track_statistics(labelled(tracks, a=[0, 1]), by="a"),
        "matches": ma.match_features,
    }[name](crowd())
    for inches in 3.5, 7, 12:
        texts = shown_texts(figure := found.plot(width=inches))
        inside, boxes = figure.bbox.padded(1), [box for _, box in texts]
        assert [text for text, box in texts if box.count_overlaps(boxes) > 1] == [], inches
        assert [text for text, box in texts if inside.count_contains(box.corners()) < 4] == []
        assert crowd().doubt in [text for text, _ in texts]


def test_panels_of_the_statistics_can_be_chosen():
    figure = ma.track_statistics(crowd()).plot(panels=["density", "composite"])
    titles = [" ".join(axes.get_title().split()) for axes in figure.axes]
    assert titles == ["Tracks per 10³ km² and unit of time", "Composite of height (K)"]
