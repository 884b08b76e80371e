"""Cells, Maxima and Minima are the field's own, whatever image is drawn of it."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import morse_atlas as ma
from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD


def counts(fields, **options):
    columns = ma.embed(fields, method="pca", reconstruction_error=False, **options).columns
    return np.array([columns[name] for name in ("Cells", "Maxima", "Minima")])


def test_peaks_that_the_image_blurs_away_are_counted():
    fields = np.zeros((3, 400, 400))
    fields[:, 100:160:4, 100:140:4] = 1
    fields[1, 100] = fields[2, 100:108] = 0
    assert counts(fields)[1].tolist() == [150, 140, 130]


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((150, 170), {"periodic": "x"}),
        ((150, 170), {"crop": 70}),
        ((20, 50, 60), {"volumes": True}),
    ],
)
def test_they_equal_those_of_binary_images_at_the_middle_threshold(shape, options):
    rng = np.random.default_rng(0)
    fields = gaussian_filter(rng.normal(size=(3, *shape)), (0, *[1.5] * len(shape)))
    fields[:, 5:12, 8:20] = np.nan
    exact = counts(fields, relative_threshold=MIDDLE_THRESHOLD, **options)
    assert exact.min() > 10
    np.testing.assert_array_equal(counts(fields, **options), exact)
