"""embed --group-by, compare and time, on a small ensemble and on a real one."""

import json

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.readers.text_tables import read_table
from tests.ensembles import LEANING_LEFT, write_ensemble


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    ma.embed(write_ensemble(folder), group_by="sim", method="pca", output=folder / "map")
    return folder / "map"


def first_cluster(groups):
    return groups["sim"][groups["Cluster"] == groups["Cluster"][0]].tolist()


def test_groups_are_written_and_members_take_their_clusters(runs):
    groups, members = read_table(runs / "groups.csv"), read_table(runs / "scatter.csv")
    assert [*groups][:4] == ["sim", "X", "Y", "Cluster"] and first_cluster(groups) == LEANING_LEFT
    assert np.array_equal(members["Cluster"], np.repeat(groups["Cluster"], 4))
    distances = np.loadtxt(runs / "distances.csv", delimiter=",", skiprows=1)[:, 1:]
    assert np.allclose(distances, ma.load(runs).groups.distances)
    assert np.all(read_table(runs / "separation.csv")["Apart"] == 1)


def test_compare_finds_the_runs_and_puts_each_pixel_in_its_place(runs, cli, tmp_path):
    said = cli("compare", runs, "--by", "sim", "--side", *LEANING_LEFT, "-o", tmp_path)
    assert "relabels 8 runs (sim)" in said and "p = 0.029" in said
    assert "if you took them from it that is no test" in said
    pixels = read_table(tmp_path / "comparison.csv")
    marked = (pixels["Significant"] == 1) & (pixels["Arcs"] == "ascending") & (pixels["Y"] > 1.5)
    left, right = (pixels["X"][marked & (sign * pixels["Difference"] > 0)] for sign in (1, -1))
    assert 10 < np.median(left) < 11.4 and 11.8 < np.median(right) < 13.1
    fields = ma.read_fields(runs.parent / "runs.cdb")
    rows = np.flatnonzero(np.isin(fields.columns["sim"], LEANING_LEFT))
    mean = np.mean([fields.field(row) for row in rows], axis=0)
    assert np.allclose(np.load(tmp_path / "comparison.npz")["FieldA"], mean, atol=1e-6)


def test_clusters_get_marks_but_no_p_value(runs, cli, tmp_path):
    said = cli("compare", runs, "--by", "Cluster", "--format", "svg", "-o", tmp_path)
    pixels = read_table(tmp_path / "comparison.csv")
    assert "no test" in said and "p =" not in said + (tmp_path / "comparison.svg").read_text(
        "utf-8"
    )
    assert pixels["Largest"].any() and not {"PValue", "Significant"} & pixels.keys()
    record = json.loads((tmp_path / "settings.json").read_bytes())
    assert record["steps"]["comparison"]["p_value"] is None
    atlas = ma.load(runs)
    assert ma.compare(atlas, atlas.columns["Cluster"]).p_value is None


def test_time_writes_its_tables_and_a_figure(runs, cli, tmp_path):
    assert "no period in any of the 8" in cli("time", runs, "--format", "pdf", "-o", tmp_path)
    assert read_table(tmp_path / "periods.csv")["sim"].tolist() == [*range(1, 9)]
    assert len(read_table(tmp_path / "steps.csv")["Change"]) == 32
    assert (tmp_path / "time.pdf").read_bytes().startswith(b"%PDF")


def test_mistakes_get_one_line_and_write_nothing(runs, cli, tmp_path):
    compare = "compare", runs, "-o", tmp_path / "out"
    assert "with --by" in cli(*compare, fails=True)
    assert "no column 'run'" in cli(*compare, "--by", "run", fails=True)
    assert "No member has sim '9'" in cli(*compare, "--by", "sim", "--side", 9, fails=True)
    assert not (tmp_path / "out").exists()
    assert "another folder" in cli("compare", runs, "--by", "Cluster", "-o", runs, fails=True)


def test_the_heated_cylinder_has_two_groups_that_differ_in_the_plume(data):
    atlas = ma.embed(data / "heated_cylinder.cdb", group_by="sim")
    assert first_cluster(atlas.groups.columns) == [1, 3, 4, 8]
    assert np.all(atlas.groups.separation["Apart"] == 1)
    found = ma.compare(atlas, "sim", side=[2, 5, 6, 7])
    assert found.p_value == pytest.approx(1 / 35)
    # The plume's head is where the mean fields differ most.
    change = np.abs(found.field_difference)
    rows, columns = found.geometry.pixel_centres(found.significant.shape[1:])
    in_plume = change[np.ix_(rows.astype(int), columns.astype(int))] > change.max() / 4
    for marks in found.significant, ma.compare(atlas, "Cluster").marked:
        assert marks[1][in_plume].mean() > 5 * marks[1][~in_plume].mean()
