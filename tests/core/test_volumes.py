"""Volumes as members: their lines, their images, and all that follows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

import morse_atlas as ma
from morse_atlas.core.arcs.complexes import morse_complex
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from tests.blobs import blob_fields
from tests.support import merge_tree_persistence

Z, Y, X = np.indices((32, 32, 32)) - 15.5


def smooth(count, shape=(24, 24, 24), seed=0, mode="reflect"):
    noise = np.random.default_rng(seed).normal(size=(count, *shape))
    smoothed = ndimage.gaussian_filter(noise, (0, 2.5, 2.5, 2.5), mode=mode)
    return (smoothed / smoothed.std()).astype(np.float32)


def images_of(volumes, **options):
    return ma.arc_images(volumes, volumes=True, **options)


def complex_of(volume, periodic="auto", **options):
    fields = ma.read_fields(volume, volumes=True, periodic=periodic)
    return morse_complex(fields, 0, ArcSettings(**options))


@settings(max_examples=15)
@given(st.integers(0, 999), st.tuples(*[st.integers(3, 7)] * 3))
def test_the_persistence_of_extrema_is_that_of_the_merge_trees(seed, shape):
    volume = np.random.default_rng(seed).random(shape, np.float32)
    found = complex_of(volume, threshold=0)
    for index, sign in (0, 1), (3, -1):
        ours = np.sort(found.persistence[found.types == index])[:-1]
        assert ours == pytest.approx(merge_tree_persistence(sign * volume), abs=1e-6)


@pytest.mark.parametrize("resolution", [7, 24, 50])
def test_binary_lines_are_connected_and_reach_every_minimum_that_stays(resolution):
    (volume,) = smooth(1)
    (image,) = images_of(volume, threshold=0.2, resolution=resolution)
    found = complex_of(volume, threshold=0.2)
    voxels = ((found.points[found.types == 0] + 0.5) * resolution / 24).astype(int)
    assert image.shape == (resolution,) * 3 and len(voxels) > 3
    assert ndimage.label(image, np.ones((3, 3, 3)))[1] == 1
    assert ndimage.binary_dilation(image, np.ones((3, 3, 3)))[tuple(voxels.T)].all()


def test_a_ring_with_one_maximum_is_drawn_whole_and_nothing_else_is():
    distances = np.hypot(np.hypot(Z, X) - 9, Y)
    valleys, ridges = images_of(np.exp(-((distances / 3) ** 2)) * (1 + X / 50))[0]
    angles = np.arctan2(Z, X)[ridges > 0.5]
    assert np.histogram(angles, 16, (-np.pi, np.pi))[0].all()
    assert distances[ridges > 0.5].max() < 2 and valleys.max() < 0.5


def test_a_tube_with_no_extremum_inside_is_drawn_and_is_a_feature():
    tube = np.exp(-(X**2 + Y**2) / 12) * (1 + Z / 40)
    atlas = ma.embed(np.stack([tube, -tube]), volumes=True, method="pca")
    assert atlas.images[0, 1].max(axis=(1, 2)).min() > 0.2
    assert np.argmax(atlas.images[1].sum(axis=(1, 2, 3))) == 0 and "NoFeatures" not in atlas.columns


def test_a_bowl_shows_where_it_is_and_a_slope_is_told_to_have_no_features():
    valleys = images_of((Z - 5) ** 2 + Y**2 + (X + 6) ** 2)[0, 0]
    lines = [valleys.sum(axis=others).argmax() for others in ((1, 2), (0, 2), (0, 1))]
    assert lines == pytest.approx([20.5, 15.5, 9.5], abs=2)
    assert ma.embed([X + Y, Z], volumes=True, method="pca").columns["NoFeatures"].all()


def test_images_have_the_domains_proportions_also_with_unequal_spacing():
    volumes = smooth(1, (12, 24, 48))
    assert images_of(volumes).shape == (1, 2, 16, 32, 64)
    assert images_of(volumes.transpose(0, 3, 1, 2), threshold=0.1).shape == (1, 64, 16, 32)
    spaced = ma.read_fields(volumes, volumes=True, spacing=(1, 2), spacing_z=4)
    assert ma.arc_images(spaced).shape == (1, 2, 32, 32, 32)


def test_no_line_enters_a_hole_whether_it_is_nan_or_a_fill_value():
    (volume,), hole = smooth(1, (32, 32, 32)), (np.abs(X) < 6) & (Z > 0)
    image, filled = (images_of(np.where(hole, v, volume))[0] for v in (np.nan, -9999))
    assert np.array_equal(image, filled) and image.any() and not image[:, hole].any()


@pytest.mark.parametrize("axes", ["z", "xz", "xyz"])
def test_on_a_periodic_domain_the_seam_may_lie_anywhere(axes):
    (volume,), along = smooth(1, mode="wrap"), ["zyx".index(axis) for axis in axes]
    image, moved = (
        images_of(v, threshold=0.1, arcs="both", resolution=24, periodic=axes)[0]
        for v in (volume, np.roll(volume, 7, along))
    )
    assert image.any() and np.array_equal(np.roll(image, 7, along), moved)


def test_crops_are_cubes_in_their_place():
    fields = ma.read_fields(volumes := smooth(2), volumes=True, crop=12)
    row = 13
    z, y, x = (fields.columns[f"Crop{axis}"][row] for axis in "ZYX")
    assert len(fields) == 16 and (z, y, x) == (12, 0, 12)
    assert np.array_equal(fields.field(row), volumes[1, 12:, :12, 12:])
    assert fields.geometry(row).points(*np.zeros(3)).tolist() == [x, y, z]


def test_a_copy_finds_its_original_under_noise_and_at_half_the_resolution():
    volumes = ndimage.zoom(smooth(8), (1, 2, 2, 2))
    noisy = volumes + 0.02 * np.random.default_rng(1).normal(size=volumes.shape)
    half = volumes.reshape(8, 24, 2, 24, 2, 24, 2).mean(axis=(2, 4, 6))
    latents = ma.encode(images_of(volumes))
    for copies in noisy, half:
        assert cdist(ma.encode(images_of(copies)), latents).argmin(axis=1).tolist() == [*range(8)]


def test_decoding_gives_back_the_kind_and_the_size():
    volumes = smooth(2, (12, 24, 48))
    for images in images_of(volumes), images_of(volumes, threshold=0.2):
        redrawn = ma.decode(ma.encode(images))
        assert redrawn.shape == images.shape
        assert redrawn[images > 0.5].mean() > 3 * redrawn[images == 0].mean()


def test_a_model_of_the_other_dimension_is_refused():
    with pytest.raises(AtlasError, match="takes flat images, not volumes"):
        ma.encode(images_of(smooth(1)), model="hrnet")
    with pytest.raises(AtlasError, match="takes volumes, not flat images"):
        ma.encode(np.zeros((1, 2, 64, 64)), model="volumes")


@pytest.mark.parametrize("architecture", ["resnet", "hrnet"])
def test_a_network_trains_on_volumes(tmp_path, architecture):
    options = {"architecture": architecture, "latent_size": 40, "epochs": 1, "resolution": 16}
    trained = ma.train(smooth(6), tmp_path / "own.pt", volumes=True, **options)
    latents = ma.encode(images_of(smooth(2), resolution=20), model=trained.path)
    assert ma.decode(latents, (20, 20, 20), model=trained.path).shape == (2, 2, 20, 20, 20)


def test_a_planted_bump_is_marked_in_its_place():
    volumes = smooth(24, (32, 32, 32))
    volumes[12:] += 8 * np.exp(-((Z - 6) ** 2 + (Y + 5) ** 2 + X**2) / 12)
    atlas = ma.embed(volumes, volumes=True, method="pca")
    found = ma.compare(atlas, np.arange(24) >= 12, permutations=99)
    marks = np.argwhere(found.significant.any(axis=0))
    assert np.median(marks, axis=0) == pytest.approx([21.5, 10.5, 15.5], abs=2)
    assert np.unravel_index(found.field_difference.argmax(), X.shape) == pytest.approx(
        (21.5, 10.5, 15.5), abs=2
    )


def test_slices_are_compared_height_by_height_unless_they_are_to_be_averaged():
    xarray = pytest.importorskip("xarray")
    volumes = smooth(24, (4, 32, 32))
    volumes[12:, 2] += 9 * np.exp(-(Y[0] ** 2 + X[0] ** 2) / 12)
    array = xarray.DataArray(volumes, {"depth": [40, 30, 20, 10]}, ("run", "depth", "y", "x"))
    atlas = ma.embed(array, method="pca", resolution=32)
    found = ma.compare(atlas, is_planted := atlas.columns["run"] >= 12)
    assert found.geometry.z.tolist() == [10, 20, 30, 40]
    assert found.significant.any(axis=(0, 2, 3)).tolist() == [False, True, False, False]
    assert found.field_difference[:, 16, 16].argmax() == 1
    assert ma.compare(atlas, is_planted, average_levels=True).difference.shape == (2, 32, 32)


def test_a_saved_map_of_volumes_opens_and_takes_new_ones(tmp_path):
    np.save(tmp_path / "volumes.npy", volumes := smooth(6))
    for options in {}, {"threshold": 0.2}:
        atlas = ma.embed(
            tmp_path / "volumes.npy", volumes=True, method="pca", output=tmp_path / "map", **options
        )
        again = ma.load(tmp_path / "map")
        assert np.array_equal(again.images, atlas.images) and again.map.arcs.fields.dimensions == 3
        placed = ma.embed(volumes[2:4], into=tmp_path / "map")
        assert placed.positions == pytest.approx(atlas.positions[2:4], abs=1e-3)


def test_blobs_that_move_in_a_volume_are_each_followed_whole():
    turns = np.linspace(0, 3, 12)[:, np.newaxis] + [0, 2.1, 4.2]
    paths = np.stack([10 + 3 * turns, 24 + 13 * np.sin(turns), 24 + 13 * np.cos(turns)], -1)
    volumes = blob_fields(paths, (40, 48, 48), width=3, noise=0.002)
    array = pytest.importorskip("xarray").DataArray(volumes, dims=("time", "z", "y", "x"))
    found = ma.track_features(array, volumes=True)
    assert found.features["Kind"].tolist() == ["maximum"] * 3 and len(found.points["Z"]) == 36
    for feature in range(3):
        own = np.c_[tuple(found.points[axis] for axis in "ZYX")][found.points["Feature"] == feature]
        assert np.abs(own[:, np.newaxis] - paths).max(axis=(0, 2)).min() < 0.3


def test_flat_fields_and_oversized_volumes_are_refused():
    with pytest.raises(AtlasError, match="make no volumes"):
        ma.embed("synth:5", volumes=True)
    with pytest.raises(AtlasError, match="at most 268,435,456 samples"):
        ma.embed(np.broadcast_to(np.float32(0), (1024, 1024, 1024)), volumes=True)
