import os
import pickle
import re
import struct
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from PIL import Image

import morse_atlas as ma
from tests.readers.support import fields_of
from tests.support import ROOT, blocks, grid, smooth_fields, write_vtk

h5py = pytest.importorskip("h5py", reason="needs the extra: pip install h5py")
netCDF4 = pytest.importorskip("netCDF4", reason="needs the extra: pip install netCDF4")

# 7 wide and 5 high, with the foot of the L at the lowest y.
L = np.zeros((5, 7), np.uint8)
L[:, 0] = L[0, :4] = 200
STACK = np.random.default_rng(0).integers(0, 256, (6, 20, 30), np.uint8)


def write_hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file.create_dataset(name, data=values, compression="gzip")


def write_plain_hdf5(path, stack):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["f"] = stack.astype(">i2")


def write_netcdf(path, model="NETCDF4", **arrays):
    with netCDF4.Dataset(path, "w", format=model) as file:
        for name, size in zip(
            ("tdim", "ydim", "xdim"), next(iter(arrays.values())).shape, strict=True
        ):
            file.createDimension(name, size)
        for name, values in arrays.items():
            file.createVariable(name, "f4", ("tdim", "ydim", "xdim"), fill_value=-999)[:] = values


def write_amira(path, values, size=None):
    count, height, width = size or values.shape[:3]
    kind = "float[2]" if values.ndim == 4 else "float"
    header = (
        f"# AmiraMesh BINARY-LITTLE-ENDIAN 2.1\n\ndefine Lattice {width} {height} {count}\n"
        f"Parameters {{\n BoundingBox 0 {(width - 1) / 2} 0 {height - 1} 15 23,\n}}\n"
        f"Lattice {{ {kind} Data }} @1\n\n# Data section follows\n@1\n"
    )
    path.write_bytes(header.encode() + values.astype("<f4").tobytes() + b"\n")


STACK_WRITERS = {
    "a.npy": np.save,
    "a.npz": np.savez_compressed,
    "stored.npz": lambda path, stack: np.savez(path, t=np.arange(6), f=stack),
    "plain.h5": write_plain_hdf5,
    "a.tif": lambda path, stack: tifffile.imwrite(path, stack[:, ::-1], photometric="minisblack"),
    "imagej.tif": lambda path, stack: tifffile.imwrite(
        path, stack[:, ::-1], imagej=True, truncate=True
    ),
    "a.h5": lambda path, stack: write_hdf5(path, f=stack),
    "a.nc": lambda path, stack: write_netcdf(path, f=stack),
    "classic.nc": lambda path, stack: write_netcdf(path, "NETCDF3_CLASSIC", f=stack),
    "cdf5.nc": lambda path, stack: write_netcdf(path, "NETCDF3_64BIT_DATA", f=stack),
    "a.am": write_amira,
    "a.vti": lambda path, stack: write_vtk(path, grid(stack)),
    "a.vtk": lambda path, stack: write_vtk(path, grid(stack.astype("f4"))),
}


@pytest.mark.parametrize("name", STACK_WRITERS)
def test_every_format_gives_the_same_stack(tmp_path, name):
    (folder := tmp_path / "données [1] $x").mkdir()
    STACK_WRITERS[name](folder / name, STACK)
    assert np.array_equal(fields_of(folder / name), STACK)
    assert np.array_equal(ma.arc_images(ma.read_fields(folder / name)), ma.arc_images(STACK))


@pytest.mark.parametrize("kept", [0, 0.02, 0.5, 0.9])
@pytest.mark.parametrize("name", [*STACK_WRITERS, "a.png", "a.jpg"])
def test_a_truncated_file_is_named(tmp_path, name, kept):
    path = tmp_path / name
    STACK_WRITERS.get(name, lambda path, stack: Image.fromarray(stack[0]).save(path))(path, STACK)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ma.AtlasError, match=re.escape(name)) as raised:
        fields_of(path)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("name", STACK_WRITERS)
