"""Figures, and the colours, pictures and places behind them."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.image import BboxImage
from matplotlib.text import Text
from PIL import Image, ImageFont

import morse_atlas as ma
from morse_atlas.core.arcs.complexes import persistence_curve
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import MemberTable
from morse_atlas.core.names import shortened
from morse_atlas.figures.colours import category_colours, colouring, default_colour_column
from morse_atlas.figures.fonts import font_file_for, fonts_for
from morse_atlas.figures.gallery import gallery_figure
from morse_atlas.figures.picking import picked
from morse_atlas.figures.portraits import HOLE, RIDGE, VALLEY, Portrait
from morse_atlas.figures.settings import PickSettings
from morse_atlas.figures.style import pixels_of
from morse_atlas.figures.thumbnails import placed
from morse_atlas.figures.titles import corrected
from tests.support import smooth_fields

LABELS = ["$5 and $6", "_hidden?", "样本 A"]


@pytest.fixture(scope="module")
def atlas():
    fields = ma.read_fields("synth:12").with_columns({"Family": np.resize(LABELS, 12)})
    return ma.embed(fields, method="pca")


@pytest.fixture
def chinese():
    if len(fonts_for("样本")) < 2:
        pytest.skip("needs a font with Chinese characters")


def members(count, **columns):
    return MemberTable({"MemberId": np.arange(count), **columns})


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(1, 200), st.floats(1 / 16, 16))
def test_thumbnails_keep_their_shape_and_cover_no_point_nor_each_other(seed, most, aspect):
    positions = np.random.default_rng(seed).normal(size=(300, 2))
    found = placed(positions, aspect, most)
    assert len(found.rows) <= most and found.size[0] / found.size[1] == pytest.approx(aspect)
    assert len(found.rows) >= min(most, 3)
    centres = found.centres[:, np.newaxis]
    assert (np.abs(centres - positions) > found.size / 2).any(axis=2).all()
    assert (np.abs(centres - found.centres) < found.size).all(axis=2).sum() == len(centres)


def test_valleys_and_ridges_have_a_colour_each_and_holes_their_own():
    image, field = np.zeros((2, 8, 8)), np.arange(64.0).reshape(8, 8)
    image[0, 1], image[1, 4], field[7] = 1, 1, np.nan
    picture = Portrait(image, field).over_field(8)
    assert np.allclose(picture[[1, 4, 7], 3], [VALLEY, RIDGE, HOLE], atol=1e-5)
    assert picture[0, 0, 0] < picture[6, 7, 0] and np.ptp(picture[0, 0]) == 0


@pytest.mark.parametrize(("count", "shape"), [(1, (8, 8)), (12, (10, 80)), (7, (80, 10))])
@pytest.mark.parametrize("size", [(500, 700), (900, 450)])
def test_the_gallery_fills_a_sheet_of_any_shape_and_stays_inside(count, shape, size):
    portrait = Portrait(np.ones(shape), np.ones(shape), reconstruction=np.ones(shape))
    figure = gallery_figure("Heading " * 30, ["é $" * 99] * count, [portrait] * count)
    figure.set_dpi(96)
    sheet = pixels_of(figure, *size)
    assert (
        sheet.shape == (*size[::-1], 3) and np.all(sheet[-1] == 255) and sheet[:, -1].min() == 255
    )
    assert (np.ptp(sheet, axis=2) > 100).mean() > 0.25


@pytest.mark.parametrize(
    ("suffix", "size"), [(".pdf", b"/MediaBox [ 0 0 288 216 ]"), (".svg", b'viewBox="0 0 288 216"')]
)
@pytest.mark.filterwarnings("ignore:Glyph")
def test_figures_are_saved_as_vector_graphics(atlas, tmp_path, suffix, size):
    for plot in atlas.plot, atlas.gallery, atlas.plot_curve:
        plot(path := tmp_path / f"figure{suffix}", width=4, height=3, dpi=50)
        assert size in path.read_bytes()  # There are 72 points to the inch.


def test_the_command_saves_each_figure_at_the_size_asked_for(cli, tmp_path):
    np.save(tmp_path / "f.npy", smooth_fields(8))
    ma.embed(tmp_path / "f.npy", method="pca", output=tmp_path / "map")
    plot = "plot", tmp_path / "map", "-o", tmp_path / "a.png", "--width", 5, "--height", 4
    for options in ["--colour-by", "Cells"], ["--figure", "gallery"], ["--figure", "curve"]:
        cli(*plot, "--dpi", 60, *options)
        assert Image.open(tmp_path / "a.png").size == (300, 240)
    assert "no column 'x'" in cli(*plot, "--colour-by", "x", fails=True)
    assert "--member-ids is not for the map" in cli(*plot, "--member-ids", 1, fails=True)


def test_the_map_shows_each_member_in_its_place_and_colour():
    atlas = ma.embed(ma.read_fields("synth:60").take(np.arange(0, 60, 5)), method="pca")
    figure = atlas.plot()
    picture, scale = pixels_of(figure, 1200, 900), colouring(atlas.columns, "Family")
    x, y = figure.axes[0].transData.transform(atlas.positions).astype(int).T
    expected = np.array(scale.colours)[np.searchsorted(scale.values, atlas.columns["Family"])]
    assert np.allclose(picture[::-1][y, x] / 255, expected, atol=0.02)


def test_the_curve_and_the_gallery_show_their_data(atlas):
    curve = persistence_curve(atlas.map.arcs.fields, ArcSettings())
    assert np.array_equal(atlas.plot_curve().axes[0].lines[0].get_ydata(), curve["Pairs"])
    panels = [image.get_array() for image in atlas.gallery(member_ids=[7]).findobj(BboxImage)]
    drawn = Portrait(atlas.images[7]).on_paper(atlas.images[7])
    assert np.allclose(panels[-2] / 255, drawn, atol=0.01)
    assert np.corrcoef(panels[-1].ravel(), drawn.ravel())[0, 1] > 0.8  # Its reconstruction.


def test_an_unknown_format_is_refused(atlas, tmp_path):
    with pytest.raises(AtlasError, match=r"must end in \.pdf"):
        atlas.plot(tmp_path / "map.txt")
    assert not any(tmp_path.iterdir())


def test_labels_show_as_written(atlas, chinese):
    for figure in atlas.plot(), atlas.gallery(member_ids=[0, 1, 2]):
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)  # Matplotlib's for a missing glyph.
            pixels_of(figure, 1200, 900)
        for label in LABELS:
            (text,) = [text for text in figure.findobj(Text) if label in text.get_text()]
            assert not text.get_parse_math()


def test_every_font_is_asked_for_by_a_name_that_is_installed():
    for font in fonts_for("样本 A"):
        assert findfont(FontProperties(family=[font.name]), fallback_to_default=False)


@given(st.lists(st.text("ab ,", max_size=40), max_size=8), st.integers(4, 30))
def test_shortened_names_differ_if_the_names_do(names, most):
    names = [f"a common start {name} and a common end" for name in names] + names
    short = shortened(names, most)
    assert len({*short}) == len({*names}) == len({*zip(names, short, strict=True)})
    assert all(len(cut) <= most or cut == name for name, cut in zip(names, short, strict=True))


def test_long_labels_keep_their_ends_and_grey_points_have_a_key(atlas):
    labels = np.resize([f"{'a long label ' * 9}{end}" for end in ("north", "south")], 12)
    columns = atlas.columns | {"Family": labels, "dose": np.r_[np.nan, 1:12]}
    long = replace(atlas, map=replace(atlas.map, columns=columns))
    for figure in long.plot(width=3.5), long.gallery(member_ids=[0, 1], width=3.5):
        figure.draw_without_rendering()
        texts = [text.get_text() for text in figure.findobj(Text) if "…" in text.get_text()]
        assert [sum(end in text for text in texts) for end in ("north", "south")] == [1, 1]
    (key,) = long.plot(colour_by="dose").axes[0].get_legend().get_texts()
    assert key.get_text() == "no value"


def test_one_font_file_has_both_scripts(chinese, tmp_path, monkeypatch):
    monkeypatch.setenv("MORSE_ATLAS_CACHE", str(tmp_path))
    font = ImageFont.truetype(str(font_file_for("样本 A")), 20)
    assert len({bytes(font.getmask(letter)) for letter in "样本A中"}) == 4


@given(st.integers(1, 150))
def test_every_category_has_its_own_colour(count):
    assert len({tuple(np.round(colour, 2)) for colour in category_colours(count)}) == count


def test_runs_are_categories_and_quantities_are_not():
    table = members(200, Run=np.arange(200) % 40, dose=np.arange(200) // 2)
    table = table.with_measures({"Cells": np.arange(200) % 3, "Cluster": np.arange(200) % 3})
    kinds = {name: colouring(table, name).kind for name in ("Run", "Cluster", "dose", "Cells")}
    assert [*kinds.values()] == ["categorical", "categorical", "sequential", "sequential"]
    assert (
        default_colour_column(table) == "dose"
        and default_colour_column(table.without("dose")) == "Run"
    )


def test_a_time_scale_shows_dates():
    dates = np.array([f"2006-{month:02}-30" for month in range(1, 11)])
    table = members(10, Time=30.0 * np.arange(10), Date=dates)
    assert [*colouring(table, default_colour_column(table)).ticks.values()] == [*dates[::3]]
    periodic = table.with_measures({"Phase": np.arange(10) / 8 % 1, "PeriodTime": np.full(10, 240)})
    assert [*colouring(periodic, default_colour_column(periodic)).ticks.values()] == [*dates[:8:2]]


def test_an_angle_colours_cyclically_and_orders_the_gallery():
    angles, flat = np.random.default_rng(0).random(50), np.zeros((50, 2))
    table = members(50, Time=np.arange(50.0)).with_measures({"Angle": angles})
    assert colouring(table, default_colour_column(table)).kind == "cyclic"
    for selected in None, np.arange(30):
        shown = picked(table, flat, flat, PickSettings(), selected).shown
        assert len(shown) > 9 and np.all(np.diff(angles[shown]) > 0)
    assert colouring(members(50, Angle=90 * angles), "Angle").kind == "sequential"  # The user's.


def test_a_title_is_corrected_and_keeps_the_users_words():
    title = "Mine: 10,000 Morse complexes, by t-SNE (trustworthiness 0.99)"
    report = {"method": "pca", "trustworthiness": 0.8}
    assert corrected(title, 1, report) == "Mine: 1 Morse complex, by PCA\n(trustworthiness 0.80)"
