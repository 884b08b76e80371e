"""Arc Rasterizer's two paths against each other, on what TTK really put out."""

import numpy as np
import pytest
from scipy.ndimage import binary_dilation

import morse_atlas as ma
from benchmarks.peers.ttk import run_ttk, ttk_python
from morse_atlas.core.arcs.complexes import morse_complex
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields
from morse_atlas.readers.formats.vtk_files import read_vtk
from morse_atlas.readers.vtk_data import columns_of, points_of
from tests.support import blocks, dice, grid, output, smooth_fields, source_of, stack, write_vtk

RESOLUTIONS = (16, 50, 64, 100, 128)

needs_old_ttk = pytest.mark.skipif(not ttk_python(), reason="needs TTK 0.9.9: use ./run test")


def both_paths(pv, field, lines, threshold):
    from_field = pv.ArcRasterizer(Input=field, ThresholdMode="Absolute", Threshold=threshold)
    return from_field, pv.ArcRasterizer(Input=lines, Domain=field)


def case(pv, data, name, threshold):
    folder = data / "ttk_1.2_output"
    (path,) = folder.glob(f"{name}.field.*")
    reader = pv.XMLImageDataReader if path.suffix == ".vti" else pv.XMLPolyDataReader
    lines = pv.XMLPolyDataReader(FileName=str(folder / f"{name}.t{threshold}.vtp"))
    return reader(FileName=str(path)), lines


def assert_identical(paths):
    for resolution in RESOLUTIONS:
        for path in paths:
            path.Resolution = resolution
        ours, theirs = (stack(path)[0] for path in paths)
        assert ours.any() and ours.shape[-1] == resolution and np.array_equal(ours, theirs)


@pytest.mark.parametrize("name", ["em64", "flow_crop", "flow_world_units", "odd_37x23", "terraced"])
def test_unsimplified_arcs_are_those_of_ttk_1_2(pv, data, name):
    assert_identical(both_paths(pv, *case(pv, data, name, 0), 0))


@pytest.mark.parametrize(
    ("name", "threshold", "least"),
    [
        *((name, 0.04, 0.98) for name in ("blobs", "sine", "rotated_sine")),
        ("em64", 30, 0.9),
        ("flow_world_units", 0.01, 0.96),
        ("odd_37x23", 0.05, 0.95),
    ],
)
def test_simplified_arcs_are_near_those_of_ttk_1_2(pv, data, name, threshold, least):
    paths = both_paths(pv, *case(pv, data, name, threshold), threshold)
    assert dice(*(stack(path)[0] for path in paths)) >= least


def with_old_ttk(pv, fields, threshold, folder):
    _, files = run_ttk(fields, threshold, folder)
    field, lines = blocks(*map(grid, fields)), blocks(*map(read_vtk, files))
    return both_paths(pv, source_of(pv, field), source_of(pv, lines), threshold)


@needs_old_ttk
def test_unsimplified_arcs_are_those_of_ttk_0_9(pv, tmp_path):
    rng = np.random.default_rng(7)
    fields = [rng.integers(0, levels, rng.integers(3, 70, 2)) for levels in (2, 3, 9, 10**6) * 6]
    fields = [field.astype(np.float32) for field in (*fields, *smooth_fields(6, 51, 77))]
    assert_identical(with_old_ttk(pv, fields, 0, tmp_path))


@needs_old_ttk
def test_simplified_synth_is_near_ttk_0_9(pv, tmp_path):
    synth = synthetic_fields(SyntheticSettings(count=15, seed=11))
    paths = with_old_ttk(pv, synth.read(slice(0, 15)), 0.04, tmp_path)
    assert np.mean([*map(dice, *(stack(path)[0] for path in paths))]) >= 0.98


def test_a_mesh_is_drawn_over_its_bounds(pv, data):
    mesh, lines = case(pv, data, "triangle_mesh", 0)
    image = stack(pv.ArcRasterizer(Input=lines, Domain=mesh, Arcs="both", Resolution=32))[0][0]
    low, high = np.reshape(output(mesh).GetBounds()[:4], (2, 2)).T
    ends = output(lines).GetLines().GetConnectivityArray()
    segments = points_of(output(lines))[np.array(ends).reshape(-1, 2), :2].astype(float)
    along = np.linspace(0.001, 0.999, 500)[:, np.newaxis, np.newaxis]
    samples = (segments[:, 0] * (1 - along) + segments[:, 1] * along - low) / (high - low)
    x, y = np.minimum(samples * 32, 31).astype(int).T
    sampled = np.zeros_like(image)
    sampled[y, x] = 1
    assert dice(image, sampled) > 0.998


