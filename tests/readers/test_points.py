import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.distance import cdist, pdist

import morse_atlas as ma
from morse_atlas.core.clouds.distance_matrices import as_points
from morse_atlas.core.clouds.settings import PointSettings
from morse_atlas.core.reporting import recorded
from morse_atlas.readers.points import read_point_table, read_points

POINTS = [[0.5, -1.25], [2.75, 1e-3], [-3.5, 4.0]]
ROWS = "0.5,-1.25\n2.75,1e-3\n-3.5,4\n"


def points_in(tmp_path, text, *columns):
    (tmp_path / "p.csv").write_bytes(text.encode())
    return read_points(tmp_path / "p.csv", columns)[0].tolist()


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "x,y\n" + ROWS,
        "\ufeffx,y\r\n" + ROWS.replace("\n", "\r\n"),
        "x;y\n" + ROWS.replace(",", ";").replace(".", ","),
        ROWS.replace(",", "\t").replace(".", ","),
        ROWS.replace(",", "   "),
        "# x y\n" + ROWS.replace(",", " "),
        'x,y\n"0,5","-1,25"\n"2,75","0,001"\n"-3,5",4\n',
        "Survey of 2026\n\nx,y\n" + ROWS,
        "Survey,\n,\nx,y\n" + ROWS + ",\n\n",
        "sep=;\nx;y\n" + ROWS.replace(",", ";"),
        "x, y,\n0.5, -1.25,\n\n2.75, 1e-3,\n-3.5, 4,\n",
        "id,x,y\n17,0.5,-1.25\n4,2.75,1e-3\n99,-3.5,4\n",
        "a,b,PointID,name\n0.5,-1.25,17,p\n2.75,1e-3,4,q\n-3.5,4,99,r\n",
        "x,y,label\n0.5,-1.25,0\n2.75,1e-3,0\n-3.5,4,1\n",
        "1,0.5,-1.25\n2,2.75,1e-3\n3,-3.5,4\n",
        ",0,1\n0,0.5,-1.25\n1,2.75,1e-3\n2,-3.5,4\n",
        "0,1\n" + ROWS,
        ROWS.replace("\n", "\r"),
        "x y\n" + ROWS.replace(",", " ").replace(".", ","),
        "  0.5  -1.25 \n  2.75 1e-3\n -3.5 4\n",
        "# Made on Monday, by hand, twice\n# x,y\n0.5,-1.25\n# a, b, c, d\n2.75,1e-3\n-3.5,4\n",
        "Position,,Who\nx,y,name\n0.5,-1.25,a\n2.75,1e-3,b\n-3.5,4,\n",
        "x,y,note\n0.50,\N{MINUS SIGN}1.25,\n02.75,1E-3,\n-3.5,+4,\n",
        "x,y,date\n0.5,-1.25,01.03.2024\n2.75,1e-3,02.03.2024\n-3.5,4,03.03.2024\n",
        "x,y,\n" + ROWS,
        "#,x,y\n1,0.5,-1.25\n2,2.75,1e-3\n3,-3.5,4\n",
        "water\nO 0.5 -1.25\nH 2.75 1e-3\nH -3.5 4\n",
        "x,y\n" + ROWS.replace("\n", ",\n"),
        '"x","y"\n"1",0.5,-1.25\n"2",2.75,1e-3\n"3",-3.5,4\n',
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, text):
    assert points_in(tmp_path, text) == POINTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("17,0.5,1.5\n4,2.5,1.5\n99,3.5,4.5\n", "'column1' holds whole numbers"),
        ("x;y\n1,234;5,678\n2,345;6,789\n", "decimal comma or a thousands separator"),
        ("x,y\n0.5,1.5\n2.5,oops\n3.5,4.5\n", "also 'oops'"),
        ("x,y\n0.5,1.5\n2.5\n3.5,4.5\n", "has 1 cells where the others have 2"),
        ("x y\n4,123 5,234\n3,001 4,500\n", "decimal comma or a thousands separator"),
        ("x;y\n0,5;1.200\n2,25;23.000\n", "decimal comma or a thousands separator"),
        ("x,y\n0.5,1.5 mm\n2.5,3.5 mm\n", "also '1.5 mm'"),
        ("x,y\nm,m\n" + ROWS, "also 'm'"),
        ("x,y\n0.5,1.5,2.5\n" + ROWS, "has 3 cells where the others have 2"),
        ("x,y\n0.5,1.5,2.5,3.5,4.5\n" + ROWS, "has 5 cells where the others have 2"),
        ("x,y\n" + ROWS + "1,2,3,4\n" + ROWS, "has 4 cells where the others have 2"),
        ('x,y\n0.5,1.5\n0.5,2.5\n0.5,2.5\n3.5,"1.5\n', "quote is never closed"),
        ("name,x\na,0.5\nb,1.5\nTotal,2.0\n", "sums up the others"),
        ("".join(f"{k / 10},{np.sin(k)}\n" for k in range(12)), "may be a time"),
        ("x,y\n", "no rows"),
        ("", "empty"),
        ("name\nfirst\nsecond\n", "No column holds coordinates"),
    ],
)
def test_an_ambiguous_table_is_named(tmp_path, text, cause):
    with pytest.raises(ma.AtlasError, match=f"p.csv: .*{cause}"):
        points_in(tmp_path, text)


