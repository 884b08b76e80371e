import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from benchmarks.denoise_cases import shape
from morse_atlas import AtlasError
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.density import thresholded
from morse_atlas.core.clouds.patches import contrast_basis, patches_of
from morse_atlas.core.clouds.settings import DensitySettings, PatchSettings
from morse_atlas.core.fields.collection import Collection


def patches(images, **options):
    return patches_of(Collection.from_arrays(images), PatchSettings(**options))


@settings(max_examples=20)
@given(st.integers(1, 10), st.integers(1, 20), st.integers(1, 100))
def test_thresholding_keeps_the_points_with_the_nearest_kth_neighbour(dimension, k, percent):
    points = np.random.default_rng(k).normal(1e6, 1, (100, dimension))
    reach = np.sort(cdist(points, points))[:, k]
    kept = thresholded(Data.of(points), DensitySettings(k, percent)).rows
    assert np.allclose(np.sort(reach[kept]), np.sort(reach)[:percent])


@given(st.integers(2, 7))
def test_coordinates_have_the_length_of_the_contrast_norm(size):
    patch = np.random.default_rng(size).normal(size=(size, size))
    contrast = np.sqrt(np.sum(np.diff(patch, axis=0) ** 2) + np.sum(np.diff(patch, axis=1) ** 2))
    coordinates = contrast_basis(size) @ patch.ravel()
    assert len(coordinates) == size**2 - 1
    assert np.linalg.norm(coordinates) == pytest.approx(contrast)


def test_gradients_lie_on_the_circle_of_the_first_two_coordinates():
    y, x = np.mgrid[:20, :20]
    ramps = [np.exp(0.1 * (x * np.cos(angle) + y * np.sin(angle))) for angle in range(6)]
    found = patches(ramps)["Coordinates"]
    assert np.allclose(np.linalg.norm(found[:, :2], axis=1), 1)


def test_each_image_keeps_its_highest_contrasts_whatever_its_brightness():
    image = np.random.default_rng(0).uniform(1, 2, (12, 12))
    every, top = patches(image, contrast_percent=100), patches([image, 50 * image])
    assert np.array_equal(np.bincount(top["MemberId"]), [20, 20])
    assert np.allclose(np.sort(top["Contrast"])[::2], np.sort(every["Contrast"])[-20:])


def test_a_zero_is_black_in_a_photograph_and_missing_in_a_range_image():
    image = np.random.default_rng(0).uniform(1, 2, (9, 9))
    image[4, 4] = 0
    counts = [
        len(patches(image, contrast_percent=100, kind=kind)["Contrast"])
        for kind in ("natural", "range")
    ]
    assert counts == [49, 40]


@pytest.mark.parametrize(
    ("image", "cause"),
    [(np.ones((9, 9)), "contrast"), (-np.eye(9), "negative"), (np.eye(2), "patch_size")],
)
def test_unusable_images_are_refused(image, cause):
    with pytest.raises(AtlasError, match=cause):
        patches(image)


def test_shapes_lie_where_they_should():
    x, y, z = shape("torus", 0)(0).T
    assert np.allclose((np.hypot(x, y) - 2) ** 2 + z**2, 1)
    assert np.mean(np.hypot(x, y) > 2) == pytest.approx(0.5 + 0.5 / np.pi, abs=0.05)
    x, y = shape("figure_eight", 0)(0).T
    assert np.allclose(np.hypot(np.abs(x) - 1, y), 1)
    assert np.mean(np.linalg.norm(shape("disc", 0)(0), axis=1) < 0.5) == pytest.approx(
        0.25, abs=0.05
    )
    assert shape("sphere", 0.3, 20)(0)[:, 3:].std() == pytest.approx(0.3, rel=0.05)
    with pytest.raises(AtlasError, match="dimension 3"):
        shape("sphere", 0, 2)(0)