def test_ascending_arcs_run_beside_ttks(pv, data):
    paths = both_paths(pv, *case(pv, data, "blobs", 0.04), 0.04)
    for path in paths:
        path.Arcs = "ascending"
    ours, theirs = (stack(path)[0][0] == 1 for path in paths)
    assert binary_dilation(ours)[theirs].mean() > 0.9 and binary_dilation(theirs)[ours].mean() > 0.9


def test_separatrices_without_a_domain_are_refused(pv, data, one_error):
    field, lines = case(pv, data, "em64", 0)
    arcs = pv.ArcRasterizer(Input=lines)
    assert not output(arcs).GetNumberOfPoints() and "Domain input" in one_error()
    arcs.Domain = case(pv, data, "odd_37x23", 0)[0]
    assert not output(arcs).GetNumberOfPoints() and "leave the domain" in one_error()
    arcs.Domain = field
    assert stack(arcs)[0].any()


def test_time_steps_of_separatrices_are_members(pv, data):
    names = [str(data / f"ttk_1.2_output/em64.t{threshold}.vtp") for threshold in (0, 30)]
    field, last = case(pv, data, "em64", 30)
    images, columns = stack(
        pv.ArcRasterizer(Input=pv.XMLPolyDataReader(FileName=names), Domain=field)
    )
    assert columns["Time"].tolist() == [0, 1] and images[0].sum() > images[1].sum()
    assert np.array_equal(images[1:], stack(pv.ArcRasterizer(Input=last, Domain=field))[0])


@pytest.fixture
def ttk(pv):
    from morse_atlas.views.ttk import load_ttk

    if not load_ttk():
        pytest.skip("needs a ParaView with the TopologyToolKit plugin")
    return pv


@pytest.mark.parametrize("form", ["one", "blocks", "steps"])
def test_the_domain_is_found_upstream_of_live_ttk(ttk, tmp_path, form):
    from morse_atlas.views.scene import port

    fields = smooth_fields(1 if form == "one" else 5)
    names = [str(write_vtk(tmp_path / f"f{k}.vti", grid(f, "Field"))) for k, f in enumerate(fields)]
    source = ttk.XMLImageDataReader(FileName=names)
    source = port(ttk.FieldCollection(Input=source), "Fields") if form == "blocks" else source
    morse = ttk.TTKMorseSmaleComplex(Input=source, ScalarField=["POINTS", "Field"], DebugLevel=0)
    images, columns = stack(ttk.ArcRasterizer(Input=port(morse, "1-Separatrices")))
    assert np.array_equal(images, ma.arc_images(fields, threshold=0))
    assert form == "one" or columns["Time"].tolist() == [0, 1, 2, 3, 4]


@needs_old_ttk
def test_the_extrema_of_volumes_and_their_persistence_are_those_of_ttk(tmp_path):
    volumes = np.random.default_rng(0).random((3, 9, 11, 13), np.float32)
    for volume, path in zip(volumes, run_ttk(volumes, 0, tmp_path, "diagram")[1], strict=True):
        found = morse_complex(Collection.from_arrays(volume, True), 0, ArcSettings(threshold=0))
        diagram = read_vtk(path)
        pairs = columns_of(diagram.GetCellData())
        vertices = columns_of(diagram.GetPointData())["ttkVertexScalarField"]
        types = columns_of(diagram.GetPointData())["CriticalType"]
        for index, pair_type in (0, 0), (3, 2):
            ours = np.ravel_multi_index(
                found.points[found.types == index].T.astype(int), volume.shape
            )
            assert {*ours} == {*vertices[types == index]}
            theirs = np.sort(pairs["Persistence"][pairs["PairType"] == pair_type])
            assert np.sort(found.persistence[found.types == index])[:-1] == pytest.approx(
                theirs[: len(ours) - 1], abs=1e-6
            )
