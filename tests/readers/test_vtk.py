"""VTK's grids, pieces and meshes."""

from pathlib import Path

import numpy as np
import pytest
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkFiltersCore, vtkFiltersGeneral, vtkIOParallelXML

import morse_atlas as ma
from morse_atlas.filters.convert import add_columns, to_cells, to_geometry
from morse_atlas.filters.members import to_blocks
from morse_atlas.readers.vtk_data import points_of, rows_of
from morse_atlas.readers.vtk_meshes import filtered
from tests.readers.support import columns_of, fields_of
from tests.support import blocks, grid, smooth_fields, write_vtk

FIELDS = smooth_fields(6)
J, I = np.indices(FIELDS.shape[1:], float)  # noqa: E741
NODES = {
    "stretched": (0.1 * I, 0.01 * J**1.5, 0 * I),
    "mirrored and transposed": (-J, I, 0 * I),
    "sheared": (I + J / 3, J, 0 * I),
    "curved": ((9 + J) * np.cos(I / 9), (9 + J) * np.sin(I / 9), 0 * I),
    "upright": (I, 0 * I + 2, 3 * J),
}


def saved(data, name):
    return write_vtk(Path(name), data)


def structured(nodes, **arrays):
    data = model.vtkStructuredGrid()
    data.SetDimensions(*nodes[0].shape[::-1], 1)
    data.SetPoints(to_geometry(np.reshape(nodes, (3, -1)).T).GetPoints())
    flat = {name: values.reshape(-1, *values.shape[2:]) for name, values in arrays.items()}
    add_columns(data.GetPointData(), flat)
    return data


def unstructured(*parts):
    return filtered(vtkFiltersCore.vtkAppendFilter(), *parts)


def triangles(x, y, **arrays):
    from scipy.spatial import Delaunay

    corners = Delaunay(np.c_[x - x.min(), y - y.min()]).simplices
    mesh = to_geometry(np.c_[x, y], arrays)
    mesh.SetPolys(to_cells(corners.ravel(), np.full(len(corners), 3)))
    return mesh


def places(fields):
    geometry = fields.geometry(0)
    return geometry.points(*np.indices(geometry.shape))


@pytest.mark.parametrize("name", NODES)
def test_vorticity_uses_the_points_and_fields_lie_on_them(name):
    nodes = np.stack(NODES[name], -1)
    rotation = np.cross([0, 1, 0] if name == "upright" else [0, 0, 1], nodes)
    path = saved(structured(NODES[name], velocity=rotation, f=nodes @ [1, 2, 3]), "a.vts")
    assert np.allclose(fields_of(path, quantity="vorticity"), 2)
    block = to_blocks(ma.read_fields(path, array="f", crop=9), [4]).GetBlock(0)
    assert np.allclose(rows_of(block)["Field"], points_of(block) @ [1, 2, 3])


@pytest.mark.parametrize(
    ("direction", "upright"),
    [([1, 0, 0, 0, -1, 0], np.flipud), ([0, -1, 0, 1, 0, 0], lambda field: field.T[:, ::-1])],
)
def test_the_direction_matrix_counts(direction, upright):
    image = grid(FIELDS[0])
    image.SetOrigin(5, 6, 7)
    image.SetDirectionMatrix(*direction, 0, 0, 1)
    fields = ma.read_fields(saved(image, "a.vti"))
    assert np.array_equal(fields.field(0), upright(FIELDS[0]))
    assert np.allclose(places(fields)[[0, -1], [0, -1]].T.ravel(), image.GetBounds())


def test_a_ring_is_periodic():
    turn = 2 * np.pi * I / 31
    ring = structured(((9 + J) * np.cos(turn), (9 + J) * np.sin(turn), 0 * I), f=FIELDS[0])
    geometry = ma.read_fields(saved(ring, "a.vts")).geometry(0)
    assert geometry.periodic == (False, True) and geometry.shape == (24, 31)


def test_stored_times_come_before_names():
    for k, time in enumerate((0, 2, 0.5)):
        image = grid(FIELDS[k])
        add_columns(image.GetFieldData(), {"TimeValue": np.array([time], float)})
        saved(image, f"t_{k}.vti")
    assert columns_of("t_*.vti")["Time"] == [0, 0.5, 2]
    assert np.array_equal(fields_of("t_*.vti"), FIELDS[[0, 2, 1]])


def test_blanking_holds_in_either_association():
    data = structured((I[:5, :5], J[:5, :5], 0 * I[:5, :5]), p=I[:5, :5])
    add_columns(data.GetCellData(), {"c": np.arange(16.0)})
    data.BlankPoint(12)
    assert np.isnan(fields_of(saved(data, "a.vts"), array="c")[0, 1:3, 1:3]).all()
    assert np.isnan(fields_of("a.vts", array="c")).sum() == 4
    data.UnBlankPoint(12)
    for cell in (5, 6, 9, 10):
        data.BlankCell(cell)
    assert np.flatnonzero(np.isnan(fields_of(saved(data, "b.vts"), array="p"))).tolist() == [12]


