"""What the third release wrote opens whole, and its manual's examples still run."""

import numpy as np
import pandas
import pytest

import morse_atlas as ma
from morse_atlas.outputs.saved_stacks import read_arc_stack
from tests.report.reading import figures
from tests.support import ROOT, released_examples, unpacked

RELEASE = "c3202fb"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = unpacked("format3", tmp_path_factory.mktemp("released"))
    unpacked("format3", folder, "turned")
    for record in folder.glob("*/settings.json"):
        record.write_text(record.read_text().replace('"/data/', f'"{folder}/'))
    return folder


@pytest.mark.parametrize("name", ["map", "labelled", "anomalies", "volumes"])
def test_a_map_opens_whole_and_takes_its_members_again(released, name):
    atlas = ma.load(released / name)
    assert np.array_equal(atlas.images, np.load(released / name / "arcs.npy"))
    assert np.array_equal(atlas.latents, np.load(released / name / "latent.npy"))
    assert len(atlas.map.arcs.fields_of(atlas.columns["MemberId"])) == len(atlas)
    placed = ma.embed(atlas.provenance.of("fields")["file_names"], into=released / name)
    assert np.allclose(placed.positions, atlas.positions, atol=0.01 * np.ptp(atlas.positions))


@pytest.mark.parametrize("name", ["depth", "nii", "niis"])
def test_fields_that_are_now_oriented_otherwise_open_as_they_were(released, name):
    atlas = ma.load(released / name)
    assert len(atlas.map.arcs.fields_of(atlas.columns["MemberId"])) == len(atlas)
    with pytest.raises(ma.AtlasError, match="Make the map again"):
        ma.embed(atlas.provenance.of("fields")["file_names"], into=released / name)


def test_a_labelled_map_has_its_runs_back(released):
    atlas = ma.load(released / "labelled")
    assert atlas.columns.named("run") == ["run"]
    assert ma.compare(atlas, "side").p_value == pytest.approx(1 / 35)
    assert len(ma.time_analysis(atlas).periods["Track"]) == 8


@pytest.mark.parametrize(
    ("name", "tables"),
    [
        ("comparison", ["comparison"]),
        ("volume_comparison", ["comparison"]),
        ("time", ["steps", "lags", "periods"]),
        ("tracks", ["points", "features"]),
    ],
)
def test_an_analysis_has_the_tables_in_its_folder(released, name, tables, tmp_path):
    result = ma.load(released / name)
    for found in result, ma.load(result.save(tmp_path, dpi=20)):
        for table in tables:
            path = released / name / f"{table}.csv"
            stored = pandas.read_csv(path, keep_default_na=False, na_values="nan")
            pandas.testing.assert_frame_equal(
                pandas.DataFrame(found.tables[table])[stored.columns],
                stored,
                check_dtype=False,
                atol=1e-5,
            )


def test_its_folders_make_one_report(released):
    page = ma.make_report(None, *(released / n for n in ("map", "comparison", "time", "tracks")))
    assert len(figures(page.html)) == 4 and "separate data" not in page.html
    assert "compare map --by run --side 1 3 5 7 --level 0.02857142857142857" in page.html
    assert ma.load(released / "comparison").sizes == (24, 24)


def test_a_model_and_an_arc_stack_give_what_they_gave(released):
    saved, model = np.load(released / "model.npz"), released / "model.pt"
    assert np.allclose(ma.encode(saved["images"], model=model), saved["latents"], atol=1e-4)
    assert np.allclose(ma.decode(saved["latents"], model=model), saved["redrawn"], atol=1e-4)
    drawn = ma.arc_images(ma.read_fields("ensemble:8"), resolution=16)
    assert np.mean(read_arc_stack(released / "arcs.vti").images != drawn) < 0.002


def test_the_views_and_a_users_state_open_whole(released, display, pvpython):
    script = f"""
import os, sys
sys.path.append({str(ROOT)!r})
from tests.support import output, table
os.chdir({str(released)!r})

LoadState("map/view.pvsm")
assert len(table(FindSource("Map"))["X"]) == 48

LoadState("tracks/view.pvsm")
assert len(table(FindSource("Tracks"))["X"]) == 96
assert output(FindSource("Tracks"), 3).GetNumberOfLines() == 2

LoadState("own.pvsm")
assert len(table(FindSource("Groups"))["Run"]) == 8
assert 0 < table(FindSource("Sides"), 3)["PValue"][0] <= 1
assert table(FindSource("Course"), 3)["Track"].tolist() == [*range(8)]
assert output(FindSource("Tracker"), 3).GetNumberOfLines()
FindSource("History").UpdatePipeline()
"""
    pvpython(script)


def test_the_released_manuals_examples_run(pvpython, shell, tmp_path):
    pages = "tracks", "volumes", "report"
    pvpython(released_examples(RELEASE, "python", *pages))
    shell(released_examples(RELEASE, "sh", *pages))
    assert (tmp_path / "plumes.html").exists()
