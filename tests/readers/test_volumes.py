"""One volume, however it is stored, is one member in its place."""

import numpy as np
import pytest
import tifffile
import xarray as xr
from PIL import Image

import morse_atlas as ma
from morse_atlas.core.errors import AtlasError
from tests.support import grid, write_vtk

VOLUMES = np.random.default_rng(0).integers(0, 255, (2, 5, 6, 7)).astype(np.uint8)


def members(*inputs, **options):
    fields = ma.read_fields(*inputs, volumes=True, **options)
    return fields, np.array([*map(fields.field, range(len(fields)))])


def far_corner(fields):
    return fields.geometry(0).points(*np.subtract(fields.geometry(0).shape, 1.0)).tolist()


def test_numpy_files_are_a_stack_or_a_series(tmp_path):
    np.save(tmp_path / "all.npy", VOLUMES)
    for time, volume in enumerate(VOLUMES):
        np.save(tmp_path / f"step_{time}.npy", volume)
    assert np.array_equal(members(tmp_path / "all.npy")[1], VOLUMES)
    fields, values = members(tmp_path / "step_*.npy")
    assert np.array_equal(values, VOLUMES) and fields.columns["Time"].tolist() == [0, 1]


def test_netcdf_levels_rise_in_any_stored_order(tmp_path):
    depth = xr.Variable("depth", [50.0, 20, 10, 5, 0], {"units": "m", "positive": "down"})
    array = xr.DataArray(
        VOLUMES, {"depth": depth, "time": [3, 4]}, ("time", "depth", "y", "x"), "t"
    )
    array.transpose("time", "y", "x", "depth").to_netcdf(tmp_path / "sea.nc")
    fields, values = members(tmp_path / "sea.nc")
    assert np.array_equal(values, VOLUMES) and far_corner(fields) == [6, 5, 0]
    assert [*fields.columns] == ["MemberId", "Time"]


def test_pictures_are_piled_up_from_one_file_or_from_many(tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", VOLUMES[0], photometric="minisblack")
    for folder, volume in zip("ab", VOLUMES, strict=True):
        (tmp_path / folder).mkdir()
        for number, layer in enumerate(volume):
            Image.fromarray(layer).save(tmp_path / folder / f"{number}.png")
    assert np.array_equal(members(tmp_path / "stack.tif")[1], VOLUMES[:1, :, ::-1])
    fields, values = members(tmp_path / "a", tmp_path / "b", spacing_z=10)
    assert np.array_equal(values, VOLUMES[:, :, ::-1]) and far_corner(fields) == [6, 5, 40]
    atlas = ma.embed(fields, method="pca", output=tmp_path / "map")
    assert ma.load(tmp_path / "map").map.arcs.fields.fingerprint == atlas.provenance.fingerprint


def test_slices_stay_the_default_and_the_option_is_mentioned(tmp_path, caplog):
    np.save(tmp_path / "one.npy", VOLUMES[0])
    with caplog.at_level("INFO", "morse_atlas"):
        assert len(ma.read_fields(tmp_path / "one.npy")) == 5
    assert "--volumes" in caplog.text


def test_a_vtk_volume_keeps_its_place_and_a_solid_mesh_is_sampled(tmp_path):
    filters = pytest.importorskip("vtkmodules.vtkFiltersGeneral")
    z, y, x = np.indices((5, 6, 7), float)
    (image := grid(x + 2 * y + 3 * z)).SetSpacing(1, 1, -2)
    fields, values = members(write_vtk(tmp_path / "image.vti", image))
    assert far_corner(fields) == [6, 5, 0] and values[0, -1, -1, -1] == 16
    image.SetSpacing(1, 1, 1)
    image.SetDirectionMatrix(1, 0.5, 0, 0, 1, 0, 0, 0, 1)
    (tetrahedra := filters.vtkDataSetTriangleFilter()).SetInputDataObject(image)
    tetrahedra.Update()
    fields, (volume,) = members(write_vtk(tmp_path / "mesh.vtu", tetrahedra.GetOutput()))
    x, y, z = np.moveaxis(fields.geometry(0).points(*np.indices(volume.shape)), -1, 0)
    assert np.isnan(volume).mean() == pytest.approx(2.5 / 8.5, abs=0.02)
    assert np.nanmax(np.abs(volume - (x + 1.5 * y + 3 * z))) < 1e-3


def test_vorticity_is_the_whole_curl_from_one_array_or_from_three():
    axes = {"z": np.array([0.0, 1, 3, 4]), "y": 0.5 * np.arange(5), "x": 2.0 * np.arange(6)}
    z, y, x = np.meshgrid(*axes.values(), indexing="ij")
    u, v, w = np.moveaxis(np.cross([1, 2, 2], np.stack([x, y, z], -1)), -1, 0)  # A rigid rotation.
    apart = xr.Dataset({n: ([*axes], c) for n, c in zip("uvw", (u, v, w), strict=True)}, axes)
    together = xr.DataArray(np.stack([u, v, w], -1), axes, [*axes, "component"])
    for flow in apart, together:
        assert members(flow, quantity="vorticity")[1] == pytest.approx(6)
    assert members(apart[["u", "v"]], quantity="vorticity")[1] == pytest.approx(4)
    assert members(apart, quantity="magnitude")[1][0] == pytest.approx(
        np.sqrt(u * u + v * v + w * w)
    )


def test_two_axes_that_could_be_z_are_refused():
    with pytest.raises(AtlasError, match="is z"):
        members(xr.DataArray(np.zeros((3, 3, 6, 6)), dims=("depth", "height", "y", "x")))
