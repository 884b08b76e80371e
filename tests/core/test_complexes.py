"""Complexes as geometry, persistence curves, and periodic domains."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

from morse_atlas.core.arcs.complexes import (
    morse_complex,
    persistence_curve,
)
from morse_atlas.core.arcs.images import rasterize
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection

MINIMUM, SADDLE, MAXIMUM = range(3)
WRAPS = [(False, True), (True, False), (True, True)]


def wrapped(fields, periodic):
    return Collection.from_arrays(np.asarray(fields, "f4")).wrapped(
        "y" * periodic[0] + "x" * periodic[1] or "none"
    )


def seamless(seed, shape=(24, 32), length=1.5):
    white = np.random.default_rng(seed).normal(size=shape)
    field = ndimage.gaussian_filter(white, length, mode="wrap")
    return (field / field.std()).astype("f4")


def two_peaks():
    """Of heights 5 and 2, at (20, 30) and (60, 90)."""
    y, x = np.mgrid[:80, :120]
    peaks = (
        h * np.exp(-((y - j) ** 2 + (x - i) ** 2) / 200) for h, j, i in [(5, 20, 30), (2, 60, 90)]
    )
    return sum(peaks).astype("f4")


@pytest.mark.parametrize("threshold", [0.1, "auto"])
def test_maxima_lie_on_the_peaks_with_their_heights(threshold):
    found = morse_complex(Collection.from_arrays(two_peaks()), 0, ArcSettings(threshold=threshold))
    assert found.points[found.types == MAXIMUM] == pytest.approx(
        np.array([[20, 30], [60, 90]]), abs=1
    )
    assert found.persistence[found.types == MAXIMUM] == pytest.approx([5, 2], rel=0.05)
    ridges = np.concatenate([*itertools.compress(found.arcs, found.families)])
    assert all((ridges == peak).all(axis=1).any() for peak in found.points[found.types == MAXIMUM])


@pytest.mark.parametrize("periodic", [(False, False), *WRAPS])
def test_the_lines_are_what_the_binary_image_shows(periodic):
    fields = wrapped(seamless(0), periodic)
    settings = ArcSettings(threshold=0.3, resolution=32, resolution_y=24, arcs="both")
    found, image = morse_complex(fields, 0, settings), np.zeros((24, 32), np.uint8)
    points = np.concatenate(found.arcs)
    image[tuple(points[(points % 1 == 0).all(axis=1)].astype(int).T)] = 1
    assert np.array_equal(image, rasterize(fields, settings).images[0])
    assert max(np.abs(np.diff(arc, axis=0)).max() for arc in found.arcs) == 1


@pytest.mark.parametrize("value", [1, np.nan])
def test_a_flat_or_empty_member_has_no_complex(value):
    fields = Collection.from_arrays(np.full((9, 9), value, "f4"))
    found = morse_complex(fields, 0, ArcSettings())
    assert not found.arcs and not len(found.points) and not persistence_curve(fields, ArcSettings())


def test_the_curve_counts_pairs_and_marks_the_thresholds_in_use():
    fields = Collection.from_arrays(two_peaks())
    curve = persistence_curve(fields, ArcSettings(threshold=1))
    assert curve["Threshold"][np.isfinite(curve["InUse"])].tolist() == [1]
    assert np.interp([0.5, 1.8, 2.2], curve["Threshold"], curve["Pairs"]).tolist() == [1, 1, 0]
    curve = persistence_curve(fields, ArcSettings())
    assert curve["Threshold"][np.isfinite(curve["InUse"])][[0, -1]].tolist() == [0.01, 0.1]


@pytest.mark.parametrize("periodic", WRAPS)
@pytest.mark.parametrize("holes", [0, 0.1])
@pytest.mark.parametrize("threshold", [0, 0.8])
def test_where_the_seam_lies_changes_nothing(periodic, holes, threshold):
    settings = ArcSettings(threshold=threshold, resolution=96, resolution_y=72, arcs="both")
    fields = np.stack([seamless(seed) for seed in range(20)])
    fields[np.random.default_rng(0).random(fields.shape) < holes] = np.nan
    shift = np.multiply(periodic, (7, 11))
    plain, rolled = (
        rasterize(wrapped(np.roll(fields, by, (1, 2)), periodic), settings).images
        for by in ((0, 0), shift)
    )
    assert plain.any() and np.array_equal(np.roll(plain, 3 * shift, (1, 2)), rolled)


@pytest.mark.parametrize("seed", range(30))
def test_a_torus_has_as_many_saddles_as_extrema_despite_ties(seed):
    rng = np.random.default_rng(seed)
    field = rng.integers(0, rng.choice([1, 2, 9]), rng.integers(3, 12, 2))
    types = morse_complex(wrapped(field, (True, True)), 0, ArcSettings(threshold=seed % 3)).types
    assert np.sum(types == SADDLE) == np.sum(types == MINIMUM) + np.sum(types == MAXIMUM)


def test_probability_images_have_no_seam():
    field = seamless(0, (64, 64), 4)

    def likeness(periodic):
        fields = wrapped([field, np.roll(field, 32, 1)], periodic)
        plain, rolled = rasterize(fields, ArcSettings()).images
        return np.corrcoef(np.roll(plain, 32, 2).ravel(), rolled.ravel())[0, 1]

    assert likeness((False, False)) < 0.85 < 0.95 < likeness((False, True))