def test_a_file_that_changes_after_opening_is_one_error(tmp_path, name):
    STACK_WRITERS[name](path := tmp_path / name, STACK)
    os.utime(path, (1, 1))
    opened = ma.read_fields(path)
    STACK_WRITERS[name](path, STACK[::-1].copy())
    with pytest.raises(ma.AtlasError, match=f"{name}: It has changed since it was opened"):
        opened.field(3)
    path.unlink()
    with pytest.raises(ma.AtlasError, match="no such file"):
        opened.field(4)


@pytest.mark.parametrize("name", STACK_WRITERS)
def test_pickled_copies_read_in_many_threads(tmp_path, name, capfd):
    STACK_WRITERS[name](tmp_path / name, STACK)
    sent = pickle.dumps(ma.read_fields(tmp_path / name))
    with ThreadPoolExecutor(6) as pool:
        read = pool.map(lambda row: pickle.loads(sent).field(row), [*range(6)] * 4)
        assert np.array_equal(list(read), np.tile(STACK, (4, 1, 1)))
    assert not capfd.readouterr().err


def test_a_zip_under_another_name_is_called_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "download.nc", "w") as archive:
        archive.writestr("data.nc", "CDF")
    with pytest.raises(ma.AtlasError, match=r"zip archive\. Unpack it"):
        ma.read_fields(tmp_path / "download.nc")


def test_plain_inputs_import_neither_xarray_nor_vtk(tmp_path):
    np.save(tmp_path / "a.npy", STACK)
    script = (
        "import sys, numpy, morse_atlas as ma;"
        "[ma.read_fields(x).field(0) for x in (sys.argv[1], 'synth:2', numpy.eye(4))];"
        "assert not {'xarray', 'pandas', 'vtkmodules', 'cftime'} & {*sys.modules}"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python_filters")}
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.npy"], check=True, env=environment)


@pytest.mark.parametrize("components_first", [False, True])
def test_two_components_are_one_member(tmp_path, components_first):
    u, v = smooth_fields(2)
    np.save(path := tmp_path / "uv.npy", np.stack([u, v], 0 if components_first else -1))
    assert np.allclose(fields_of(path, quantity="magnitude"), [np.hypot(u, v)])


@pytest.mark.parametrize("axes", ["xyt", "xcyt"])
def test_an_axis_of_length_one_needs_no_letter(tmp_path, axes):
    fields = smooth_fields(5)
    np.save(path := tmp_path / "a.npy", fields.T[:, np.newaxis])
    assert np.array_equal(fields_of(path, axes=axes), fields)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axes", ["rtyx", "yxtr", "txry"])
def test_the_option_axes_settles_any_layout(tmp_path, axes, order):
    runs = np.random.default_rng(0).random((5, 6, 7, 8))
    np.save(path := tmp_path / "a.npy", np.einsum(f"rtyx->{axes}", runs).copy(order))
    with pytest.raises(ma.AtlasError, match=r"Which of its axes is time\? Set axes"):
        ma.read_fields(path, slices_are_time=True)
    columns = ma.read_fields(path, axes=axes).columns
    assert np.array_equal(fields_of(path, axes=axes), runs[columns["Run"], columns["Time"]])


def test_coordinates_beside_an_array_label_it(tmp_path):
    np.savez(
        path := tmp_path / "a.npz",
        f=STACK.swapaxes(1, 2),
        x=np.arange(30),
        y=np.arange(20),
        t=np.arange(6) / 2,
    )
    assert np.array_equal(fields_of(path), STACK)
    assert ma.read_fields(path).columns["Time"][-1] == 2.5


def terabyte_npy(path):
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (250_000, 1000, 1000)}
        np.lib.format.write_array_header_1_0(file, header)


def terabyte_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("f", (250_000, 1000, 1000), "f4", chunks=True)