def test_columns_can_be_chosen(tmp_path):
    assert points_in(tmp_path, "n,a\n7,0.5\n4,2.5\n", "a", "n") == [[0.5, 7], [2.5, 4]]


def test_other_formats_of_points(tmp_path):
    pytest.importorskip("vtkmodules", reason="needs VTK: use ./run test")
    from morse_atlas.filters.convert import to_points
    from tests.support import write_vtk

    np.save(tmp_path / "p.npy", POINTS)
    savemat(tmp_path / "p.mat", {"cloud": POINTS, "count": 3})
    write_vtk(tmp_path / "p.vtp", to_points(np.array(POINTS)))
    for name in ("p.npy", "p.mat", "p.vtp"):
        assert read_points(tmp_path / name)[0][:, :2].tolist() == POINTS
    savemat(tmp_path / "p.mat", {"a": POINTS, "b": POINTS})
    with pytest.raises(ma.AtlasError, match="one of 'a', 'b'"):
        read_points(tmp_path / "p.mat")


def test_one_column_may_have_decimal_commas(tmp_path):
    assert points_in(tmp_path, "x\n0,5\n3\n-1,25\n") == [[0.5], [3], [-1.25]]


def test_text_that_is_not_utf8_is_refused_with_the_remedy(tmp_path):
    for encoding in ("utf-16", "cp1252"):
        (tmp_path / "p.csv").write_text("x (µm),y\n" + ROWS, encoding=encoding)
        with pytest.raises(ma.AtlasError, match="Save it as CSV UTF-8"):
            read_points(tmp_path / "p.csv")


def test_labels_beside_points_keep_their_spelling(tmp_path):
    points_in(tmp_path, "x,y,group\n1.1,0.5,1.1\n1.10,2.5,1.10\n")
    points, others = read_points(tmp_path / "p.csv")
    assert points[:, 0].tolist() == [1.1, 1.1] and others["group"].tolist() == ["1.1", "1.10"]


TIMES = np.cumsum(np.random.default_rng(0).uniform(0.1, 1, 20))
CLOUD = np.random.default_rng(1).normal(size=(20, 3))


def timed(tmp_path, name, times=TIMES, **settings):
    rows = (f"{t},{x},{y}" for t, (x, y, _) in zip(times, CLOUD, strict=True))
    (tmp_path / "p.csv").write_text("\n".join([f"{name},x,y", *rows]), encoding="utf-8")
    table = read_point_table(tmp_path / "p.csv", PointSettings(**settings))
    ((_, data),) = table.groups(PointSettings(**settings))
    return data


@pytest.mark.parametrize(
    "name",
    [
        *("Time", "time", "TIME", "Time (s)", "time_ms", "Time [h]", "t", "T", "t (µs)", "t/s"),
        *("timestamp", "TimeStep", "elapsed time", "sim_time", "seconds", "Frame", "pseudotime"),
    ],
)
def test_a_time_is_no_coordinate_however_it_is_spelled(tmp_path, name):
    with recorded() as messages:
        data = timed(tmp_path, name)
    assert np.array_equal(data.points, CLOUD[:, :2]) and np.array_equal(data.times, TIMES)
    assert messages == [f"The coordinates are 'x', 'y'. The time is {name!r}."]
    data = timed(tmp_path, name, time_column="")
    assert data.points.shape[1] == 2 and data.times is None


@pytest.mark.parametrize("name", ["T", "t1", "tSNE_1", "t-SNE 2", "step size", "lifetime", "s"])
def test_other_names_are_coordinates(tmp_path, name):
    data = timed(tmp_path, name, CLOUD[:, 2])
    assert data.points.shape[1] == 3 and data.times is None


