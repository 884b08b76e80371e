import csv
import json

import numpy as np
import pytest
from PIL import Image

from benchmarks.denoise_cases import agreement, shape


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def circle(tmp_path):
    points = shape("circle", 0.2)(0)[:500]
    lines = [f"p{row},{x},{y}" for row, (x, y) in enumerate(points)]
    (tmp_path / "circle.csv").write_text("\n".join(["name,x,y", "gap,,1.5", *lines]))
    return tmp_path / "circle.csv"


def test_it_writes_points_bars_and_their_record(cli, circle, tmp_path):
    out = tmp_path / "out"
    printed = cli("denoise", circle, "-o", out, "--level", 0.1)
    assert "1 component, 1 loop" in printed
    assert "Left out 1 of 501 rows" in printed
    points = read(out / "points.csv")
    assert all(point["name"] == f"p{int(point['SourceRow']) - 1}" for point in points)
    assert np.std([np.hypot(float(point["x"]), float(point["y"])) for point in points]) < 0.1
    believed = [bar["Dimension"] for bar in read(out / "barcode.csv") if bar["Significant"] == "1"]
    assert believed == ["0", "1"]
    is_orange = (np.array(Image.open(out / "barcode.png"))[..., :3] == [213, 94, 0]).all(axis=2)
    long_rows = is_orange.mean(axis=1) > 0.2
    assert np.count_nonzero(np.diff(long_rows)) == 4  # The edges of the two significant bars.
    steps = json.loads((out / "settings.json").read_text())["steps"]
    assert 0.1 < steps["topological_denoise"]["sigma"] < 0.4
    assert steps["persistence_barcode"]["betti_numbers"] == [1, 1]


@pytest.mark.parametrize("rows", [1, 20])
def test_one_point_or_identical_points_are_one_component(cli, tmp_path, rows):
    np.save(tmp_path / "same.npy", np.ones((rows, 5)))
    assert "1 component, 0 loops" in cli("denoise", tmp_path / "same.npy", "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sigma", "0"], "sigma must be"),
        (["--sigma", "-1"], "sigma must be"),
        (["--columns", "name", "x"], "no numeric column 'name'"),
        (["--group-by", "kind"], "no column 'kind'"),
    ],
)
def test_bad_options_give_one_line_and_no_files(cli, circle, tmp_path, options, cause):
    assert cause in cli("denoise", circle, "-o", tmp_path / "out", *options, fails=True)
    assert not list(tmp_path.glob("out/*"))


def test_every_row_gets_its_angle_and_the_loop_a_closed_line(cli, circle, tmp_path):
    cli("denoise", circle, "-o", tmp_path, "--format", "pdf", "--width", 3.5)
    gap, *rows = read(tmp_path / "angles.csv")
    assert (gap["name"], gap["Loop"]) == ("gap", "0")
    x, y = shape("circle", 0.2)(0)[:500].T
    assert agreement([float(row["Angle"]) for row in rows], np.arctan2(y, x)) > 0.95
    line = np.array([[float(row["x"]), float(row["y"])] for row in read(tmp_path / "loops.csv")])
    assert np.array_equal(line[0], line[-1])
    assert np.allclose(np.hypot(*line.T), 1, atol=0.3)
    assert (tmp_path / "barcode.pdf").read_bytes().startswith(b"%PDF")


def test_groups_with_the_same_verdict_are_each_named(cli, tmp_path):
    points = shape("circle", 0.02)(0)[:100]
    lines = [f"{kind},{x},{y}" for kind in ("a", "50%") for x, y in points]
    (tmp_path / "two.csv").write_text("\n".join(["kind,x,y", *lines]))
    printed = cli("denoise", tmp_path / "two.csv", "--group-by", "kind", "-o", tmp_path / "out")
    for kind in ("a", "50%"):
        assert f"kind {kind}: Significant at 5%: 1 component, 1 loop" in printed
    assert {row["kind"] for row in read(tmp_path / "out" / "loops.csv")} == {"a", "50%"}
