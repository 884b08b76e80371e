"""Small files of the formats that VTK reads. Each holds `FIELDS`, at `TIMES` if it can."""

import numpy as np
import pytest
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkFiltersCore import vtkAppendFilter

from morse_atlas.filters.convert import add_columns
from morse_atlas.readers.vtk_meshes import filtered
from tests.support import smooth_fields

FIELDS, TIMES = smooth_fields(3, 6, 8), [0.5, 1, 4]


def mesh(*parts):
    return filtered(vtkAppendFilter(), *parts)


def cells(values, x=0, step=1.0, **more):
    """An image with these cell values, from cell x on."""
    image = model.vtkImageData()
    image.SetExtent(x, x + values.shape[1], 0, len(values), 0, 0)
    image.SetSpacing(step, step, step)
    add_columns(image.GetCellData(), {n: v.ravel() for n, v in ({"f": values} | more).items()})
    return image


def xdmf(path):
    """As FEniCS and meshio write it: a mesh without arrays, which each step includes."""

    def item(values, kind="Float"):
        shape, text = " ".join(map(str, values.shape)), " ".join(map(str, values.ravel()))
        return f'<DataItem Dimensions="{shape}" NumberType="{kind}" Format="XML">{text}</DataItem>'

    corners = np.arange(48).reshape(6, 8)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, 9, 8])
    shape = (
        f'<Topology TopologyType="Quadrilateral" NumberOfElements="35">{item(corners, "Int")}'
        f'</Topology><Geometry GeometryType="XY">{item(np.indices((6, 8))[::-1].reshape(2, -1).T)}'
        "</Geometry>"
    )
    included = """<xi:include xpointer="xpointer(//Grid[@Name='mesh']/*)"/>"""
    steps = "".join(
        f'<Grid>{included}<Time Value="{time}"/>'
        f'<Attribute Name="f" Center="Node">{item(f.ravel())}</Attribute></Grid>'
        for time, f in zip(TIMES, FIELDS, strict=True)
    )
    path.write_text(
        '<Xdmf Version="3.0" xmlns:xi="http://www.w3.org/2001/XInclude"><Domain><Grid Name="f"'
        f' GridType="Collection" CollectionType="Temporal">{steps}</Grid>'
        f'<Grid Name="mesh">{shape}</Grid></Domain></Xdmf>'
    )


def exodus(path):
    """Two materials, with a value for each element."""
    import netCDF4

    corners = np.arange(63).reshape(7, 9)[:-1, :-1, None] + np.array([1, 2, 11, 10])
    sizes = {"len_name": 33, "time_step": None, "num_dim": 2, "num_nodes": 63, "num_elem": 48}
    sizes |= {"num_el_blk": 2, "num_elem_var": 1}
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:

        def put(name, dimensions, values, /, **attributes):
            file.createVariable(name, values.dtype, dimensions.split())[:] = values
            file[name].setncatts(attributes)

        version, one = np.float32(5.1), np.int32(1)
        file.setncatts({"api_version": version, "version": version, "file_size": one, "title": "a"})
        file.floating_point_word_size = 8 * one
        for k in 1, 2:
            sizes |= {f"num_el_in_blk{k}": 24, f"num_nod_per_el{k}": 4}
        for name, size in sizes.items():
            file.createDimension(name, size)
        put("time_whole", "time_step", np.array(TIMES))
        put("eb_prop1", "num_el_blk", np.array([1, 2], "i4"), name="ID")
        put("eb_status", "num_el_blk", np.ones(2, "i4"))
        put("name_elem_var", "num_elem_var len_name", np.frombuffer(b"f" + bytes(32), "S1")[None])
        for name, along in zip("yx", np.indices((7, 9), float), strict=True):
            put(f"coord{name}", "num_nodes", along.ravel())
        for k, rows in (1, slice(3)), (2, slice(3, 6)):
            own, nodes = f"num_el_in_blk{k}", corners[rows].reshape(24, 4).astype("i4")
            put(f"connect{k}", f"{own} num_nod_per_el{k}", nodes, elem_type="QUAD4")
            put(
                f"vals_elem_var1eb{k}",
                f"time_step {own}",
                FIELDS[:, rows].reshape(3, 24) + np.zeros(1),
            )


def ensight(path):
    """The field in two parts, and a wall."""

    def lines(*values):
        return "".join(f"{value:12.5e}\n" for value in np.ravel(values))

    geometry, spans = "a\nb\nnode id off\nelement id off\n", [(6, 0, 5), (6, 4, 8), (1, 0, 8)]
    for part, (height, start, stop) in enumerate(spans, 1):
        y, x = np.mgrid[:height, start:stop]
        geometry += f"part\n{part:10}\np{part}\nblock\n{stop - start:10}{height:10}{1:10}\n"
        geometry += lines(x, y, 0 * x)
    path.with_suffix(".geo").write_text(geometry)
    for step, field in enumerate(FIELDS):
        parts = (
            f"part\n{k:10}\nblock\n{lines(field[:h, a:b])}" for k, (h, a, b) in enumerate(spans, 1)
        )
        path.with_name(f"f{step}").write_text("f\n" + "".join(parts))
    path.write_text(
        f"FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: {path.stem}.geo\nVARIABLE\n"
        "scalar per node: 1 f f*\nTIME\ntime set: 1\nnumber of steps: 3\nfilename start number: 0\n"
        f"filename increment: 1\ntime values: {' '.join(map(str, TIMES))}\n"
    )


