import itertools
import logging
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import morse_atlas as ma
from morse_atlas.core.arcs.pixels import draw_segments
from morse_atlas.core.arcs.simplified import analysed
from tests.support import smooth_fields

OPEN = False, False


@st.composite
def integer_fields(draw):
    """Odd sizes and many ties."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(2, 17)), draw(st.integers(2, 17))
    return rng.integers(0, draw(st.sampled_from([2, 5, 200])), shape)


def lifetimes(field):
    """The persistence of each minimum, by flooding one vertex at a time."""
    height, width = field.shape
    lake, lifetime = {}, {}
    for vertex in np.argsort(field, axis=None, kind="stable").tolist():
        y, x = divmod(vertex, width)
        around = [(y, x + 1), (y + 1, x), (y + 1, x - 1), (y, x - 1), (y - 1, x), (y - 1, x + 1)]
        inside = [j * width + i for j, i in around if 0 <= j < height and 0 <= i < width]
        met = sorted({lake[v] for v in inside if v in lake}, key=lambda v: (field.flat[v], v))
        lake[vertex] = met[0] if met else vertex
        lifetime |= {} if met else {vertex: np.inf}
        for younger in met[1:]:
            lifetime[younger] = field.flat[vertex] - field.flat[younger]
            lake = {v: met[0] if bottom == younger else bottom for v, bottom in lake.items()}
    return lifetime


@given(integer_fields(), st.sampled_from([0, 1, 2, 50]))
def test_arcs_end_at_the_minima_that_flooding_keeps(field, threshold):
    gradient, saddles, pairs, (edges, _) = analysed(
        field.astype("f4"), OPEN, float(threshold), False
    )
    stays = pairs.persistence >= threshold
    critical = set(zip(saddles.vertex[stays], saddles.down[stays, 1], strict=True))
    flowing = {vertex for vertex, way in edges if (vertex, way) not in critical}
    reached = {*edges[:, 0], *(edges[:, 0] + gradient.steps[edges[:, 1]])} - flowing
    width = field.shape[1]
    found = {(v // (width + 2) - 1) * width + v % (width + 2) - 1 for v in reached}
    kept = {vertex for vertex, life in lifetimes(field).items() if life >= threshold}
    assert found == kept or (len(kept) == 1 and not len(edges))


@given(integer_fields())
def test_maxima_live_as_long_as_flooding_says(field):
    expected = sorted(lifetimes(-field[::-1, ::-1]).values())
    found = analysed(field.astype("f4"), OPEN, 0.0, False)[2].ascending.lifetime
    assert [*sorted(found[np.isfinite(found)]), np.inf] == expected


@given(integer_fields(), st.sampled_from([0, 2, 50]), st.integers(1, 70), st.integers(1, 70))
def test_arcs_are_connected_at_every_resolution(field, threshold, columns, rows):
    image = ma.arc_images(field, threshold=threshold, resolution=columns, resolution_y=rows)[0]
    assert ndimage.label(image, np.ones((3, 3)))[1] <= 1


@given(integer_fields(), st.integers(-(2**62), 2**62), st.sampled_from([0, 2]))
def test_adding_a_constant_changes_nothing(field, constant, threshold):
    images = [ma.arc_images(f, threshold=threshold, arcs="both") for f in (field, field + constant)]
    assert np.array_equal(*images)


@given(st.lists(st.integers(0, 12), min_size=4, max_size=4))
def test_a_pixel_is_lit_if_some_length_of_arc_lies_in_it(ends):
    x0, y0, x1, y1 = ends
    image, expected = np.zeros((2, 3, 4), np.uint8)
    draw_segments(image, np.array([ends]), 3, 4)
    for step in range(1, 313) if (x0, y0) != (x1, y1) else ():
        t = Fraction(step, 313)  # A prime, so that no sample falls on a corner.
        expected[min((y0 + t * (y1 - y0)) // 4, 2), min((x0 + t * (x1 - x0)) // 3, 3)] = 1
    assert np.array_equal(image, expected)


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "i4", ">f4", "f2", "f8", "u8"])
def test_storage_does_not_matter(dtype):
    fields = np.random.default_rng(0).integers(0, 256, (3, 20, 21))
    stored = np.asfortranarray(fields.astype(dtype))
    stored.flags.writeable = False
    assert np.array_equal(ma.arc_images(stored, threshold=90), ma.arc_images(fields, threshold=90))


def test_differences_that_vanish_in_float32_count():
    fields = np.random.default_rng(0).integers(0, 99, (2, 15, 15))
    fine = 1 + fields * 2.0**-40
    assert np.array_equal(ma.arc_images(fine, threshold=0), ma.arc_images(fields, threshold=0))


@given(st.integers(0, 999), st.floats(0, 0.7), st.sampled_from([0, 0.3]))
def test_no_arc_enters_a_hole(seed, share, threshold):
    rng = np.random.default_rng(seed)
    field = np.ma.masked_array(rng.random((13, 13)), rng.random((13, 13)) < share)
    image = ma.arc_images(field, threshold=threshold, resolution=13, arcs="both")[0]
    assert not image[field.mask].any()


def test_a_diagonal_wall_parts_the_domain():
    field = np.random.default_rng(1).random((16, 16))
    np.fill_diagonal(field, np.nan)
    halves = [np.where(side(np.ones((16, 16))), field, np.nan) for side in (np.tril, np.triu)]
    whole, lower, upper = ma.arc_images([field, *halves], threshold=0.2)
    assert lower.any() and np.array_equal(whole, lower | upper)


def test_a_tall_peak_by_the_edge_keeps_its_cell():
    y, x = np.mgrid[:40, :40]
    peak = np.exp(-((x - 3) ** 2 + (y - 20) ** 2) / 200)
    assert ma.arc_images(peak, threshold=0.5).any()


def test_both_families_are_the_union():
    fields = smooth_fields(3)
    down, up, both = (
        ma.arc_images(fields, threshold=0, arcs=a) for a in ("descending", "ascending", "both")
    )
    assert np.array_equal(both, down | up) and not np.array_equal(down, up)


@pytest.mark.parametrize(("threshold", "state"), [(0, "saturated"), (99, "nearly blank")])
def test_a_poor_threshold_is_reported_with_a_better_one(caplog, threshold, state):
    fields = np.random.default_rng(0).random((4, 128, 128))
    ma.arc_images(fields, threshold=threshold)
    better = float(re.search(f"{state}.*Try (.*), or auto", caplog.text)[1])
    assert 0.02 < ma.arc_images(fields, threshold=better).mean() < 0.4


def test_a_relative_threshold_is_a_share_of_each_range():
    fields = np.random.default_rng(0).integers(0, 129, (3, 30, 30)).astype("f4")
    fields[:, 0, :2] = 0, 128
    scaled = fields * np.float32([1, 1 / 1024, 64])[:, None, None]
    found = ma.arc_images(scaled, relative_threshold=0.5)
    assert found.any() and np.array_equal(found, ma.arc_images(fields, threshold=64))


@pytest.mark.parametrize("threshold", [20, "auto"])
@pytest.mark.parametrize(("dtype", "value"), [("f4", 1e20), ("f8", -1), ("u1", 0), ("i8", -9999)])
def test_a_mask_value_is_a_hole(dtype, value, threshold):
    rng = np.random.default_rng(0)
    field, is_hole = rng.integers(1, 99, (30, 30)), rng.random((30, 30)) < 0.1
    filled = np.where(is_hole, value, field).astype(dtype)
    found = ma.arc_images(filled, threshold=threshold, mask_value=value)
    assert np.array_equal(
        found, ma.arc_images(np.ma.array(field, mask=is_hole), threshold=threshold)
    )


def test_threads_change_nothing(monkeypatch):
    fields = smooth_fields(600)
    results = []
    for threads in ("1", "5"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(ma.arc_images(fields))
    assert np.array_equal(*results)


def test_members_may_differ_in_size():
    fields = [smooth_fields(1, h, w)[0] for h, w in itertools.product((9, 30), (12, 12, 40))]
    alone = [ma.arc_images(field, threshold=0)[0] for field in fields]
    assert np.array_equal(ma.arc_images(fields, threshold=0), alone)


def test_constant_and_empty_members_are_blank(caplog):
    with caplog.at_level(logging.WARNING):
        images = ma.arc_images([np.ones((8, 8)), np.full((8, 8), np.nan)])
    assert images.shape == (2, 2, 64, 64) and not images.any()
    assert "1 members hold only NaN" in caplog.text


@pytest.mark.parametrize(
    ("fields", "options", "cause"),
    [
        (np.zeros((0, 8, 8)), {}, "no fields"),
        ([], {}, "no fields"),
        (np.zeros(9), {}, "shaped"),
        (np.zeros((4, 1, 9)), {}, "at least 2 x 2"),
        (np.zeros((4, 4), complex), {}, "real numbers"),
        (np.zeros((4, 4)), {"threshold": -1}, "at least 0"),
        (np.zeros((4, 4)), {"threshold": np.nan}, "threshold must be"),
        (np.zeros((4, 4)), {"threshold": 1, "relative_threshold": 0.1}, "one of them"),
        (np.zeros((4, 4)), {"relative_threshold": 5}, "at most 1"),
        (np.zeros((4, 4)), {"resolution": 2.5}, "whole number"),
        (np.zeros((200, 4, 4)), {"resolution": 8192, "threshold": 0}, "over the limit"),
        (np.zeros((4, 4)), {"resolution": 4096}, "set a threshold"),
        (np.broadcast_to(0, (10**6, 1000, 1000)), {}, "over the limit"),
    ],
)
def test_bad_input_is_named(fields, options, cause):
    with pytest.raises(ma.AtlasError, match=cause):
        ma.arc_images(fields, **options)
