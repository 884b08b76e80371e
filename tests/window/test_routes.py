"""From File > Open to a result, in a window that no script has touched."""

import numpy as np
import pandas
import pytest

import morse_atlas as ma
from tests.blobs import blob_fields, straight
from tests.readers.support import EAST, NORTH, write
from tests.support import grid, write_vtk
from tests.window.driver import paraview

PATHS = straight(10, [(12, 12), (12, 48)], [(36, 48), (36, 21)])
FIELDS = blob_fields(PATHS, (48, 64), noise=0.001).astype(np.float32)
FIELD_FILE_READER, NETCDF_READER = 0, 2  # As rows of the list that ParaView offers.


@pytest.fixture(scope="module")
def shared_window(screen, tmp_path_factory):
    """No test here presses Explore, which would import paraview.simple as a script does."""
    with paraview(tmp_path_factory.mktemp("window")) as window:
        yield window


@pytest.fixture
def window(shared_window):
    yield shared_window
    shared_window.reset()


def write_steps(folder):
    folder.mkdir(exist_ok=True)
    return [write_vtk(folder / f"f_{step}.vti", grid(f)) for step, f in enumerate(FIELDS)]


def assert_same(saved, expected, names):
    found = pandas.read_csv(saved)
    for name in names:
        assert found[name].to_numpy() == pytest.approx(expected[name], rel=1e-3, abs=1e-2)
    return found


def test_a_series_of_images_becomes_a_map(window, tmp_path):
    files = write_steps(tmp_path)
    window.open(tmp_path)
    window.apply()
    window.run("Field Collection", "Arc Rasterizer", "Latent Encoder")
    window.add("Latent Projector")
    window.choose("Method", "p")
    window.apply()
    expected = ma.embed(files, method="pca").columns
    assert_same(window.save_data("map.csv"), expected, ["Time", "Maxima", "X", "Y"])


def test_a_pvd_becomes_tracks(window, tmp_path):
    steps = enumerate(write_steps(tmp_path / "steps"))
    entries = "".join(f'<DataSet timestep="{k / 2}" file="{file}"/>' for k, file in steps)
    (path := tmp_path / "run/run.pvd").parent.mkdir()
    path.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')
    window.open(path.parent)
    window.apply()
    window.run("Feature Tracker")
    expected = ma.track_features(path).points
    assert (
        assert_same(window.save_data("pvd.csv"), expected, ["Time", "X", "Y"])["Time"].max() == 4.5
    )


@pytest.mark.parametrize("reader", [FIELD_FILE_READER, NETCDF_READER])
def test_a_netcdf_file_becomes_dated_tracks_in_degrees(window, tmp_path, reader):
    path = write(
        tmp_path / "highs.nc",
        time=("time", 6.0 * np.arange(10), {"units": "hours since 2020-03-01"}),
        lat=("lat", np.arange(48.0), NORTH),
        lon=("lon", 100 + np.arange(64.0), EAST),
        height=("time lat lon", FIELDS, {"units": "m"}),
    )
    window.open(tmp_path)
    window.choose_reader(reader)
    window.apply()
    window.run("Feature Tracker")
    expected = ma.track_features(path).points
    found = assert_same(window.save_data(f"nc{reader}.csv"), expected, ["Time", "X", "Y", "Area"])
    assert found["Date"][1] == "2020-03-01 06:00" and found["X"].min() > 100


def test_a_table_of_points_shows_its_loop(window, tmp_path):
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 200)
    ring = np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.08, (200, 2))
    pandas.DataFrame(ring, columns=["a", "b"]).to_csv(tmp_path / "ring.csv", index=False)
    window.open(tmp_path)
    window.apply()
    window.run("Topological Denoise", "Persistence Barcode")
    bars = pandas.read_csv(window.save_data("bars.csv"))
    assert bars["Dimension"][bars["Significant"] == 1].tolist() == [0, 1]


def test_a_logged_error_fails_a_test(window, tmp_path):
    write_steps(tmp_path)
    window.open(tmp_path)
    window.apply()
    with pytest.raises(AssertionError, match="logged an error: Latent Encoder: The input has no"):
        window.run("Latent Encoder")
