"""The formats that VTK's own readers open, and the step that prepares any VTK data."""

import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkFiltersGeneral import vtkTransformFilter

import morse_atlas as ma
from morse_atlas.filters.convert import add_columns, to_array
from morse_atlas.readers.vtk_data import points_of
from morse_atlas.readers.vtk_meshes import filtered
from tests.readers.support import columns_of, fields_of, places_of
from tests.readers.vtk_writers import FIELDS, TIMES, WRITERS, cells, mesh
from tests.support import blocks, grid, write_vtk

pytestmark = pytest.mark.filterwarnings("error:.*[Dd]eprecated (method|since):DeprecationWarning")

FIELD = FIELDS[0]


def saved(data, name):
    return write_vtk(Path(name), data)


def pieces(*parts):
    whole = model.vtkMultiPieceDataSet()
    for number, part in enumerate(parts):
        whole.SetPiece(number, part)
    return saved(blocks(whole), "pieces.vtm")


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_fields_and_times_also_after_pickling(name):
    pytest.importorskip("netCDF4", reason="the test writes with it")
    pytest.importorskip("h5py", reason="the test writes with it")
    WRITERS[name](Path(name))
    fields = pickle.loads(pickle.dumps(ma.read_fields(name)))
    assert np.allclose([fields.field(row) for row in (2, 0, 1)], FIELDS[[2, 0, 1]], atol=1e-5)
    times = None if name.endswith(("hdf", "mrc")) else TIMES
    assert columns_of(".").get("Time") == times
    assert places_of(name) == ({} if times else {"Slice": "level"})


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_of_another_kind_is_one_error(name):
    Path(name).write_text("Something else.\n" * 100)
    with pytest.raises(ma.AtlasError, match=name):
        fields_of(name)


def test_amr_is_one_field_in_which_the_finest_level_counts():
    def level(number, box):
        step, (x0, x1, y0, y1) = 0.5**number, box
        image = cells(np.zeros((y1 - y0 + 1, x1 - x0 + 1)), step=step)
        image.SetOrigin(x0 * step, y0 * step, 0)
        x, y, _ = points_of(filtered(vtkCellCenters(), image)).T
        is_covered = (number == 0) & (abs(x - 8) < 4) & (abs(y - 6) < 2)
        add_columns(image.GetCellData(), {"f": np.where(is_covered, 999, x + 2 * y)})
        return (
            f'<Block level="{number}" spacing="{step} {step} {step}"><DataSet index="0"'
            f' amr_box="{x0} {x1} {y0} {y1} 0 -1" file="{saved(image, f"{number}.vti")}"/></Block>'
        )

    Path("a.vthb").write_text(
        '<VTKFile type="vtkOverlappingAMR" version="1.1"><vtkOverlappingAMR origin="0 0 0"'
        f' grid_description="XY">{level(0, (0, 15, 0, 11))}{level(1, (8, 23, 8, 15))}'
        "</vtkOverlappingAMR></VTKFile>"
    )
    fields = ma.read_fields(".")
    geometry = fields.geometry(0)
    assert len(fields) == 1
    assert np.abs(fields.field(0) - geometry.x - 2 * geometry.y[:, None]).max() < 1.6


@pytest.mark.parametrize("on_cells", [False, True])
@pytest.mark.parametrize("form", ["images", "meshes", "pvti"])
def test_ghosts_yield_to_their_owners(form, on_cells):
    parts = []
    for start, stop, ghost in (0, 5, -1), (3, 8, 0):
        values, flags = FIELD[:, start:stop].copy(), np.zeros((6, 5), "u1")
        values[:, ghost], flags[:, ghost] = 99, 1
        parts.append(cells(values, start) if on_cells else grid(values))
        parts[-1].SetExtent(start, stop - 1 + on_cells, 0, 5 + on_cells, 0, 0)
        parts[-1] = mesh(parts[-1]) if form == "meshes" else parts[-1]
        add_columns(parts[-1].GetAttributes(int(on_cells)), {"vtkGhostType": flags.ravel()})
    if form == "pvti":
        kind = "PCellData" if on_cells else "PPointData"
        extents = [" ".join(map(str, part.GetExtent())) for part in parts]
        listed = (
            f'<Piece Extent="{extents[k]}" Source="{saved(parts[k], f"{k}.vti")}"/>' for k in (0, 1)
        )
        Path("a.pvti").write_text(
            f'<VTKFile type="PImageData"><PImageData WholeExtent="0 {7 + on_cells} 0 {5 + on_cells}'
            f' 0 0" Origin="0 0 0" Spacing="1 1 1"><{kind}><PDataArray type="Float32" Name="f"/>'
            f'<PDataArray type="UInt8" Name="vtkGhostType"/></{kind}>{"".join(listed)}'
            "</PImageData></VTKFile>"
        )
    assert np.array_equal(fields_of("a.pvti" if form == "pvti" else pieces(*parts)), [FIELD])


