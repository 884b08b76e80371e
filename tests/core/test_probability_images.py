import logging

import numpy as np
import pytest
from scipy import ndimage

import morse_atlas as ma
from benchmarks import stability
from morse_atlas.core.arcs.images import draw_members, rasterize, resolved
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import ArrayStack, Collection
from morse_atlas.core.fields.geometry import Geometry

Y, X = np.mgrid[:96, :96]


def smooth(count, shape=(96, 96), length=6):
    white = np.random.default_rng(0).normal(size=(count, *shape))
    fields = ndimage.gaussian_filter(white, (0, length, length))
    return (fields / fields.std()).astype("f4")


def bump(y, x, width):
    return np.exp(-((Y - y) ** 2 + (X - x) ** 2) / (2 * width**2)).astype("f4")


def drawn(fields, **options):
    return rasterize(Collection.from_arrays(fields), ArcSettings(**options))


def likeness(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def placed(fields, y, x):
    class Placed(ArrayStack):
        def geometry(self, index):
            return Geometry(y, x)

    return Collection.of([Placed(fields)])


def crops(stack, corners, size):
    """Of the first field."""
    members = Collection.of([stack]).take(np.zeros(len(corners), int))
    members.windows["corner"][:, 1:], members.windows["size"][:, 1:] = corners, size
    return members


def test_valleys_and_ridges_have_a_channel_each():
    images = ma.arc_images(np.cos((X - 24.25) * np.pi / 24) + np.cos((Y - 24.25) * np.pi / 24))
    assert images.shape == (1, 2, 64, 64) and images.dtype == np.float32 and images.max() == 1
    valleys, ridges = images[0, :, 4:-4].mean(axis=1)
    assert valleys[31:35].sum() > 0.9 > 0.1 > ridges[31:35].mean()
    assert ridges[15:19].sum() > 0.9 > 0.1 > valleys[15:19].mean()


def test_a_feature_fades_in_with_its_persistence():
    heights = [0, 0.02, 0.05, 0.2]
    arcs = drawn([bump(48, 24, 12) + height * bump(48, 78, 6) for height in heights])
    ridge = arcs.images[:, 1, 28:36, 46:52].sum(axis=(1, 2))
    assert np.all(np.diff(ridge) > 0) and ridge[0] < ridge[-1] / 5
    assert arcs.columns["Cells"].tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(("factor", "offset"), [(1e-30, 0), (1e200, 0), (1, 1e9), (-1, 0)])
def test_units_do_not_matter(factor, offset):
    fields = smooth(3).astype(float)
    plain, other = drawn(np.sign(factor) * fields), drawn(factor * fields + offset)
    assert likeness(plain.images, other.images) > 0.999
    assert other.columns["Range"] == pytest.approx(abs(factor) * np.ptp(fields, axis=(1, 2)))


@pytest.mark.parametrize("zoom", [0.5, 3])
def test_the_resolution_hardly_matters(zoom):
    fields = smooth(4)
    other = ndimage.zoom(fields, (1, zoom, zoom), mode="reflect", grid_mode=True)
    assert likeness(ma.arc_images(fields), ma.arc_images(other)) > 0.93


def test_a_large_image_shows_the_same_arcs_finer():
    small, large = (ma.arc_images(smooth(2), resolution=side) for side in (64, 512))
    pooled = large.reshape(2, 2, 64, 8, 64, 8).sum(axis=(3, 5))
    assert likeness(*(ndimage.gaussian_filter(x, (0, 0, 1, 1)) for x in (small, pooled))) > 0.8


def test_a_member_is_drawn_as_if_alone():
    fields = [
        *smooth(3),
        1e6 * smooth(1, (70, 80))[0],
        np.where(X < 20, np.float32(-99), bump(40, 50, 9)),
    ]
    assert np.array_equal(ma.arc_images(fields), [ma.arc_images(field)[0] for field in fields])


@pytest.mark.parametrize("width", [2, 10])
def test_round_off_on_flat_ground_is_no_feature(width):
    round_off = np.random.default_rng(0).normal(0, 1e-7, (2, 96, 96)).astype("f4")
    arcs = drawn(bump(30, 30, width) + bump(60, 60, width) / 2 + round_off)
    assert likeness(*arcs.images) > 0.99 and arcs.columns["Cells"].tolist() == [2, 2]


def test_a_constant_with_round_off_is_blank():
    field = np.float32(300) + np.random.default_rng(0).normal(0, 1e-5, (50, 50)).astype("f4")
    assert np.ptp(field) > 0 and not ma.arc_images(field).any()


def test_stray_values_do_not_set_the_scale():
    clean = smooth(1)[0]
    stray = clean.copy()
    stray[10, 10], stray[80, 20], stray[30, 70] = 500, 700, -600
    assert likeness(*ma.arc_images([clean, stray])) > 0.75


@pytest.mark.parametrize("options", [{}, {"relative_threshold": 0.05}])
def test_a_crop_is_scaled_by_its_whole_field_which_is_read_once(options):
    class Counted(ArrayStack):
        reads = 0

        def read(self, indices):
            self.reads += 1
            return super().read(indices)

    stack = Counted(smooth(1, length=3)[0] * np.where(X < 48, 1, 1e-3).astype("f4"))
    members = crops(stack, [(0, 0), (0, 50)] * 50, 40)
    settings = resolved(members, ArcSettings(**options))
    found = draw_members(members, settings)
    assert stack.reads == 1 and found["Cells"][0] > 3 and found["Cells"][1] == 1
    assert settings.is_binary or not found["pixels"][1].any()
    assert found["Range"][1] == pytest.approx(np.ptp(stack.fields[0, :40, 50:90]))
    assert np.array_equal(
        draw_members(members.take([98]), settings)["pixels"][0], found["pixels"][0]
    )


@pytest.mark.parametrize(
    ("height", "width", "options", "shape"),
    [
        (50, 400, {}, (24, 168)),
        (60, 30, {}, (80, 40)),
        (40, 60, {}, (64, 64)),
        (2, 900, {}, (16, 256)),
        (50, 400, {"resolution": 20}, (20, 20)),
        (50, 400, {"resolution": 1, "resolution_y": 300}, (300, 1)),
        (50, 400, {"threshold": 0}, (64, 64)),
    ],
)
def test_long_domains_keep_their_shape(height, width, options, shape):
    arcs = drawn(smooth(1, (height, width), 3), **options)
    assert arcs.pixels.shape[-2:] == shape and arcs.pixels.any()
    settings = resolved(arcs.fields, ArcSettings(**options))
    assert resolved(Collection.from_arrays(smooth(1)), settings) == settings


@pytest.mark.parametrize(("spacing", "shape"), [(3, (32, 96)), (1e5, (64, 64))])
def test_the_shape_is_the_true_one_unless_the_axes_have_unlike_units(spacing, shape):
    fields = placed(smooth(1), np.arange(96.0), spacing * np.arange(96.0))
    assert resolved(fields, ArcSettings()).image_shape == shape


def test_uneven_grids_are_drawn_in_true_coordinates():
    even = np.arange(96.0)
    uneven = even + 12 * np.sin(even * np.pi / 95) ** 2
    field = smooth(1)[0]
    sampled = ndimage.map_coordinates(
        field, np.meshgrid(even, uneven, indexing="ij"), mode="nearest"
    )
    assert likeness(ma.arc_images(field), ma.arc_images(placed(sampled, even, uneven))) > 0.9
    assert likeness(ma.arc_images(field), ma.arc_images(sampled)) < 0.5


@pytest.mark.parametrize("size", [32, 64, 256])
def test_holes_stay_empty(size):
    field = smooth(1, (size, size), size / 20)[0]
    field[size // 4 : size // 2, size // 8 :] = np.nan
    images = ma.arc_images(field)
    assert not images[..., 16:32, 8:].any() and images[..., 32:, :].any()


@pytest.mark.parametrize(
    ("value", "mean", "side"),
    [(1e20, 0, 8), (-9999, 0, 1), (9.96921e36, 300, 80), (0, 300, 4)],
)
def test_a_value_far_from_all_others_is_a_hole_and_is_reported(caplog, value, mean, side):
    filled, holed = mean + smooth(4), mean + smooth(4)
    filled[:, 9 : 9 + side, :side], holed[:, 9 : 9 + side, :side] = value, np.nan
    with caplog.at_level(logging.WARNING):
        arcs = drawn(filled)
    assert likeness(arcs.images, ma.arc_images(holed)) > 0.99
    assert arcs.columns["MaskedValue"] == pytest.approx(value) and arcs.columns["Range"].max() < 9
    assert f"In 4 of 4 members, {value:g} lies far outside" in caplog.text


def test_scattered_missing_samples_add_no_arcs():
    field, is_missing = smooth(1, (64, 64), 4)[0], np.random.default_rng(0).random((64, 64)) < 0.05
    whole, holed = ma.arc_images([field, np.where(is_missing, np.float32(np.nan), field)])
    assert not holed[:, is_missing].any() and likeness(whole * ~is_missing, holed) > 0.85


def test_two_fill_values_are_both_found():
    filled = np.where(X < 20, -9999, smooth(1)[0])
    filled[70:, 70:] = 1e20
    images = ma.arc_images(filled)
    assert not images[..., :13].any() and not images[..., 47:, 47:].any() and images.mean() > 0.02


def test_a_wall_is_data_until_the_user_names_it(caplog):
    walled = np.where(X < 30, 0, 4 + smooth(3))
    with caplog.at_level(logging.INFO):
        arcs = drawn(walled)
    assert np.array_equal(arcs.images, ma.arc_images(walled, mask_value=-1))
    assert "--mask-value 0" in caplog.text and "MaskedValue" not in arcs.columns
    assert not ma.arc_images(walled, mask_value=0)[..., :19].any()


@pytest.mark.parametrize("is_round", [False, True])
@pytest.mark.parametrize("sign", [1, -1], ids=["bowl", "dome"])
def test_a_bowl_shows_where_it_is_as_a_dome_does(sign, is_round):
    field = sign * np.hypot(X - 60, Y - 42)
    field[is_round & (np.abs(field) > 30)] = np.nan
    arcs = drawn(field)
    assert arcs.images[0, int(sign < 0), 26:30, 38:42].max() > 0.5
    assert (arcs.columns["Minima"][0], arcs.columns["Maxima"][0]) == (sign > 0, sign < 0)


@pytest.mark.parametrize(
    "field", [X, X + Y, np.tanh((Y - 40) / 5), np.abs(X - 30), (X - 40) * (Y - 50)]
)
def test_no_field_with_relief_is_blank(field):
    assert ma.arc_images(field.astype(float)).any() and ma.arc_images(-field.astype(float)).any()


@pytest.mark.parametrize("options", [{}, {"threshold": 0.2}])
def test_peaks_and_pits_are_counted_but_flat_ground_and_the_boundary_are_not(options):
    field = bump(30, 30, 6) + bump(60, 70, 6) - bump(20, 75, 6) + bump(95, 30, 6)
    columns = drawn(np.stack([field, field.clip(0)]), **options).columns
    assert columns["Maxima"].tolist() == [2, 2] and columns["Minima"].tolist() == [1, 0]


@pytest.mark.parametrize(
    "fields",
    [
        np.maximum(smooth(9), 0),
        np.minimum(smooth(9, length=1), 1),
        np.maximum(smooth(9), 0) ** 0.6,
        np.rint(255 * bump(40, 40, 8)),
        np.tanh(30 * smooth(9)),
        smooth(9) > 0,
        np.digitize(smooth(9), [-1, 0, 1, 2]),
        np.maximum(smooth(9, length=0) - 1.5, 0),
        smooth(9) * np.where(X < 48, np.float32(1), np.float32(1e-3)),
    ],
    ids=[
        "background",
        "saturated",
        "steep shore",
        "8 bits",
        "two phases",
        "black and white",
        "terraces",
        "specks",
        "weak half",
    ],
)
def test_other_flat_ground_is_part_of_the_field(fields):
    arcs = drawn(fields)
    assert "MaskedValue" not in arcs.columns and arcs.pixels.any()


def test_weak_members_find_their_strong_copies():
    fields = smooth(20, (40, 60), 3) + np.random.default_rng(0).normal(0, 0.02, (20, 40, 60))
    assert (
        stability.twin_score(stability.euclidean(stability.latents)([*fields, *fields / 1000])) == 1
    )


def test_a_real_flow_keeps_its_order_and_finds_its_altered_copies(data):
    with np.load(data / "series/heated_flow.npz") as flow:
        scores = stability.series_scores(stability.euclidean(stability.blurred), flow["speed"])
    assert min(scores.values()) >= 0.9


def test_the_named_walls_of_a_real_flow_are_empty(data):
    with np.load(data / "series/corner_flow.npz") as flow:
        speed = np.hypot(flow["u"], flow["v"])
    images = ma.arc_images(speed, mask_value=0)
    assert not images[..., 17:, :31].any() and not images[..., :15, 50:].any() and images.any()


def test_the_plume_is_what_one_sees_and_parts_the_runs(data):
    arcs = drawn(ma.read_fields(data / "heated_cylinder.cdb"))
    ridges = arcs.images[:, 1].mean(axis=0)
    assert ridges[:, 17:23].mean() > 5 * np.delete(ridges, np.s_[17:23], axis=1).mean()
    assert arcs.columns["Cells"].max() < 10
    assert stability.group_score(stability.euclidean(stability.blurred), data) == 10
