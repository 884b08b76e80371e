"""A report of a map, opened from its file and used with a mouse or a finger."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import morse_atlas as ma
from morse_atlas.core.vectors.neighbours import rows_like
from morse_atlas.figures.colours import NO_VALUE, colouring
from morse_atlas.report import explorers, map_explorer
from morse_atlas.report.page import Report
from tests.report.browser import LAPTOP, PHONE, Page
from tests.report.reading import picture
from tests.support import smooth_fields

LABELS = ["</script><b>bold</b>", '$$x^2$$ $y$ {{x}} "it" <!--', "流れ ω <img src=x>"]
NAME = "<i>kind</i> $a$"
LONG = "the control run of the warmer world, member"
RUNS = [f"{LONG} 0", "NOAA/NCEP", f"{LONG} 1"]
# The middle run lacks its last step but one.
RUN, STEP = np.divmod(np.delete(np.arange(24), 14), 8)
# Each member's peak has a place of its own, as (x, y).
PEAKS = np.c_[6 + 5 * STEP, 7 + 9 * RUN]
# Its corners lie outside all points. It is around the members 2, 3, 4 and 12.
LASSO = [(1.5, -0.3), (3, -0.3), (4.5, -0.3), (4.5, 3), (3.5, 3), (3.5, 1), (1.5, 1)]
RANGES = "[chart.plot.x_range, chart.plot.y_range].map(range => [range.start, range.end])"


def with_columns(atlas, **columns):
    return replace(atlas, map=replace(atlas.map, columns=atlas.columns | columns))


@pytest.fixture(scope="module")
def atlas():
    y, x = np.mgrid[:32, :48]
    fields = ma.read_fields(np.array([np.exp(-np.hypot(x - a, y - b) / 6) for a, b in PEAKS]))
    columns = {"Run": np.array(RUNS)[RUN], "Time": STEP / 2, NAME: np.array(LABELS)[RUN]}
    columns |= {"depth": np.where(RUN == 2, np.nan, 1 + STEP / 4), "day": 20190301.0 + STEP}
    made = ma.embed(fields.with_columns(columns), method="pca", reconstruction_error=False)
    return with_columns(made, X=STEP * 1.0, Y=RUN * 2.0)  # On a grid, no point hides another.


@pytest.fixture(scope="module")
def path(atlas, tmp_path_factory):
    return atlas.report(tmp_path_factory.mktemp("report") / "a b.html", title=LABELS[0]).path


@pytest.fixture(scope="module")
def crowd():
    """Members so many that their points overlap, and that their lists of neighbours are cut."""
    rng, ids = np.random.default_rng(0), np.arange(1000)
    columns = {"site": np.char.add("site ", (ids % 100).astype(str)), "serial": 2**60 + ids}
    fields = ma.read_fields(smooth_fields(1000, 8, 8)).with_columns(columns)
    made = ma.embed(fields, model="fields", method="pca", resolution=8)
    x, y = rng.uniform(-1, 1, (2, 1000))
    return with_columns(made, X=np.r_[-9, 9, x[2:]], Y=y)


@pytest.fixture(scope="module")
def crowded(crowd, tmp_path_factory):
    return crowd.report(tmp_path_factory.mktemp("report") / "crowd.html", colour_by="site").path


def ids_in(page, selector):
    return [int(re.match(r"#(\d+)", text)[1]) for text in page.texts(selector)]


def wait_for(page, member):
    page.until(f"/^#{member}( |$)/.test(byId('caption').textContent)")


def canvas(page, kind):
    found = f"document.querySelector('#views .{kind}')"
    page.until(f"{found}.getContext('2d').getImageData(0, 0, 1, 1).data[3]")
    return picture(page.value(f"{found}.toDataURL()"))[::-1] / 255


def strong_on_map(page, atlas):
    """Return the members whose points have their full colour."""
    return np.flatnonzero(page.colours_at(atlas.positions).min(axis=1) < 0.5).tolist()


def colour_by(page, name):
    page.find(f"#colour-by option[value={name}]").click()


def test_the_pointer_shows_and_keeps_a_member(opened, path, atlas):
    page = opened(path)
    page.touch(atlas.positions[16])
    for member in 2, 13, 22:
        page.hover(atlas.positions[member])
        wait_for(page, member)
        brightest = np.unravel_index(canvas(page, "field")[..., :2].sum(axis=2).argmax(), (32, 48))
        assert np.abs(brightest[::-1] - PEAKS[member]).max() <= 1
        ink = 1 - canvas(page, "arcs").min(axis=2)
        distances = cdist([ink.ravel()], atlas.images.sum(axis=1).clip(max=1).reshape(23, -1))
        assert distances.argmin() == member
    page.hover((3.5, 1))
    wait_for(page, 16)
    assert page.texts("#time output") == ["Time 0.5"]

    before = np.ptp(page.pixels_of(atlas.positions[11:13]), axis=0)[0]
    page.send("wheel", *page.pixels_of([(3, 2)])[0], deltaX=0, deltaY=-240, modifiers=2)
    page.until("chart.plot.x_range.start > 0")
    assert np.ptp(page.pixels_of(atlas.positions[11:13]), axis=0)[0] > 1.2 * before
    page.hover(atlas.positions[12])
    wait_for(page, 12)


def test_the_axes_hold_still_under_a_lasso_and_during_play(opened, path):
    page = opened(path, LAPTOP)
    before = page.value(RANGES), page.box("#map")
    left, right = page.box("#map")["left"] + 60, page.box("#map")["right"] - 12
    (_, above), *passed, (_, below) = page.pixels_of([(0, 4.3), (7, 4), (7, 2), (0, -0.3)])
    page.send("down", left, above)
    for pixel in (right, above), *passed, (right, below), (left, below):
        page.send("drag", *pixel)
        page.until()
        assert (page.value(RANGES), page.box("#map")) == before
    page.send("up", left, below)
    page.until("picked.length")
    assert {*range(15, 22), *range(8, 14), *range(7)} <= {*ids_in(page, "#gallery .name")}
    page.escape()
    assert all(map(page.is_in_view, ("#views", "[name=Play]", "#map")))
    page.press("[name=Play]")
    for step in 1, 2:
        page.until(f"player.step % 4 === {step}")
        assert (page.value(RANGES), page.box("#map")) == before


def test_the_map_and_the_gallery_have_one_pick(opened, path, atlas):
    page = opened(path)
    overview = ids_in(page, "#gallery .name")
    page.touch(*LASSO)
    assert ids_in(page, "#gallery .name") == strong_on_map(page, atlas) == [2, 3, 4, 12]
    page.find("#time input").send_keys("\ue014")  # The right arrow.
    assert ids_in(page, "#gallery .name") == strong_on_map(page, atlas) == [2, 3, 4, 12]
    page.escape()
    assert ids_in(page, "#gallery .name") == overview and len(strong_on_map(page, atlas)) == 23


def test_the_film_stays_with_its_run_across_a_missing_step(opened, path, atlas):
    page = opened(path)
    page.touch(atlas.positions[13])
    height = page.box("#viewer")["height"]
    page.find("#time input").send_keys("\ue014")
    assert page.texts("#caption") == ["This series has no member at this time"]
    assert ids_in(page, "#gallery .name") == [6, 21] and page.box("#viewer")["height"] == height
    page.find("#time input").send_keys("\ue014")
    assert ids_in(page, "#caption") == [14] and page.texts("#time output") == ["Time 3.5"]


def test_every_colour_has_a_key(opened, path, atlas):
    page = opened(path)
    scale = colouring(atlas.columns, NAME)
    wanted = np.array(scale.colours)[np.searchsorted(scale.values, atlas.columns[NAME])]
    assert np.allclose(page.colours_at(atlas.positions), wanted, atol=0.02)
    colour_by(page, "depth")
    ramp = np.array(colouring(atlas.columns, "depth").colours)
    wanted = np.where(RUN[:, None] == 2, NO_VALUE, ramp[np.rint(STEP / 7 * 32).astype(int)])
    assert np.allclose(page.colours_at(atlas.positions), wanted, atol=0.02)
    assert page.texts("#legend button") == ["no value"]
    page.press("#legend button")
    assert ids_in(page, "#gallery .name") == [*range(15, 23)]


def test_labels_stay_as_they_were_typed(opened, path):
    page = opened(path)
    assert page.texts("h1") == [LABELS[0]] == [page.driver.title]
    assert page.texts("#legend > *") == [NAME, *sorted(LABELS)]
    page.press("#legend button:last-child")
    page.press("#viewer summary")
    (caption,) = page.texts("#caption")
    assert LABELS[2] in caption and "day 20190301" in caption and "…" in caption
    assert "member 1" in caption and {LABELS[2], RUNS[2]} <= {*page.texts("#values dd")}
    colour_by(page, "Run")
    assert page.texts("#legend button") == sorted(RUNS)


def test_on_a_phone_the_page_scrolls_and_a_tap_shows_its_member(opened, path, atlas):
    page = opened(path, PHONE)
    assert page.value("document.documentElement.scrollWidth") <= PHONE[0]
    page.scroll_to("#map")
    before, ((x, y),) = page.value("scrollY"), page.pixels_of([(3.5, 1)])
    page.value("onscrollend = () => (window.restsAt = scrollY)")  # A swipe flings the page on.
    page.stroke(*[(x, y - 20 * k) for k in range(5)])
    page.until(f"window.restsAt > {before + 40}")
    assert not page.value("picked.length")

    page.scroll_to("#legend")
    page.touch(atlas.positions[5])
    wait_for(page, 5)
    assert page.is_in_view("#caption") and page.is_in_view("#views")
    page.press("[name=Pick]")
    page.touch(*LASSO[::-1])
    assert ids_in(page, "#gallery .name") == [2, 3, 4, 12] and not page.value("chart.mode")
    page.press("#gallery button:last-child")
    wait_for(page, 12)
    assert page.is_in_view("#views")
    for name in "depth", "day", "Time", "MemberId":
        colour_by(page, name)
        assert len(page.texts("#legend .scale span")) == 2


def test_picked_points_stand_out_of_a_crowd(opened, crowded, crowd):
    page = opened(crowded)
    assert len(page.texts("#legend button")) == 13
    page.press("#legend .link")
    assert len(page.texts("#legend button")) == 101
    page.press("#legend button:nth-of-type(100)")
    picked = np.arange(1000) % 100 == 99
    assert ids_in(page, "#gallery .name") == np.flatnonzero(picked).tolist()
    page.scroll_to("#map")
    pixels = np.array(page.pixels_of(crowd.positions))
    is_clear = cdist(pixels, pixels[picked]).min(axis=1) > 13
    lightness = page.colours_at(crowd.positions).min(axis=1)
    assert is_clear.sum() > 50 and lightness[is_clear].min() > 0.75 > 0.6 > lightness[picked].max()

    page.press("#viewer summary")
    assert str(2**60 + 99) in page.texts("#values dd")
    assert f"serial {2**60 + 99}" in page.texts("#caption")[0]
    colour_by(page, "serial")
    assert page.texts("#legend .scale span") == [str(2**60), str(2**60 + 999)]


def test_more_like_these_are_those_that_python_finds(opened, crowded, crowd):
    page = opened(crowded)
    sources = ids_in(page, "#caption")
    for button in "#like-this", "#like-these":
        page.press(button)
        wanted = rows_like(crowd.latents, np.array(sources), 20).tolist()
        sources = ids_in(page, "#gallery .name")
        assert sources == wanted and page.texts("#picked")[0].startswith("Most like")
    half = np.flatnonzero(crowd.latents[:, 0] > 0)  # These are more than a list holds.
    found, is_exact = page.value(f"similarTo({half.tolist()})")
    assert is_exact and found == rows_like(crowd.latents, half, 20).tolist()


def test_the_views_of_a_volume_have_titles_and_axes(opened, tmp_path):
    z, y, x = np.mgrid[:12, :16, :24]
    volumes = np.array([np.exp(-((x - 19) ** 2 + (y - 4) ** 2 + (z - 9) ** 2) / k) for k in (5, 9)])
    earlier = ma.embed(volumes, volumes=True, model="fields", method="pca")
    page = opened(ma.embed(volumes, into=earlier).report(tmp_path / "r.html").path)
    assert page.texts("figcaption") == ["Along y", "Along x", "Along z"]
    assert page.texts(".across") == ["0x →23", "0y →15", "0x →23"]
    assert page.texts(".up")[::2] == ["0z →11", "0z →11", "0y →15"]
    assert "furthest from the volume's median" in page.texts("#projection")[0]
    assert page.texts("#legend .key") == ["the earlier map"]
    peak = {"x": 19.5 / 24, "y": 4.5 / 16, "z": 9.5 / 12}
    for number, (up, across) in enumerate(["zx", "zy", "yx"], 1):
        view = canvas(page, f"field:is(figure:nth-child({number}) *)")[..., :2].sum(axis=2)
        brightest = (np.argwhere(view > 0.9 * view.max()).mean(axis=0) + 0.5) / view.shape
        assert np.allclose(brightest, [peak[up], peak[across]], atol=0.06)


def test_a_thinned_report_keeps_every_point(opened, atlas, tmp_path, monkeypatch):
    monkeypatch.setattr(explorers, "MAX_BYTES", 0)
    monkeypatch.setattr(map_explorer, "_MIN_PICTURE_BYTES", 10_000)
    timeless = with_columns(atlas, Time=np.zeros(23))  # This spares the figure of time.
    page = opened(timeless.report(tmp_path / "few.html").path)
    pictured = page.value("[...tileOf.keys()]")
    assert 0 < len(pictured) < 23 and f"{len(pictured)} of them" in page.texts("#thinned")[0]
    member = min({*range(23)} - {*pictured})
    page.hover(atlas.positions[member])
    wait_for(page, member)
    assert "No picture" in page.value("getComputedStyle(byId('views'), '::after').content")


def test_a_notebook_shows_the_same_page(driver, path, tmp_path):
    shown = Report(path.read_text("utf-8"))._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{shown}", "utf-8")
    page = Page(driver, tmp_path / "notebook.html")
    driver.switch_to.frame(0)
    assert page.ready().texts("h1") == [LABELS[0]] and len(page.texts("#gallery .name")) == 12
    assert (page.errors(), page.requests()) == ([], [])