def test_a_cut_leaves_no_trace_in_a_meshs_cell_data():
    from vtkmodules.vtkCommonTransforms import vtkTransform

    def turned(data):
        (turn := vtkTransform()).RotateZ(30)
        (turning := vtkTransformFilter()).SetTransform(turn)
        return filtered(turning, mesh(data))

    cut = mesh(*(turned(cells(FIELD[:, x : x + 4].copy(), x)) for x in (0, 4)))
    assert cut.GetNumberOfPoints() == 70
    whole = fields_of(saved(turned(cells(FIELD)), "whole.vtu"))
    assert np.allclose(fields_of(saved(cut, "cut.vtu")), whole, atol=1e-6, equal_nan=True)


@pytest.mark.parametrize("on_cells", [False, True])
@pytest.mark.parametrize("as_mesh", [False, True])
def test_a_gap_between_pieces_is_a_hole(as_mesh, on_cells):
    parts = [cells(FIELD) if on_cells else grid(FIELD) for _ in range(2)]
    parts[1].SetOrigin(16, 0, 0)
    (field,) = fields_of(pieces(*map(mesh, parts) if as_mesh else parts))
    is_hole = np.isnan(field).all(axis=0)
    assert (
        is_hole.mean() == pytest.approx(1 / 3, abs=0.06) and not np.isnan(field[:, ~is_hole]).any()
    )


def test_blanking_counts_on_a_mesh_as_on_its_grid():
    image, is_valid = cells(FIELD), np.arange(63) != 30
    add_columns(
        image.GetPointData(), {"p": np.arange(63.0), "vtkValidPointMask": is_valid.astype("i1")}
    )
    for array, holes in ("p", 1), ("f", 4):
        found = fields_of(saved(mesh(image), "a.vtu"), array=array)
        assert np.isnan(found).sum() == holes
        assert np.array_equal(found, fields_of(saved(image, "a.vti"), array=array), equal_nan=True)


def test_boundaries_are_no_members_as_blocks_or_as_cells():
    wall = model.vtkImageData()
    wall.SetDimensions(9, 1, 1)
    add_columns(wall.GetCellData(), {"f": np.full(8, 99, "f4")})
    for name, data in (
        ("a.vtm", blocks(mesh(wall), mesh(cells(FIELD)))),
        ("a.vtu", mesh(wall, cells(FIELD))),
    ):
        assert np.array_equal(fields_of(saved(data, name)), [FIELD])


def test_the_blocks_of_two_files_are_independent():
    for name in "a.vtm", "b.vtm":
        saved(blocks(grid(FIELDS[0]), grid(FIELDS[1])), name)
    columns = ma.read_fields(".").columns
    assert len({*zip(*map(columns.get, columns.named("run")), strict=True)}) == 4


def test_normals_are_no_field_and_no_flow_unless_they_are_named():
    image = cells(FIELD)
    image.GetPointData().SetNormals(to_array("n", np.tile([0.0, 0, 2], (63, 1))))
    for quantity in "scalar", "magnitude":
        assert np.allclose(abs(fields_of(saved(image, "a.vti"), quantity=quantity)), abs(FIELD))
    assert np.all(fields_of("a.vti", array="n") == 2)


def test_a_text_file_that_ends_anywhere_in_its_values_is_refused():
    whole = saved(grid(FIELD), "a.vtk").read_text().rstrip()
    for cut in range(20, 60):
        Path("a.vtk").write_text(whole[:-cut])
        with pytest.raises(ma.AtlasError, match=r"a\.vtk"):
            fields_of("a.vtk")
    Path("a.vtk").write_text(whole)
    assert np.allclose(fields_of("a.vtk"), [FIELD], atol=1e-5)