def terabyte_vtk(path):
    write_vtk(path, grid(STACK.astype("f4")))
    claims = {b"0 29 0 19 0 5": b"0 9999 0 9999 0 2499", b"30 20 6": b"10000 10000 2500"}
    text = path.read_bytes().replace(b"POINT_DATA 3600", b"POINT_DATA 250000000000")
    path.write_bytes(re.sub(b"|".join(claims), lambda match: claims[match[0]], text))


def terabyte_tiff(path):
    tifffile.imwrite(path, STACK[0], metadata=None)
    path.write_bytes(
        re.sub(
            b"([\0\1]\1\4\0\1\0\0\0)....",
            lambda m: m[1] + struct.pack("<I", 10**6),
            path.read_bytes(),
        )
    )


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", terabyte_npy),
        ("a.h5", terabyte_hdf5),
        ("a.vti", terabyte_vtk),
        ("a.vtk", terabyte_vtk),
        ("a.tif", terabyte_tiff),
        ("a.am", lambda path: write_amira(path, STACK, (250_000, 1000, 1000))),
    ],
)
def test_a_claimed_terabyte_is_refused_on_opening(tmp_path, name, write):
    write(tmp_path / name)
    with pytest.raises(ma.AtlasError, match=name):
        ma.read_fields(tmp_path / name)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_pictures_bottom_row_is_the_lowest_y(tmp_path, caplog, mode, suffix):
    caplog.set_level("INFO")
    Image.fromarray(L[::-1]).convert(mode).save(path := tmp_path / f"l{suffix}")
    assert np.array_equal(fields_of(path), [L])
    assert ("brightness" in caplog.text) == (mode != "L") or mode == "LA"


def test_sixteen_bits_are_kept(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**16, (9, 9), np.uint16)
    Image.fromarray(values[::-1]).save(tmp_path / "a.png")
    tifffile.imwrite(tmp_path / "a.tif", values[::-1], byteorder=">")
    assert np.array_equal(fields_of(tmp_path / "a.png", tmp_path / "a.tif"), [values, values])


@pytest.mark.parametrize("extent", [(0, 6, 0, 4, 0, 0), (3, 9, 2, 2, -1, 3), (5, 5, 1, 7, 2, 6)])
def test_any_plane_extent_and_spacing_keep_the_orientation(tmp_path, extent):
    image = grid(L)
    image.SetExtent(extent)
    image.SetSpacing(0.1, 3, 70)
    assert np.array_equal(fields_of(write_vtk(tmp_path / "l.vti", image)), [L])


def test_cell_data_and_rectilinear_grids_are_converted(tmp_path, caplog):
    from vtkmodules.vtkCommonDataModel import vtkRectilinearGrid

    from morse_atlas.filters.convert import to_array

    caplog.set_level("INFO")
    mesh = vtkRectilinearGrid()
    mesh.SetDimensions(8, 6, 1)
    mesh.SetXCoordinates(to_array("x", np.arange(8.0) ** 2))
    mesh.SetYCoordinates(to_array("y", -np.arange(6.0)))
    mesh.SetZCoordinates(to_array("z", np.zeros(1)))
    mesh.GetCellData().AddArray(to_array("f", L[::-1].ravel()))
    assert np.array_equal(fields_of(write_vtk(tmp_path / "l.vtr", mesh)), [L])
    assert "cell data" in caplog.text
    assert np.allclose(ma.read_fields(tmp_path / "l.vtr").geometry(0).x[:3], [0.5, 2.5, 6.5])


def test_a_pvd_gives_its_times(tmp_path):
    write_vtk(tmp_path / "late.vtm", blocks(grid(STACK[2]), grid(STACK[3])))
    write_vtk(tmp_path / "soon.vtm", blocks(grid(STACK[0]), grid(STACK[1])))
    entries = '<DataSet timestep="10" file="late.vtm"/><DataSet timestep="2.5" file="soon.vtm"/>'
    (tmp_path / "run.pvd").write_text(f"<VTKFile><Collection>{entries}</Collection></VTKFile>")
    assert np.array_equal(fields_of(tmp_path / "run.pvd"), STACK[:4])
    columns = ma.read_fields(tmp_path).columns
    assert columns["Time"].tolist() == [2.5, 2.5, 10, 10] and columns["Block"].tolist() == [
        0,
        1,
        0,
        1,
    ]


