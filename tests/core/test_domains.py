"""New members are put on a map's grid, or refused."""

import numpy as np
import pytest
import xarray as xr
from scipy.ndimage import gaussian_filter

import morse_atlas as ma

FIELDS = gaussian_filter(np.random.default_rng(0).normal(size=(12, 30, 36)), (0, 2, 2), mode="wrap")


def globe(first=0):
    """The same fields on longitudes that start here."""
    places = {
        "lat": ("lat", np.linspace(-58, 58, 30), {"units": "degrees_north"}),
        "lon": ("lon", first + 10.0 * np.arange(36), {"units": "degrees_east"}),
    }
    values = np.roll(FIELDS, -first // 10, axis=2)
    return xr.DataArray(values, places, ("member", "lat", "lon"), "height")


@pytest.mark.parametrize(
    "region", [{}, {"lon": slice(120, 260), "lat": slice(-30, 50)}], ids=["globe", "region"]
)
def test_members_on_other_longitudes_land_where_they_did(region):
    atlas = ma.embed(globe().sel(region), method="pca")
    placed = ma.embed(globe(-180), into=atlas)
    np.testing.assert_array_equal(placed.images, atlas.images)
    np.testing.assert_allclose(placed.positions, atlas.positions, atol=1e-3)


def test_a_finer_grid_of_the_same_domain_is_taken_as_it_is():
    region = globe().sel(lon=slice(0, 200))
    atlas = ma.embed(region, method="pca")
    finer = region.interp(lon=np.linspace(0, 200, 61), method="cubic")
    misses = np.linalg.norm(ma.embed(finer, into=atlas).latents[:, None] - atlas.latents, axis=2)
    assert misses.argmin(axis=1).tolist() == [*range(12)]


@pytest.mark.parametrize("lon", [slice(-180, -20), slice(60, 170)])
def test_members_that_do_not_cover_the_map_are_refused(lon):
    atlas = ma.embed(globe().sel(lon=slice(0, 160)), method="pca")
    with pytest.raises(ma.AtlasError, match="x from 0 to 160"):
        ma.embed(globe(-180).sel(lon=lon), into=atlas)


def test_anomalies_on_other_longitudes_are_refused():
    atlas = ma.embed(globe(), subtract="mean", method="pca")
    with pytest.raises(ma.AtlasError, match="longitudes"):
        ma.embed(globe(-180), into=atlas)