def test_a_far_point_that_no_cell_uses_changes_nothing():
    (image := grid(FIELD)).SetDirectionMatrix(1, 0.5, 0, 0, 1, 0, 0, 0, 1)
    whole = fields_of(saved(data := mesh(image), "a.vtu"))
    (
        data.GetPoints().InsertNextPoint(1e6, 1e6, 1e6),
        data.GetPointData().GetArray("f").InsertNextValue(0),
    )
    assert np.array_equal(fields_of(saved(data, "a.vtu")), whole, equal_nan=True)


def test_numbered_volumes_are_steps_but_their_slices_need_a_pattern():
    for step in 1, 2:
        saved(grid(FIELDS), f"f_{step}.vti")
    assert columns_of("*.vti", volumes=True)["Time"] == [1, 2]
    assert columns_of("f_{time}.vti")["Time"] == [1, 1, 1, 2, 2, 2]
    with pytest.raises(ma.AtlasError, match="may be runs or steps"):
        ma.read_fields("*.vti")


def test_a_component_may_be_named_as_its_file_names_it():
    saved(grid(np.stack([FIELDS[:1], -FIELDS[:1], 0 * FIELDS[:1]], -1), "vel"), "a.vti")
    assert np.array_equal(fields_of("a.vti", array="vel_y"), -FIELDS[:1])


def test_xdmf_may_spell_its_namespace_as_dolfinx_does_and_loses_no_step():
    WRITERS["a.xdmf"](path := Path("a.xdmf"))
    text = path.read_text()
    path.write_text(text.replace("http:", "https:"))
    assert np.allclose(fields_of(path), FIELDS, atol=1e-5)
    path.write_text(text.replace('Value="4"', 'Value="1"'))
    with pytest.raises(ma.AtlasError, match="3 steps would give 2 members"):
        ma.read_fields(path)


def test_xdmf_gives_an_array_only_at_the_times_that_hold_it():
    WRITERS["a.xdmf"](path := Path("a.xdmf"))
    text = path.read_text()
    path.write_text(text.replace('<Attribute Name="f"', '<Attribute Name="g"', 1))
    assert columns_of(path, array="f")["Time"] == [*TIMES[1:]]
    path.write_text(re.sub('<Grid Name="f".*?>|</Grid>(?=<Grid Name="mesh")', "", text))
    with pytest.raises(ma.AtlasError, match="temporal collection"):
        ma.read_fields(path)


def test_openfoam_is_read_from_its_parts_at_the_times_that_hold_the_field():
    Path("processor0").mkdir()
    for path in "a.foam", "processor0/a.foam":
        WRITERS["a.foam"](Path(path))
    for time in TIMES:
        shutil.rmtree(str(time))
    Path("processor0/4/g").write_text(
        Path("processor0/4/f").read_text().replace("object f", "object g")
    )
    assert np.allclose(fields_of("a.foam", array="f"), FIELDS, atol=1e-5)
    assert columns_of("a.foam", array="g")["Time"] == [4]


def test_the_steps_of_vtkhdf_are_all_read_or_refused():
    h5py = pytest.importorskip("h5py", reason="the test writes with it")
    WRITERS["a.hdf"]("a.hdf")
    with h5py.File("a.hdf", "a") as file:
        del file["VTKHDF/PointData/f"]
        file["VTKHDF/PointData/f"], file["VTKHDF/Steps/Values"] = [FIELDS, -FIELDS], [0.5, 2]
        file["VTKHDF/Steps"].attrs["NSteps"], file["VTKHDF"].attrs["Version"] = 2, [2, 0]
    try:
        assert np.allclose(fields_of("a.hdf", volumes=True), [FIELDS, -FIELDS])
    except ma.AtlasError as error:
        assert "2 steps would give 1 member." in str(error)


def test_solutions_of_cgns_that_no_time_points_to_are_refused():
    pytest.importorskip("h5py", reason="the test writes with it")
    WRITERS["a.cgns"]("a.cgns", has_pointers=False)
    with pytest.raises(ma.AtlasError, match="3 solutions would give 1 member"):
        ma.read_fields("a.cgns")
