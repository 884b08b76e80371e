"""A report, opened from its file and used with the mouse."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import morse_atlas as ma
from morse_atlas.figures.colours import colouring
from morse_atlas.report import explorers, map_explorer
from morse_atlas.report import page as pages
from tests.report.browser import Page
from tests.report.reading import picture

LABELS = ["</script><b>bold</b>", '$$x^2$$ $y$ %{x} @x {{x}} "it\'s" <!--', "流れ ω <img src=x>"]
NAME = "<i>kind</i> $a$"
STEPS = 8
# Each member's peak has a place of its own, as (x, y).
PEAKS = np.array([(6 + 5 * step, 7 + 9 * run) for run in range(3) for step in range(STEPS)])


@pytest.fixture(scope="module")
def atlas():
    y, x = np.mgrid[:32, :48]
    fields = ma.read_fields(np.array([np.exp(-np.hypot(x - a, y - b) / 6) for a, b in PEAKS]))
    runs, times = np.divmod(np.arange(len(PEAKS)), STEPS)
    columns = {"Run": runs, "Time": times / 2, NAME: np.array(LABELS)[runs]}
    made = ma.embed(fields.with_columns(columns), method="pca")
    # On a grid, no point hides another.
    spread = made.columns | {"X": times * 1.0, "Y": runs * 2.0}
    return replace(made, map=replace(made.map, columns=spread))


@pytest.fixture(scope="module")
def path(atlas, tmp_path_factory):
    return atlas.report(tmp_path_factory.mktemp("report") / "a b.html", title=LABELS[0]).path


def ids_in(page, selector):
    return [int(re.match(r"#(\d+)", text)[1]) for text in page.texts(selector)]


def wait_for(page, member):
    page.until(f"/^#{member}( |$)/.test(document.getElementById('caption').textContent)")


def canvas(page, kind):
    found = f"document.querySelector('#views .{kind}')"
    page.until(f"{found}.getContext('2d').getImageData(0, 0, 1, 1).data[3]")
    return picture(page.value(f"{found}.toDataURL()"))[::-1] / 255


def colours_on_screen(page, places):
    page.until("true")
    screen = picture("," + page.driver.get_screenshot_as_base64()) / 255
    return np.array([screen[page.pixel_of(place)[::-1]] for place in places])


def test_hovering_shows_that_members_field_and_arcs(opened, path, atlas):
    page = opened(path)
    (first,) = ids_in(page, "#caption")
    for member in 2, 13, 23:
        page.move(atlas.positions[member])
        wait_for(page, member)
        brightest = np.unravel_index(canvas(page, "field")[..., :2].sum(axis=2).argmax(), (32, 48))
        assert np.abs(brightest[::-1] - PEAKS[member]).max() <= 1
        ink = 1 - canvas(page, "arcs").min(axis=2)
        distances = cdist([ink.ravel()], atlas.images.sum(axis=1).clip(max=1).reshape(24, -1))
        assert distances.argmin() == member
    page.move((3.5, 1))
    wait_for(page, first)


def test_a_click_keeps_a_member(opened, path, atlas):
    page = opened(path)
    page.move(atlas.positions[17], pressed=True)
    page.until("kept === 17")
    page.move((3.5, 1))
    assert ids_in(page, "#caption") == [17] and page.texts("#now") == ["Time 0.5"]


@pytest.mark.parametrize("size", [(1400, 900), (420, 1100)], ids=["wide", "narrow"])
def test_a_lasso_picks_the_members_inside_it(opened, path, size):
    page = opened(path, *size)
    corners = [(1.5, -0.5), (3, -0.5), (4.5, -0.5), (4.5, 3), (3.5, 3), (3.5, 1), (1.5, 1)]
    page.move(*corners, pressed=True)
    page.until("document.getElementById('picked').textContent.startsWith('Picked')")
    assert ids_in(page, "#gallery .name") == [2, 3, 4, 12]
    assert page.value("document.documentElement.scrollWidth") <= size[0]


def test_the_menu_recolours_the_points(opened, path, atlas):
    page = opened(path)
    scale = colouring(atlas.columns, NAME)
    wanted = np.array(scale.colours)[np.searchsorted(scale.values, atlas.columns[NAME])]
    assert np.allclose(colours_on_screen(page, atlas.positions), wanted, atol=0.02)
    page.find("#colour-by option[value=Time]").click()
    ramp = np.array(colouring(atlas.columns, "Time").colours)
    wanted = ramp[np.rint(atlas.columns["Time"] / 3.5 * (len(ramp) - 1)).astype(int)]
    assert np.allclose(colours_on_screen(page, atlas.positions), wanted, atol=0.02)


def test_control_and_the_wheel_zoom_and_hovering_still_hits(opened, path, atlas):
    page = opened(path)
    x, y = page.pixel_of(atlas.positions[11])
    before = page.pixel_of(atlas.positions[12])[0] - x
    wheel = {"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": -240, "modifiers": 2}
    page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", wheel)
    page.until("plot.x_range.start > 0")
    assert page.pixel_of(atlas.positions[12])[0] - x > 1.2 * before
    page.move(atlas.positions[12])
    wait_for(page, 12)


def test_the_slider_shows_a_time_and_follows_one_run(opened, path, atlas):
    page = opened(path)
    page.move(atlas.positions[8], pressed=True)
    page.until("kept === 8")
    page.find("#slider").send_keys("\ue014" * 3)  # The right arrow.
    wait_for(page, 11)
    assert ids_in(page, "#gallery .name") == [3, 11, 19] and page.texts("#now") == ["Time 1.5"]


def test_labels_stay_text(opened, path):
    page = opened(path)
    assert page.texts("h1") == [LABELS[0]] == [page.driver.title]
    assert page.texts("#legend > *") == [NAME, *sorted(LABELS)]
    page.find("#legend button:last-child").click()
    assert ids_in(page, "#gallery .name") == [*range(16, 24)]
    assert LABELS[2] in page.texts("#caption")[0] and LABELS[2] in page.texts("#values dd")
    assert NAME in page.texts("#colour-by option")


def test_a_thinned_report_keeps_every_point(opened, atlas, tmp_path, monkeypatch):
    monkeypatch.setattr(explorers, "MAX_BYTES", 0)
    monkeypatch.setattr(map_explorer, "_MIN_PICTURE_BYTES", 10_000)
    page = opened(atlas.report(tmp_path / "few.html").path)
    pictured = page.value("[...tileOf.keys()]")
    assert 0 < len(pictured) < 24 and f"{len(pictured)} of them" in page.texts("#thinned")[0]
    member = min({*range(24)} - {*pictured})
    page.move(atlas.positions[member])
    wait_for(page, member)
    assert "No picture" in page.texts("#views")[0]


def test_a_notebook_shows_the_same_page(driver, path, tmp_path):
    shown = pages.Report(path.read_text("utf-8"))._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{shown}", "utf-8")
    page = Page(driver, tmp_path / "notebook.html")
    driver.switch_to.frame(0)
    assert page.ready().texts("h1") == [LABELS[0]] and len(page.texts("#gallery .name")) == 12
    assert (page.errors(), page.requests()) == ([], [])
