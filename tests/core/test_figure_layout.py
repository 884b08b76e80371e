"""Every figure fits the width that it is asked for."""

from functools import cache, partial
from itertools import combinations

import numpy as np
import pytest
import xarray as xr
from matplotlib.text import Text

import morse_atlas as ma
from morse_atlas.core.clouds.barcode import Barcodes
from morse_atlas.core.clouds.verdict import barcode_of_points
from morse_atlas.figures.barcode import barcode_figure
from morse_atlas.figures.settings import FigureSettings
from tests.blobs import blob_fields, straight
from tests.support import smooth_fields

pytestmark = pytest.mark.filterwarnings("error:constrained_layout")


@cache
def runs():
    names = [f"a rather long name {k}" for k in range(24)]
    fields = smooth_fields(24 * 5).reshape(24, 5, 24, 32) + smooth_fields(24, seed=1)[:, np.newaxis]
    dates = np.arange("2001-01", "2001-06", dtype="M8[M]").astype("M8[ns]")
    array = xr.DataArray(fields, {"run": names, "time": dates}, ("run", "time", "y", "x"))
    return ma.embed(array, method="pca")


@cache
def wake():
    paths = straight(30, [(12, 10), (12, 190)], [(28, 100), (22, 260)], [(20, -60), (20, 90)])
    return ma.read_fields(blob_fields(paths, (40, 200), noise=0.001), slices_are_time=True)


@cache
def volumes():
    return ma.embed("plumes:14", method="pca")


def barcodes(count):
    random = np.random.default_rng(0)
    turns = random.uniform(0, 2 * np.pi, 200)
    ring = random.normal(np.column_stack([np.cos(turns), np.sin(turns)]), 0.05)
    groups = dict.fromkeys("abcde"[:count], barcode_of_points(ring))
    found = Barcodes("sample" * (count > 1), groups)
    return lambda width: barcode_figure(found, size=FigureSettings(width))


FIGURES = {
    "barcode": partial(barcodes, 1),
    "barcodes of groups": partial(barcodes, 5),
    "map by name": lambda: partial(runs().plot, colour_by="run"),
    "map of a series": lambda: volumes().plot,
    "gallery": lambda: runs().gallery,
    "gallery of volumes": lambda: volumes().gallery,
    "persistence curve": lambda: runs().plot_curve,
    "groups": lambda: ma.group_members(runs(), "run").plot,
    "comparison": lambda: ma.compare(runs(), "run").plot,
    "comparison of a long domain": lambda: ma.compare(ma.embed(wake(), method="pca"), "X").plot,
    "comparison of volumes": lambda: ma.compare(volumes(), "Time").plot,
    "time of many runs": lambda: ma.time_analysis(runs()).plot,
    "time of volumes": lambda: ma.time_analysis(volumes()).plot,
    "tracks": lambda: ma.track_features(wake()).plot,
}


def shown_texts(figure):
    """Return the drawn texts with their boxes. Ticks outside the limits are not among them."""
    drawn, draw = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        figure.draw_without_rendering()
        patch.setattr(
            Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer))
        )
        figure.draw_without_rendering()
    texts = {id(text): text for text in drawn if text.get_visible() and text.get_text().strip()}
    return [(text.get_text(), text.get_window_extent().padded(-1)) for text in texts.values()]


@pytest.mark.parametrize("name", FIGURES)
def test_no_text_overlaps_or_is_cut_off(name):
    plot = FIGURES[name]()
    for inches in 3.5, 7:
        texts = shown_texts(figure := plot(width=inches))
        assert figure.get_figwidth() == inches and len(texts) > 2
        assert [(a, b) for (a, p), (b, q) in combinations(texts, 2) if p.overlaps(q)] == [], inches
        inside = figure.bbox.padded(1)
        assert [text for text, box in texts if inside.count_contains(box.corners()) < 4] == [], (
            inches
        )


def test_a_gallery_says_how_it_shows_volumes():
    texts = [text for text, _ in shown_texts(volumes().gallery(member_ids=[0, 1]))]
    assert {"Along y", "x → z ↑", "Along z", "x → y ↑"} <= {*texts}
    assert "furthest from the volume's median" in " ".join(texts)


def test_a_title_can_be_set_or_left_out():
    assert "Mine" in [text for text, _ in shown_texts(runs().plot(title="Mine"))]
    for title, is_shown in ("auto", True), ("", False), ("none", False):
        texts = [text for text, _ in shown_texts(runs().plot(title=title))]
        assert any("Morse complexes" in text for text in texts) == is_shown
