"""A file through ParaView's own reader, and through ours."""

import sys
from functools import partial

import numpy as np
import pytest
import tifffile
from PIL import Image

import morse_atlas as ma
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.units import Units
from morse_atlas.filters.records import attached
from morse_atlas.readers.vtk_data import leaves, points_of, rows_of
from morse_atlas.readers.vtk_meshes import filtered
from tests.readers import vtk_writers
from tests.readers.support import EAST, NORTH, fields_of, write
from tests.support import (
    blocks,
    dice,
    grid,
    output,
    smooth_fields,
    source_of,
    stack,
    table,
    write_vtk,
)

FIELDS = smooth_fields(5)
BYTES = (128 + 200 * FIELDS).clip(0, 255).astype(np.uint8)
EXACT = {"ThresholdMode": "Absolute", "Threshold": 0}


def mirrored(path):
    image = grid(FIELDS[0])
    image.SetDirectionMatrix(0, 1, 0, -1, 0, 0, 0, 0, 1)
    write_vtk(path, image)


def mesh(path):
    from vtkmodules.vtkFiltersGeneral import vtkClipDataSet

    clip = vtkClipDataSet()
    clip.SetValue(-0.1)
    write_vtk(path, filtered(clip, grid(FIELDS[0])))


def netcdf(path):
    import netCDF4

    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        for name, units, values in (
            ("time", "days since 2000-01-01", range(5)),
            ("lat", "degrees_north", np.linspace(60, -55, 24)),
            ("lon", "degrees_east", np.arange(32) * 11.25),
        ):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
            file[name].units = units
        land = np.ma.masked_greater(FIELDS, 0.2)
        file.createVariable("f", "f4", ("time", "lat", "lon"), fill_value=1e20)[:] = land


def parts(path):
    for part, columns in enumerate((slice(0, 17), slice(16, 32))):
        piece = grid(FIELDS[0, :, columns].copy())
        piece.SetOrigin(columns.start, 0, 0)
        write_vtk(path.with_name(f"{part}.vti"), piece)
    entries = "".join(f'<DataSet timestep="0" part="{k}" file="{k}.vti"/>' for k in (0, 1))
    path.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')


WRITERS = {
    "a.png": lambda path: Image.fromarray(BYTES[0]).save(path),
    "a.jpg": lambda path: Image.fromarray(BYTES[0]).save(path),
    "a.tif": lambda path: tifffile.imwrite(path, BYTES[0]),
    "float.tif": lambda path: tifffile.imwrite(path, FIELDS[0]),
    "stack.tif": lambda path: tifffile.imwrite(path, BYTES),
    "bottom.tif": lambda path: tifffile.imwrite(path, BYTES[0], extratags=[(274, "H", 1, 4)]),
    "a.vti": mirrored,
    "a.vtu": mesh,
    "a.nc": netcdf,
    "a.pvd": parts,
}


