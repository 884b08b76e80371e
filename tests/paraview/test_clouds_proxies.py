import numpy as np
import pytest

import morse_atlas as ma
from benchmarks.denoise_cases import agreement, shape

QUICK = {"Level": 0.1}


@pytest.fixture
def rows(pv):
    """The columns on one port of a filter."""
    from morse_atlas.readers.vtk_data import rows_of

    def fetch(source, port=0, time=None):
        source.UpdatePipeline(time)
        return rows_of(source.GetClientSideObject().GetOutputDataObject(port))

    return fetch


@pytest.fixture
def betti(pv, rows):
    def count(source, **options):
        found = rows(pv.PersistenceBarcode(Input=source, **options), 2)
        return np.column_stack([found[name] for name in found if "Betti" in name]).tolist()

    return count


@pytest.fixture
def table(pv, tmp_path):
    """A circle beside a disc, in a CSV file with a text column."""
    path = tmp_path / "points.csv"
    lines = [
        f"{name},{x},{y}"
        for name, noise in (("circle", 0.15), ("disc", 0))
        for x, y in shape(name, noise)(1)[:400]
    ]
    path.write_text("\n".join(["kind,a,b", *lines]))
    return pv.CSVReader(FileName=[str(path)])


def test_the_filter_moves_what_python_moves(pv, rows):
    given = {"sigma": 0.6, "omega": 0.1, "step": 0.05, "iterations": 20}
    source = pv.NoisyShape(Noise=0.7, Dimension=5, Seed=3)
    properties = {name.title(): value for name, value in given.items()}
    moved = rows(pv.TopologicalDenoise(Input=source, StartRows=[5, 1, 7], **properties))
    assert moved["SourceRow"].tolist() == [5, 1, 7]
    expected = ma.denoise(shape("circle", 0.7, 5)(3), subset=[5, 1, 7], **given)
    assert np.allclose(moved["Coordinates"], expected)


def test_the_two_filters_replay_the_de_noising(pv, betti):
    from morse_atlas.views.scene import port

    given = {"Sigma": 0.4, "Omega": 0.1, "Step": 0.05, "Subset": 100, "Iterations": 200}
    blob = pv.TopologicalDenoise(Input=pv.NoisyShape(Shape="point", Noise=0.7), **given)
    assert betti(blob) == betti(port(blob, "Points")) == [[1, 0]]
    assert betti(pv.TopologicalDenoise(Input=pv.NoisyShape()), **QUICK) == [[1, 1]]


def test_a_data_sets_own_points_are_used(pv, betti):
    ring = pv.Disk(InnerRadius=0.9, OuterRadius=1, CircumferentialResolution=100)
    assert betti(pv.TopologicalDenoise(Input=ring), **QUICK) == [[1, 1]]


def test_thresholded_points_can_be_de_noised_and_judged(pv, rows, betti):
    densest = pv.DensityThreshold(Input=pv.NoisyShape(Noise=0.1), Percent=80)
    assert len(rows(densest)["SourceRow"]) == 800
    assert betti(densest, **QUICK) == [[1, 1]]
    assert betti(pv.TopologicalDenoise(Input=densest), **QUICK) == [[1, 1]]


def test_groups_are_judged_apart(pv, rows, betti, table):
    moved = pv.TopologicalDenoise(Input=table, Columns=["a", "b"], GroupBy="kind")
    assert list(rows(moved)) == ["SourceRow", "kind", "a", "b"]
    assert np.array_equal(rows(moved)["kind"] == "disc", rows(moved)["SourceRow"] >= 400)
    assert betti(moved, Level=0.05) == [[1, 1], [1, 0]]


def test_each_bar_is_a_row_and_a_line(pv, rows):
    barcode = pv.PersistenceBarcode(Input=pv.NoisyShape(Noise=0.1, Count=400), **QUICK)
    bars, lines = rows(barcode), barcode.GetClientSideObject().GetOutputDataObject(1)
    assert lines.GetNumberOfLines() == len(bars["Birth"])
    (loop,) = np.flatnonzero((bars["Dimension"] == 1) & (bars["Significant"] == 1))
    assert lines.GetCell(loop).GetBounds()[:2] == (bars["Birth"][loop], bars["Death"][loop])
    assert rows(barcode, 3)["Colours"].std() > 0