def test_dates_are_times(tmp_path):
    days = np.datetime64("2024-02-20") + np.arange(20)
    assert np.array_equal(timed(tmp_path, "date", days).times, 86400 * np.arange(20))


@pytest.mark.parametrize(
    "asked", [{"time_column": "Tiem"}, {"group_by": "Tiem"}, {"columns": ("x", "Tiem")}]
)
def test_a_column_that_is_asked_for_must_exist(tmp_path, asked):
    with pytest.raises(ma.AtlasError, match=r"no .*column 'Tiem'.*'Time', 'x', 'y'"):
        timed(tmp_path, "Time", **asked)


def test_the_columns_are_named_even_if_all_are_used(tmp_path):
    with recorded() as messages:
        points_in(tmp_path, "a,b\n" + ROWS)
    assert messages == ["The coordinates are 'a', 'b'."]


def test_hdf5_gives_a_matrix_and_the_vectors_beside_it(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "p.h5", "w") as file:
        file.update({"cells/pca": CLOUD, "kind": ["é", "b"] * 10, "version": 3, "axes": [1, 2, 3]})
    points, others = read_points(tmp_path / "p.h5")
    assert np.array_equal(points, CLOUD) and [*others] == ["kind"] and others["kind"][0] == "é"
    with h5py.File(tmp_path / "p.h5", "a") as file:
        file["umap"] = CLOUD[:, :2]
    with pytest.raises(ma.AtlasError, match="Set columns to one of 'cells/pca', 'umap'"):
        read_points(tmp_path / "p.h5")
    assert np.array_equal(read_points(tmp_path / "p.h5", ["/cells/pca"])[0], CLOUD)
    with h5py.File(tmp_path / "table.h5", "w") as file:
        file["rows"] = np.rec.fromarrays([TIMES, *CLOUD.T], names="time,x,y,z")
    assert np.array_equal(read_points(tmp_path / "table.h5")[0], CLOUD)


def test_vectors_of_one_length_are_a_table(tmp_path):
    savemat(tmp_path / "p.mat", {"t": TIMES, "x": CLOUD[:, 0], "y": CLOUD[:, 1]})
    assert np.array_equal(read_points(tmp_path / "p.mat")[0], CLOUD[:, :2])
    assert np.array_equal(read_points(tmp_path / "p.mat", ["y", "x"])[0], CLOUD[:, 1::-1])


def test_the_cell_cycle_is_read(data):
    points, others = read_points(data / "clouds/pallium_scVI_IPC.h5", ["scVI"])
    assert points.shape == (26625, 10) and others["CellClass"].dtype.kind == "U"


@pytest.mark.parametrize("form", ["bare", "named", "numbered", "whole", "triangle", "npy"])
def test_a_distance_matrix_gives_points_with_those_distances(tmp_path, form):
    import pandas as pd

    distances, path = 1000 * cdist(CLOUD, CLOUD), tmp_path / ("d.npy" if form == "npy" else "d.csv")
    names = [f"p{k}" for k in range(20)] if form == "named" else None
    table = pd.DataFrame(distances, names, names)
    if form == "npy":
        np.save(path, distances)
    elif form == "triangle":
        table.where(np.tri(20, dtype=bool)).to_csv(path)
    else:
        table = table.round().astype(int) if form == "whole" else table
        table.to_csv(path, header=form != "bare", index=form != "bare")
    with recorded() as messages:
        points = read_points(path)[0]
    assert points.shape == (20, 3) and any("is a distance matrix" in text for text in messages)
    assert np.allclose(pdist(points), 1000 * pdist(CLOUD), atol=2 if form == "whole" else 1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_euclidean_distances_are_kept(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rng.integers(60, 400), rng.integers(1, 50))) * 10.0 ** (3 * seed - 6)
    found = as_points(cdist(points, points))
    assert found.shape == points.shape and np.allclose(pdist(found), pdist(points), atol=0)


def test_other_square_matrices_are_not_taken_for_euclidean_distances():
    square = np.random.default_rng(0).uniform(size=(20, 20))
    assert as_points(square) is square
    with recorded() as messages:
        as_points(cdist(CLOUD, CLOUD, "cityblock"))
    assert "not Euclidean" in messages[-1]
    with pytest.raises(ma.AtlasError, match="similarities"):
        as_points(np.corrcoef(square))
    with pytest.raises(ma.AtlasError, match="missing or infinite"):
        as_points(np.array([[0, 1, np.inf], [1, 0, 2], [np.inf, 2, 0]]))