@pytest.mark.parametrize("name", WRITERS)
def test_both_readers_give_the_same_arcs_also_through_a_calculator(pv, tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    reader = pv.NetCDFReader(FileName=[str(path)]) if name == "a.nc" else pv.OpenDataFile(str(path))
    reader.UpdatePipeline()
    arrays = reader.PointData.keys() or reader.CellData.keys()
    where = "Point Data" if reader.PointData.keys() else "Cell Data"
    doubled = pv.Calculator(Input=reader, AttributeType=where, Function=f'2*"{arrays[0]}"')
    expected = ma.arc_images(ma.read_fields(path), threshold=0)
    for source in reader, doubled, pv.FieldCollection(Input=doubled):
        assert dice(stack(pv.ArcRasterizer(Input=source, **EXACT))[0], expected) == 1


def collected(pv, source, **properties):
    """The member table and the fields that Field Collection makes of a source."""
    found = attached(output(pv.FieldCollection(Input=source, **properties)), Collection)
    return found.columns, np.array([found.field(row) for row in range(len(found))])


@pytest.mark.parametrize("name", ["a.xdmf", "a.e", "a.case", "a.foam", "a.vtkhdf", "a.mrc"])
def test_both_readers_give_the_same_fields_and_times(pv, tmp_path, name):
    vtk_writers.WRITERS[name](path := tmp_path / name)
    readers = {"a.xdmf": partial(pv.Xdmf3ReaderS, FileName=[str(path)])}
    readers["a.vtkhdf"] = partial(pv.VTKHDFReader, FileName=[str(path)])
    columns, fields = collected(pv, readers.get(name, partial(pv.OpenDataFile, str(path)))())
    assert np.allclose(fields, fields_of(path), atol=1e-6)
    assert np.array_equal(columns.get("Time"), ma.read_fields(path).columns.get("Time"))


def test_the_zones_of_a_cgns_file_are_one_field_through_either_reader(pv, tmp_path):
    from vtkmodules.vtkFiltersGeneral import vtkImageDataToPointSet

    field, path = vtk_writers.FIELDS[0].astype(float), tmp_path / "a.cgns"
    images = (vtk_writers.cells(field[:, x : x + 4].copy(), x) for x in (0, 4))
    zones = (vtk_writers.mesh(filtered(vtkImageDataToPointSet(), image)) for image in images)
    pv.SaveData(str(path), source_of(pv, blocks(*zones)))
    reader = pv.OpenDataFile(str(path))
    reader.CellArrayStatus = ["f"]
    assert np.allclose(fields_of(path), [field]) and np.allclose(collected(pv, reader)[1], [field])


@pytest.mark.parametrize(
    ("kind", "stated"),
    [
        ("f4", {"_FillValue": -999}),
        ("f8", {"missing_value": -999.0}),
        ("i2", {"_FillValue": -999, "scale_factor": 0.01, "add_offset": 3.0}),
        ("i2", {"valid_min": np.int16(0)}),
    ],
)
@pytest.mark.parametrize(
    "north", [NORTH, {"units": "m", "positive": "down"}, {"units": "hPa"}], ids=str
)
def test_fill_values_are_holes_through_paraviews_netcdf_reader(pv, tmp_path, kind, stated, north):
    stored = np.where(FIELDS[0] > 0.1, -999, BYTES[0]).astype(kind)
    along = {"j": ("j", np.arange(24.0), north), "i": ("i", np.arange(32.0), EAST)}
    path = write(tmp_path / "a.nc", **along, f=("j i", stored, stated), g=("j i", FIELDS[1]))
    reader = pv.NetCDFReader(FileName=[str(path)], SphericalCoordinates=0)
    expected = fields_of(path, array="f")
    assert np.isnan(expected).sum() == np.count_nonzero(stored == -999) > 0
    assert np.allclose(collected(pv, reader, Array="f")[1], expected, equal_nan=True)
    for formula, values in ("2*f", 2 * expected), ("g", fields_of(path, array="g")):
        found = collected(pv, pv.Calculator(Input=reader, Function=formula))[1]
        assert np.allclose(found, values, equal_nan=True)


@pytest.mark.parametrize("spherical", [0, 1])
def test_paraviews_netcdf_reader_loses_no_dates_or_units(pv, tmp_path, spherical):
    path = write(
        tmp_path / "a.nc",
        valid=("valid", 6.0 * np.arange(5), {"units": "hours since 2020-03-01"}),
        lat=("lat", np.arange(24.0), NORTH),
        lon=("lon", np.arange(32.0), EAST),
        height=("valid lat lon", FIELDS, {"units": "m"}),
    )
    reader = pv.NetCDFReader(FileName=[str(path)], SphericalCoordinates=spherical)
    found = attached(output(pv.FieldCollection(Input=reader)), Collection)
    assert Units.of(found.provenance) == Units.of(ma.read_fields(path).provenance)
    assert found.columns["Date"][1] == "2020-03-01 06:00" and found.geometry(0).is_spherical
    assert np.array_equal(stack(pv.ArcRasterizer(Input=reader))[0], ma.arc_images(found))


def test_paraviews_netcdf_reader_needs_no_netcdf4(pv, tmp_path, monkeypatch, vtk_warnings):
    netcdf(path := tmp_path / "a.nc")
    expected = fields_of(path)
    monkeypatch.setitem(sys.modules, "netCDF4", None)
    reader = pv.NetCDFReader(FileName=[str(path)], SphericalCoordinates=0)
    assert np.array_equal(collected(pv, reader)[1], expected, equal_nan=True)
    assert "Replace Fill Value With Nan" in vtk_warnings[0]


def test_a_geotiffs_no_data_value_is_a_hole_through_paraviews_reader(pv, tmp_path):
    stored = np.where(FIELDS[0] > 0.1, np.float32(-9999), FIELDS[0])
    tifffile.imwrite(path := tmp_path / "a.tif", stored, extratags=[(42113, "s", 0, "-9999", True)])
    found = collected(pv, pv.OpenDataFile(str(path)))[1]
    assert np.isnan(found).any() and np.array_equal(found, fields_of(path), equal_nan=True)


def test_inputs_and_blocks_keep_their_roles(pv, tmp_path):
    path = write(tmp_path / "a.nc", f=("member pressure y x", FIELDS[:4].reshape(2, 2, 24, 32)))
    reader = pv.FieldCollectionReader(FileNames=[str(path)])
    roles = collected(pv, pv.OutputPort(reader, 1))[0].roles
    assert (roles["member"], roles["pressure"]) == ("run", "level")
    volume = source_of(pv, grid(FIELDS))
    twice = pv.FieldCollection(Input=[volume, source_of(pv, grid(FIELDS))])
    assert collected(pv, [twice, volume])[0].named("run") == ["Source", "Source_"]
    crops = [pv.FieldCollection(Input=source_of(pv, grid(f)), Crop=12) for f in FIELDS[:2]]
    columns = collected(pv, crops)[0]
    assert len({*zip(*map(columns.get, columns.named("run")), strict=True)}) == 2
    pairs = [source_of(pv, blocks(grid(FIELDS[0]), grid(FIELDS[k]))) for k in (1, 2)]
    assert collected(pv, pairs)[0].named("run") == ["Source", "Block"]


@pytest.mark.parametrize(
    ("names", "units", "width"),
    [(("y", "x"), ("m", "m"), 360), (("lat", "lon"), ("degrees_north", "degrees_east"), 30)],
    ids=["a channel as long as the equator", "a region of the globe"],
)
def test_both_readers_agree_on_whether_a_grid_is_on_the_sphere(pv, tmp_path, names, units, width):
    import netCDF4

    flow = np.random.default_rng(0).normal(size=(2, 40, width))
    with netCDF4.Dataset(path := tmp_path / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
        for name, unit, size in zip(names, units, flow.shape[1:], strict=True):
            file.createDimension(name, size)
            file.createVariable(name, "f8", name)[:] = np.arange(size)
            file[name].units = unit
        for name, speed in zip("uv", flow, strict=True):
            file.createVariable(name, "f4", names)[:] = speed
    reader = pv.NetCDFReader(FileName=[str(path)], SphericalCoordinates=0)
    arcs = pv.ArcRasterizer(Input=pv.FieldCollection(Input=reader, Quantity="Vorticity"))
    expected = ma.embed(path, quantity="vorticity", method="pca")
    assert stack(arcs)[1]["Range"] == pytest.approx(expected.columns["Range"], rel=1e-4)


@pytest.mark.parametrize("name", ["a.tif", "a.vti", "a.vtu"])
def test_fields_lie_on_their_input(pv, tmp_path, name):
    from vtkmodules.vtkFiltersCore import vtkProbeFilter

    WRITERS[name](path := tmp_path / name)
    reader = pv.OpenDataFile(str(path))
    for _, block in leaves(output(pv.FieldCollection(Input=reader, Crop=12, CropCount=3), 1)):
        (probe := vtkProbeFilter()).SetSourceData(output(reader))
        shown, below = rows_of(block)["Field"], rows_of(filtered(probe, block))
        known = np.isfinite(shown)
        assert np.allclose(below[reader.PointData.keys()[0]][known], shown[known], atol=1e-5)


def test_file_open_offers_our_reader(pv, tmp_path):
    for step in (3, 20):
        np.save(tmp_path / f"f_{step}.npy", FIELDS[0])
    reader = pv.OpenDataFile([str(path) for path in tmp_path.iterdir()])
    assert table(reader)["Time"].tolist() == [3, 20]
    # With this hint, ParaView would drop it from the Sources menu.
    assert (
        not pv.FieldCollectionReader().SMProxy.GetHints().FindNestedElementByName("ReaderFactory")
    )


def test_ttks_arcs_on_a_periodic_grid_cross_the_seam_and_not_the_image(pv):
    from scipy.ndimage import binary_dilation, gaussian_filter

    from morse_atlas.views.scene import port
    from morse_atlas.views.ttk import load_ttk

    if not load_ttk():
        pytest.skip("needs a ParaView with the TopologyToolKit plugin")
    field = gaussian_filter(np.random.default_rng(0).normal(size=(64, 64)), 4, mode="wrap")
    torus = pv.TTKTriangulationManager(
        Input=source_of(pv, grid(field)), PeriodicityinAllDimensions=1
    )
    morse = pv.TTKMorseSmaleComplex(Input=torus, ScalarField=["POINTS", "f"], DebugLevel=0)
    assert np.ptp(points_of(output(morse, 1))[:, :2], axis=0).min() >= 63
    for arcs in ("descending", "ascending"):
        drawn = stack(pv.ArcRasterizer(Input=port(morse, "1-Separatrices"), Arcs=arcs))[0][0] == 1
        tiled = ma.arc_images(np.tile(field, (3, 3)), threshold=0, resolution=192, arcs=arcs)
        middle = tiled[0, 64:128, 64:128] == 1
        if arcs == "descending":
            assert dice(drawn, middle) > 0.995
        assert binary_dilation(middle, np.ones((3, 3)))[drawn].mean() > 0.97


def test_the_tsunami_is_in_order_through_either_reader(pv, data):
    from scipy.spatial.distance import cdist

    from benchmarks.stability import order_score

    path = data / "tsunami/tsunami.pvd"
    fields = pv.FieldCollection(Input=pv.OpenDataFile(str(path)))
    arcs = pv.ArcRasterizer(Input=fields)
    assert np.array_equal(stack(arcs)[0], ma.arc_images(ma.read_fields(path)))
    latents = table(pv.LatentEncoder(Input=arcs))["Latent"]
    assert order_score(cdist(latents, latents)) >= 0.9


@pytest.mark.parametrize("name", ["float.tif", "a.vti", "uneven.npz"])
def test_ttk_takes_crops_where_they_lie(pv, tmp_path, name):
    from morse_atlas.views.scene import port
    from morse_atlas.views.ttk import load_ttk

    if not load_ttk():
        pytest.skip("needs a ParaView with the TopologyToolKit plugin")
    uneven = partial(np.savez, f=FIELDS[0], x=100 + np.arange(32) ** 1.02)
    WRITERS.get(name, uneven)(path := tmp_path / name)
    crops = pv.FieldCollection(Input=pv.OpenDataFile(str(path)), Crop=20, CropCount=3)
    morse = pv.TTKMorseSmaleComplex(
        Input=port(crops, "Fields"), ScalarField=["POINTS", "Field"], DebugLevel=0
    )
    theirs = stack(pv.ArcRasterizer(Input=port(morse, "1-Separatrices"), Resolution=20))[0]
    ours = stack(pv.ArcRasterizer(Input=crops, Resolution=20, **EXACT))[0]
    assert dice(theirs, ours) > (0.85 if name == "uneven.npz" else 0.999)