def test_points_changed_after_de_noising_are_not_judged(pv, rows, vtk_warnings):
    from morse_atlas.views.scene import port

    moved = port(pv.TopologicalDenoise(Input=pv.NoisyShape()), "Points")
    bars = rows(pv.PersistenceBarcode(Input=pv.MaskPoints(Input=moved, OnRatio=2)))
    assert set(bars["Finding"]) == {"not judged"}
    assert "cannot be replayed" in vtk_warnings[0]
    twice = pv.PersistenceBarcode(Input=pv.DensityThreshold(Input=moved))
    assert set(rows(twice)["Finding"]) == {"not judged"}


def test_a_transform_moves_the_points_that_are_de_noised(pv, rows):
    shifted = pv.Transform(Input=pv.NoisyShape())
    shifted.Transform.Translate = [10, 0, 0]
    moved = rows(pv.TopologicalDenoise(Input=shifted))["Coordinates"]
    assert moved.mean(axis=0) == pytest.approx([10, 0, 0], abs=0.2)


def test_latents_are_judged_as_a_series_for_each_crop(pv, betti, data):
    crops = pv.FieldCollectionReader(FileNames=[str(data / "vortex_street")], Crop=50)
    arcs = pv.ArcRasterizer(Input=crops, ThresholdMode="Absolute", Threshold=0)
    moved = pv.TopologicalDenoise(Input=pv.LatentEncoder(Input=arcs), GroupBy="Crop")
    assert betti(moved, Level=0.2) == [[1, 1]] * 8


def test_iterations_play_as_time_steps(pv, rows):
    source = pv.NoisyShape()
    film = pv.TopologicalDenoise(Input=source, Iterations=5, Animate=1)
    film.UpdatePipelineInformation()
    assert list(film.TimestepValues) == [0, 1, 2, 3, 4, 5]
    for time in (0, 2, 5):
        expected = ma.denoise(rows(source)["Coordinates"], iterations=time)
        assert np.allclose(rows(film, time=time)["Coordinates"], expected)


def test_patches_of_photographs_lie_on_a_sphere(pv, rows):
    patches = pv.ImagePatches(Input=pv.SamplePhotographs(), PatchSize=5, PatchesPerImage=500)
    found = rows(patches)["Coordinates"]
    assert found.shape == (200, 24)
    assert np.allclose(np.linalg.norm(found, axis=1), 1)


def test_the_reader_reads_any_dimension(pv, rows, tmp_path):
    np.save(tmp_path / "points.npy", points := shape("circle", 0.1, 9)(0))
    reader = pv.PointCloudReader(FileName=str(tmp_path / "points.npy"))
    assert np.array_equal(rows(reader)["Coordinates"], points)


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"Sigma": 0}, "sigma must be"),
        ({"Sigma": -0.5}, "sigma must be"),
        ({"Columns": ["kind", "a"]}, "no numeric column 'kind'"),
        ({"GroupBy": "b", "Columns": ["a"]}, "limit is 100 groups"),
    ],
)
def test_bad_settings_give_one_line(pv, rows, table, one_error, properties, cause):
    assert not rows(pv.PersistenceBarcode(Input=pv.TopologicalDenoise(Input=table, **properties)))
    assert cause in one_error()


def test_each_group_gets_its_angles_and_lines(pv, rows, table):
    moved = pv.TopologicalDenoise(Input=table, Columns=["a", "b"], GroupBy="kind")
    barcode = pv.PersistenceBarcode(Input=moved)
    found = rows(barcode, 4)
    ring = found["kind"] == "circle"
    assert agreement(found["Angle"][ring], np.arctan2(found["b"], found["a"])[ring]) > 0.95
    assert np.isnan(found["Angle"][~ring]).all()
    assert np.array_equal(np.isfinite(rows(barcode, 5)["LoopAngle"]), found["Loop"] > 0)
    assert barcode.GetClientSideObject().GetOutputDataObject(6).GetNumberOfLines() == 1


def test_the_angle_of_a_camera_reaches_the_map_and_its_gallery(pv, rows, data):
    from morse_atlas.figures.colours import cyclic_columns
    from morse_atlas.filters.results import map_from
    from morse_atlas.views.scene import port

    pictures = pv.FieldCollectionReader(FileNames=[str(data / "periodicPicture.cdb")])
    moved = pv.TopologicalDenoise(Input=pv.LatentEncoder(Input=pv.ArcRasterizer(Input=pictures)))
    projector = pv.LatentProjector(Input=port(pv.PersistenceBarcode(Input=moved), "Angles"))
    assert agreement(rows(projector)["Angle"], np.linspace(0, 2 * np.pi, 100)) > 0.9
    scatter = map_from(projector.GetClientSideObject().GetOutputDataObject(1))
    assert len(scatter.arcs.images) == 100
    assert cyclic_columns(scatter.columns) == ["Angle"]