def test_several_inputs_are_told_apart(tmp_path):
    for folder in "BA":
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / "f.npy", STACK[:2])
    columns = ma.read_fields(tmp_path / "B/f.npy", tmp_path / "A/f.npy").columns
    assert columns["Source"].tolist() == ["B/f.npy"] * 2 + ["A/f.npy"] * 2


def test_cremi_needs_no_options(tmp_path):
    write_hdf5(
        path := tmp_path / "sample_A.hdf",
        **{"volumes/raw": STACK, "volumes/labels/ids": STACK.astype("u8") // 9},
    )
    assert np.array_equal(fields_of(path), STACK)


@pytest.mark.parametrize("name", STACK_WRITERS)
def test_an_array_that_is_named_must_exist(tmp_path, name):
    STACK_WRITERS[name](tmp_path / name, STACK)
    with pytest.raises(ma.AtlasError, match="There is no array 'speed'"):
        ma.read_fields(tmp_path / name, array="speed")


def test_candidate_arrays_are_listed(tmp_path):
    np.savez(path := tmp_path / "a.npz", first=STACK, second=STACK // 2, scale=np.ones(3))
    with pytest.raises(ma.AtlasError, match=r"one of 'first', 'second'\."):
        ma.read_fields(path)
    assert np.array_equal(fields_of(path, array="second"), STACK // 2)
    assert np.array_equal(
        fields_of(write_vtk(tmp_path / "a.vti", grid(L * 0, "a_Order", height=L))), [L]
    )


def test_vorticity_uses_the_spacing_in_every_layout(tmp_path):
    y, x = np.mgrid[:8, :12] * np.reshape([1, 0.5], (2, 1, 1))
    u, v = np.tile(3 * y, (2, 1, 1)), np.tile(-2 * x, (2, 1, 1))
    write_amira(tmp_path / "a.am", np.stack([u, v], axis=-1))
    image = grid(u, "u", v=v)
    image.SetSpacing(0.5, 1, 1)
    write_vtk(tmp_path / "a.vti", image)
    write_netcdf(tmp_path / "a.nc", u=u, v=2 * v)
    for name in ("a.am", "a.vti", "a.nc"):
        assert np.allclose(fields_of(tmp_path / name, quantity="vorticity"), 5)
    assert np.allclose(fields_of(tmp_path / "a.am"), np.hypot(u, v))
    assert ma.read_fields(tmp_path / "a.am").columns["Time"].tolist() == [15, 23]


def test_fill_values_are_holes(tmp_path):
    land = np.ma.masked_less(smooth_fields(2), -0.1)
    write_netcdf(tmp_path / "a.nc", depth=land)
    assert np.array_equal(np.isnan(fields_of(tmp_path / "a.nc")), land.mask)


def test_pickles_are_not_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.save(tmp_path / "a.npy", np.array([[Trap()]]))
    np.savez(tmp_path / "a.npz", np.array([[Trap()]]))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(ma.AtlasError, match=name):
            fields_of(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.filterwarnings("error::UserWarning")
def test_real_files(data):
    climate = ma.read_fields(data / "climate/eraint_uvz.nc", array="z")
    assert len(climate) == 6 and climate.columns["level"].tolist() == [200, 500, 850] * 2
    assert 45_000 < climate.field(1).mean() < 60_000  # The geopotential at 500 hPa.
    cinema = ma.read_fields(data / "periodicPicture.cdb").columns
    assert len(cinema["angle"]) == 100 and cinema["angle"][1] == 3.6
    assert fields_of(data / "amira/IsabelTemperature.am").shape == (1, 500, 500)
    tissue = ma.read_fields(data / "em_tissue/stack1", data / "em_tissue/stack2").columns
    assert tissue["Source"].tolist() == ["stack1"] * 8 + ["stack2"] * 8