def halves(kind):
    for start, stop in (0, 17), (16, 32):
        piece = grid(FIELDS[0][:, start:stop].copy())
        if kind == "origins":
            piece.SetOrigin(start, 0, 0)
        else:
            piece.SetExtent(start, stop - 1, 0, 23, 0, 0)
        if kind == "structured":
            piece = filtered(vtkFiltersGeneral.vtkImageDataToPointSet(), piece)
        yield unstructured(piece) if kind == "meshes" else piece


@pytest.mark.parametrize("kind", ["extents", "origins", "structured", "meshes"])
def test_pieces_are_one_member_and_blocks_are_not(kind):
    pieces, entries = model.vtkMultiPieceDataSet(), ""
    for number, piece in enumerate(halves(kind)):
        pieces.SetPiece(number, piece)
        entries += f'<DataSet timestep="3" part="{number}" file="{saved(piece, f"{number}.vtk")}"/>'
    assert np.array_equal(fields_of(saved(blocks(pieces), "a.vtm")), FIELDS[:1])
    assert len(ma.read_fields(saved(blocks(*halves(kind)), "b.vtm"))) == 2
    Path("a.pvd").write_text(f"<VTKFile><Collection>{entries}</Collection></VTKFile>")
    assert np.allclose(fields_of("a.pvd"), FIELDS[:1], atol=1e-5)


def test_a_changed_block_file_is_noticed():
    opened = ma.read_fields(saved(blocks(grid(FIELDS[0]), grid(FIELDS[1])), "a.vtm"))
    Path("a/a_1.vti").write_text("")
    with pytest.raises(ma.AtlasError, match=r"a_1\.vti: It has changed"):
        opened.field(1)


@pytest.mark.parametrize("thickness", [0.01, 500])
def test_a_slab_of_a_grids_cells_is_that_grid(thickness):
    slab = model.vtkImageData()
    slab.SetDimensions(33, 2, 25)
    slab.SetSpacing(1, thickness, 1)
    add_columns(slab.GetCellData(), {"p": FIELDS[0].ravel()})
    for path in saved(unstructured(slab), "a.vtu"), saved(slab, "a.vti"):
        assert np.array_equal(fields_of(path), FIELDS[:1])


@pytest.mark.parametrize("on_cells", [False, True])
@pytest.mark.parametrize("kind", ["triangles", "quads", "slab", "tilted"])
def test_a_mesh_is_sampled_where_it_lies_and_outside_is_a_hole(kind, on_cells):
    x, y, z = NODES["curved"]
    nodes = (x, 0.8 * y, 0.6 * y) if kind == "tilted" else (x + 4e5, y + 8e6, z)
    mesh = structured(nodes)
    if kind == "slab":
        layers = np.stack([points_of(mesh), points_of(mesh) + np.array([0, 0, 1])])
        mesh.SetDimensions(32, 24, 2)
        mesh.SetPoints(to_geometry(layers.reshape(-1, 3)).GetPoints())
    cutter = vtkFiltersGeneral.vtkDataSetTriangleFilter()
    mesh = filtered(cutter, mesh) if kind == "triangles" else unstructured(mesh)
    at = points_of(filtered(vtkFiltersCore.vtkCellCenters(), mesh) if on_cells else mesh)
    corner = points_of(mesh)[0]
    add_columns(mesh.GetAttributes(int(on_cells)), {"f": (at - corner) @ [1, 2, 0]})
    fields = ma.read_fields(saved(mesh, "a.vtu"))
    errors = fields.field(0) - (places(fields) - corner) @ [1, 2, 0]
    assert np.nanmedian(np.abs(errors)) < (0.2 if on_cells else 1e-4)
    area = 31 / 9 / 2 * (32**2 - 9**2) / (np.ptp(x) * np.ptp(y))
    assert np.isfinite(errors).mean() == pytest.approx(area, abs=0.01)


def test_a_solid_mesh_is_refused_with_the_remedy():
    with pytest.raises(ma.AtlasError, match=r"neither flat nor one cell thick\. Set volumes"):
        ma.read_fields(saved(unstructured(grid(FIELDS[:3])), "a.vtu"))


def test_a_grid_and_a_mesh_of_one_field_are_each_others_nearest():
    from scipy.ndimage import map_coordinates

    x, y = np.random.default_rng(0).uniform(-0.5, (31.5, 23.5), (3000, 2)).T
    for k, field in enumerate(FIELDS):
        saved(triangles(x, y, f=map_coordinates(field, [y, x], mode="nearest")), f"mesh_{k}.vtp")
        saved(grid(field), f"grid_{k}.vti")
    latents = ma.encode(ma.arc_images(ma.read_fields("grid_*", "mesh_*")))
    distances = np.linalg.norm(latents[:, None] - latents, axis=-1) + np.diag([np.inf] * 12)
    assert distances.argmin(axis=1).tolist() == [*range(6, 12), *range(6)]


def test_a_parallel_mesh_is_one_member():
    writer = vtkIOParallelXML.vtkXMLPUnstructuredGridWriter()
    writer.SetInputData(unstructured(grid(FIELDS[0])))
    writer.SetFileName("a.pvtu")
    writer.Write()
    assert np.array_equal(fields_of("."), FIELDS[:1])
