"""Fields on meshes: resampled for maps, on their vertices for tracks, and their other arrays."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.spatial import ConvexHull

import morse_atlas as ma
from morse_atlas.core.fields.meshes import healpix_centres
from morse_atlas.core.fields.rereading import on_meshes, other_array
from morse_atlas.core.fields.surfaces import on_unit_sphere
from tests.readers.support import EAST, NORTH, write
from tests.support import grid, write_vtk

SLOPE = np.array([0.6, 0.0, 0.8])
LON, LAT = healpix_centres(8, in_rings=False)
NODES = on_unit_sphere(LON, LAT)
FACES = ConvexHull(NODES).simplices
CENTRES = NODES[FACES].mean(axis=1) / np.linalg.norm(NODES[FACES].mean(axis=1), axis=1)[:, None]
CLON, CLAT = np.arctan2(CENTRES[:, 1], CENTRES[:, 0]), np.arcsin(CENTRES[:, 2])
ON_NODES, ON_FACES = (np.array([at @ SLOPE, at @ SLOPE + 1]) for at in (NODES, CENTRES))
TOPOLOGY = {"cf_role": "mesh_topology", "node_coordinates": "a b", "face_node_connectivity": "c"}


def ugrid(location, faces=FACES, turned=False):
    values = ON_NODES if location == "node" else ON_FACES[:, : len(faces)]
    links = np.column_stack([faces + 1, np.full(len(faces), -9)])
    links = ("k face", links.T) if turned else ("face k", links)
    return {
        "mesh": ("", 0, TOPOLOGY | {"face_dimension": "face"}),
        "a": ("node", LON, EAST),
        "b": ("node", LAT, NORTH),
        "c": (*links, {"start_index": 1, "_FillValue": -9, "cf_role": "face_node_connectivity"}),
        "f": (f"time {location}", values, {"mesh": "mesh", "location": location}),
    }


def icon(kept=slice(None)):
    return {
        "clon": ("ncells", CLON[kept], {"units": "radian", "bounds": "clon_bnds"}),
        "clat": ("ncells", CLAT[kept], {"units": "radian", "bounds": "clat_bnds"}),
        "clon_bnds": ("ncells vertices", np.radians(LON[FACES[kept]])),
        "clat_bnds": ("ncells vertices", np.radians(LAT[FACES[kept]])),
        "f": ("time ncells", ON_FACES[:, kept]),
    }


def healpix(in_rings, **stated):
    values = on_unit_sphere(*healpix_centres(8, in_rings)) @ SLOPE
    mapping = {"grid_mapping_name": "healpix", **stated}
    return {"crs": ("", 0, mapping), "f": ("time cell", [values, values + 1])}


GLOBES = {
    "UGRID nodes": ugrid("node"),
    "UGRID faces": ugrid("face", turned=True),
    "ICON": icon(),
    "MPAS": {
        "lonCell": ("nCells", np.radians(LON)),
        "latCell": ("nCells", np.radians(LAT)),
        "cellsOnVertex": ("nVertices vertexDegree", FACES + 1),
        "f": ("Time nCells nVertLevels", ON_NODES[..., None]),
    },
    "CAM": {"lon": ("ncol", LON, EAST), "lat": ("ncol", LAT, NORTH), "f": ("time ncol", ON_NODES)},
    "HEALPix nested": healpix(False, healpix_nside=8, healpix_order="nest"),
    "HEALPix rings": healpix(True, refinement_level=3, indexing_scheme="ring"),
}


def misses(fields, row=0):
    """How far a member is from the slope that all the globes hold."""
    geometry = fields.geometry(row)
    return np.abs(fields.field(row) - on_unit_sphere(geometry.x, geometry.y[:, None]) @ SLOPE - row)


@pytest.mark.parametrize("kind", GLOBES)
def test_a_globe_is_resampled_for_maps_and_kept_for_tracks(kind):
    fields = ma.read_fields(write("a.nc", **GLOBES[kind]), array="f")
    geometry, native = fields.geometry(0), on_meshes(fields)
    assert geometry.is_spherical and geometry.periodic == (False, True)
    assert geometry.sides == pytest.approx([180, 360]) and misses(fields, 1).max() < 0.01
    surface = native.geometry(1).surface
    assert native.field(1)[0] == pytest.approx(surface.points @ SLOPE + 1, abs=1e-6)
    assert len(surface.triangles) == 2 * len(surface.points) - 4
    assert np.all(np.linalg.det(surface.points[surface.triangles]) > 0)


@pytest.mark.parametrize(
    "header",
    [
        GLOBES["CAM"] | {"area": ("ncol", LAT + 99)},
        healpix(False, healpix_nside=8.0, healpix_order="nest") | {"cell": ("cell", range(768))},
    ],
)
def test_what_describes_a_mesh_is_not_its_field(header):
    assert misses(ma.read_fields(write("a.nc", **header)), 1).max() < 0.01


def test_the_dates_of_icon_keep_their_part_of_the_day():
    time = "time", [20200101.25, 20200101.5], {"units": "day as %Y%m%d.%f"}
    dates = ma.read_fields(write("a.nc", time=time, **icon())).columns["Date"]
    assert dates.tolist() == ["2020-01-01 06:00", "2020-01-01 12:00"]


def test_healpix_pixels_are_those_of_the_reference_library():
    for in_rings, places in {
        False: [[45, 4.780192], [129.375, 41.810315], [315, -4.780192]],
        True: [[45, 84.149733], [225, 48.141208], [315, -84.149733]],
    }.items():
        found = np.transpose(healpix_centres(8, in_rings))[[0, 101, -1]]
        assert found == pytest.approx(np.array(places))


def test_arrays_without_dimensions_and_arrays_in_memory_may_list_places():
    np.savez("a.npz", lon=LON, lat=LAT, f=ON_NODES)
    array = xr.DataArray(ON_NODES, {"lon": ("n", LON), "lat": ("n", LAT)}, ("time", "n"))
    assert misses(ma.read_fields("a.npz"), 1).max() < 0.01
    assert misses(ma.read_fields(array), 1).max() < 0.01


def test_land_that_a_mesh_leaves_out_is_a_hole():
    fields = ma.read_fields(write("a.nc", **icon(np.abs(CLAT) > 0.3)))
    holes, north = np.isnan(fields.field(0)), np.abs(fields.geometry(0).y)
    assert holes[north < 15].all() and not holes[north > 30].any()


def test_a_region_across_the_date_line_keeps_its_bounds():
    fields = ma.read_fields(write("a.nc", **icon(CENTRES[:, 0] < -0.8)))
    assert 60 < fields.geometry(0).sides[1] < 80 and np.nanmax(misses(fields)) < 0.01


def test_a_ugrid_mesh_may_be_flat():
    y, x = np.random.default_rng(0).random((2, 50)) * 100 + 5e5
    fan = np.array([[0, k - 1, k] for k in range(2, 50)])
    flat = {"a": ("node", x, {"units": "m"}), "b": ("node", y, {"units": "m"})}
    flat["f"] = "node", x - y, {"mesh": "mesh", "location": "node"}
    fields = ma.read_fields(write("a.nc", **ugrid("node", fan) | flat))
    geometry = fields.geometry(0)
    assert np.nanmax(np.abs(fields.field(0) - geometry.x + geometry.y[:, None])) < 1e-4


def surface_file(stretch):
    from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

    source = pytest.importorskip("vtkmodules.vtkFiltersSources").vtkSphereSource()
    source.SetThetaResolution(40), source.SetPhiResolution(30), source.Update()
    points = vtk_to_numpy((data := source.GetOutput()).GetPoints().GetData())
    (values := numpy_to_vtk(2 * points @ SLOPE, deep=True)).SetName("f")
    data.GetPointData().AddArray(values)
    points[:] = points * [7, 7, 7 * stretch] + 3
    return write_vtk(Path("a.vtp"), data), points.copy()


def test_a_sphere_in_a_vtk_file_is_a_globe():
    pytest.importorskip("vtkmodules")
    fields = ma.read_fields(surface_file(1)[0])
    assert fields.geometry(0).is_spherical and misses(fields).max() < 0.01


def test_another_curved_surface_has_vertices_but_no_map():
    pytest.importorskip("vtkmodules")
    path, points = surface_file(2)
    fields = ma.read_fields(path)
    assert np.array_equal(on_meshes(fields).geometry(0).surface.points, points)
    with pytest.raises(ma.AtlasError, match="can be tracked"):
        fields.field(0)


def test_means_are_subtracted_on_the_mesh_too():
    fields = on_meshes(ma.read_fields(write("a.nc", **GLOBES["CAM"]), subtract="mean"))
    assert fields.field(1) == pytest.approx(np.full((1, len(LON)), 0.5))


@pytest.mark.parametrize("options", [{}, {"crop": 4}, {"volumes": True}])
def test_another_array_has_the_same_members(options):
    values = np.random.default_rng(0).random((2, 5, 8, 9))
    write("a.nc", f=("time z y x", values), g=("time z y x", -values, {"units": "K"}))
    fields = ma.read_fields("a.nc", array="f", **options).take(np.array([1, 0]))
    other = other_array(fields, "g")
    assert np.array_equal(other.field(0), -fields.field(0)) and other.stacks[0].units == "K"
    with pytest.raises(ma.AtlasError, match="one of 'f', 'g'"):
        other_array(fields, "h")


def test_another_array_of_slices_in_vtk_files():
    pytest.importorskip("vtkmodules")
    for z in range(3):
        write_vtk(Path(f"z{z}.vti"), grid(np.full((4, 5), z + 0.0), g=np.full((4, 5), 2.0 * z)))
    other = other_array(ma.read_fields("*.vti", array="f", volumes=True), "g")
    assert other.field(0)[:, 0, 0].tolist() == [0, 2, 4]