def openfoam(path):
    """One cell thick, with uniform initial conditions."""

    def put(name, kind, body):
        (file := path.parent / name).parent.mkdir(parents=True, exist_ok=True)
        header = f"FoamFile {{ version 2.0; format ascii; class {kind}; object {file.name}; }}"
        file.write_text(f"{header}\n{body}\n")

    def listed(rows, form="{}"):
        texts = (form.format(" ".join(map(str, np.ravel(row)))) for row in rows)
        return f"{len(rows)}\n(\n" + "\n".join(texts) + "\n)"

    nodes, sides = np.arange(126).reshape(2, 7, 9), {}
    for cell, (j, i) in enumerate(np.ndindex(6, 8)):
        own = nodes[:, j : j + 2, i : i + 2].ravel()
        for face in "0462", "1375", "0154", "2673", "0231", "4576":
            corners = own[[*map(int, face)]]
            sides.setdefault(frozenset(corners), [corners]).append(cell)
    faces = sorted(sides.values(), key=lambda face: (-len(face), face[1:]))
    inner = sum(len(face) == 3 for face in faces)
    put(
        "constant/polyMesh/points",
        "vectorField",
        listed([p[::-1] for p in np.ndindex(2, 7, 9)], "({})"),
    )
    put("constant/polyMesh/faces", "faceList", listed([face[0] for face in faces], "4({})"))
    put("constant/polyMesh/owner", "labelList", listed([face[1] for face in faces]))
    put("constant/polyMesh/neighbour", "labelList", listed([face[2] for face in faces[:inner]]))
    walls = f"1 ( walls {{ type wall; nFaces {len(faces) - inner}; startFace {inner}; }} )"
    put("constant/polyMesh/boundary", "polyBoundaryMesh", walls)
    values = [f"nonuniform List<scalar> {listed(field.ravel())}" for field in FIELDS]
    for time, text in zip([0, *TIMES], ["uniform 0", *values], strict=True):
        edge = "boundaryField { walls { type zeroGradient; } }"
        put(
            f"{time}/f",
            "volScalarField",
            f"dimensions [0 0 0 0 0 0 0]; internalField {text}; {edge}",
        )
    path.touch()


def vtkhdf(path):
    import h5py

    with h5py.File(path, "w") as file:
        file["VTKHDF/PointData/f"] = FIELDS
        stated = {"Version": [1, 0], "WholeExtent": [0, 7, 0, 5, 0, 2], "Origin": np.zeros(3)}
        stated |= {"Spacing": np.ones(3), "Direction": np.eye(3).ravel()}
        file["VTKHDF"].attrs.update(stated, Type=np.bytes_("ImageData"))


def cgns(path, has_pointers=True):
    """A solution for each time, which only the pointers assign to it."""
    import h5py

    def describe(group, name, label, kind):
        group.attrs["name"], group.attrs["label"] = np.array(name, "S33"), np.array(label, "S33")
        group.attrs["type"], group.attrs["flags"] = np.array(kind, "S3"), np.ones(1, "i4")

    def node(parent, name, label, values=None):
        own = parent.create_group(name, track_order=True)
        kind = (
            "MT" if values is None else {"i1": "C1", "i4": "I4", "f4": "R4"}[values.dtype.str[1:]]
        )
        own.update({} if values is None else {" data": values})
        describe(own, name, label, kind)
        return own

    def text(*words):
        return np.array(words, "S32").view("i1").reshape(-1, 32)

    with h5py.File(path, "w", track_order=True) as file:
        describe(file, "HDF5 MotherNode", "Root Node of HDF5 File", "MT")
        file[" format"], file[" hdf5version"] = text("IEEE_LITTLE_32")[0, :15], text("1.12")[0]
        node(file, "CGNSLibraryVersion", "CGNSLibraryVersion_t", np.float32([4]))
        base = node(file, "b", "CGNSBase_t", np.int32([2, 2]))
        steps = node(base, "steps", "BaseIterativeData_t", np.int32([3]))
        node(steps, "TimeValues", "DataArray_t", np.float32(TIMES))
        zone = node(base, "z", "Zone_t", np.int32([[8, 6], [7, 5], [0, 0]]))
        node(zone, "ZoneType", "ZoneType_t", text("Structured")[0, :10])
        places = node(zone, "GridCoordinates", "GridCoordinates_t")
        for axis, along in zip("YX", np.indices((6, 8), "f4"), strict=True):
            node(places, f"Coordinate{axis}", "DataArray_t", along)
        names = "First", "Second", "Third"
        for name, field in zip(names, FIELDS, strict=True):
            node(node(zone, name, "FlowSolution_t"), "f", "DataArray_t", field.astype("f4"))
        if has_pointers:
            lists = node(zone, "ZoneIterativeData", "ZoneIterativeData_t")
            node(
                lists,
                "FlowSolutionPointers",
                "DataArray_t",
                text(*(f"{name:32}" for name in names)),
            )


def mrc(path):
    pytest.importorskip("mrcfile", reason="needs the extra mrc").new(
        path, FIELDS.astype("f4")
    ).close()


WRITERS = {
    "a.mrc": mrc,
    "a.xdmf": xdmf,
    "a.e": exodus,
    "a.cgns": cgns,
    "a.case": ensight,
    "a.foam": openfoam,
    "a.vtkhdf": vtkhdf,
    "a.hdf": vtkhdf,
}
