"""What the second release wrote opens whole, and its manual's examples still run."""

import numpy as np
import pytest
from matplotlib.image import BboxImage

import morse_atlas as ma
from morse_atlas.figures.portraits import Portrait
from morse_atlas.outputs.saved_stacks import read_arc_stack
from tests.support import ROOT, released_examples, unpacked

RELEASE = "13422c2"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = unpacked("format2", tmp_path_factory.mktemp("released"))
    for record in folder.glob("*/settings.json"):
        record.write_text(record.read_text().replace('"/data/', f'"{folder}/'))
    return folder


@pytest.mark.parametrize("name", ["walled", "levels", "runs"])
def test_a_map_opens_whole(released, name):
    atlas = ma.load(released / name)
    assert np.array_equal(atlas.images, np.load(released / name / "arcs.npy"))
    assert np.array_equal(atlas.latents, np.load(released / name / "latent.npy"))
    assert len(atlas.map.arcs.fields_of(atlas.columns["MemberId"])) == len(atlas)
    panels = atlas.gallery(member_ids=[0]).findobj(BboxImage)
    drawn = 255 * Portrait(atlas.images[0]).on_paper(atlas.images[0])
    shown = [panel.get_array() for panel in panels if panel.get_array().shape == drawn.shape]
    assert any(np.allclose(picture, drawn, atol=1) for picture in shown)
    assert name != "runs" or len(atlas.groups) == 4


def test_places_become_runs_and_levels(released):
    columns = ma.load(released / "levels").columns
    assert (columns.named("run"), columns.named("level")) == (["run"], ["pressure"])


@pytest.mark.parametrize(("name", "source"), [("walled", "walled.npy"), ("levels", "levels.nc")])
def test_members_are_drawn_as_they_were_and_placed_on_themselves(released, name, source):
    old, new = ma.load(released / name), ma.embed(released / source, into=released / name)
    assert np.mean(new.images != old.images) < 0.01  # Format 2 widened a wall by a sample.
    assert np.allclose(new.positions, old.positions, atol=0.01 * np.ptp(old.positions))


def test_a_model_gives_what_it_gave(released):
    saved, model = np.load(released / "model.npz"), released / "model.pt"
    assert np.allclose(ma.encode(saved["images"], model=model), saved["latents"], atol=1e-4)
    assert np.allclose(ma.decode(saved["latents"], model=model), saved["redrawn"], atol=1e-4)
    further = ma.train(
        np.tile(saved["images"], (4, 1, 1, 1)), released / "more.pt", start_from=model, epochs=1
    )
    assert ma.encode(saved["images"], model=further.path).shape == saved["latents"].shape


def test_an_arc_stack_opens(released):
    saved = read_arc_stack(released / "arcs.vti")
    drawn = ma.arc_images(ma.read_fields("ensemble:8"), resolution=16, boundary_arcs=False)
    assert np.mean(saved.images != drawn) < 0.002 and saved.columns.roles["Run"] == "run"


def test_a_cloud_opens_with_its_verdict(released):
    shape = ma.load(released / "shape")
    assert shape.summary == "1 component, 1 loop." and len(shape.points["SourceRow"]) >= 100
    assert "1 component, 1 loop" in ma.make_report(None, shape).html


def test_the_views_and_a_users_state_open_whole(released, display, pvpython):
    script = f"""
import os, sys
sys.path.append({str(ROOT)!r})
from tests.support import output, table
os.chdir({str(released)!r})

LoadState("runs/view.pvsm")
assert len(table(FindSource("Map"))["X"]) == 48
assert output(FindSource("Inspector"), 6).GetNumberOfBlocks() == 12

LoadState("shape/view.pvsm")
assert output(FindSource("Cloud")).GetNumberOfPoints() >= 100

LoadState("own.pvsm")
assert table(FindSource("Picks"), 5)["MemberId"].tolist() == [3, 4]
assert len(table(FindSource("Groups"))["Run"]) == 8
assert 0 < table(FindSource("Sides"), 3)["PValue"][0] <= 1
assert table(FindSource("Course"), 3)["Track"].tolist() == [*range(8)]
"""
    pvpython(script)


def test_the_released_manuals_examples_run(pvpython, shell, tmp_path):
    pvpython(released_examples(RELEASE, "python", "batch", "ensembles", "developing"))
    shell(released_examples(RELEASE, "sh", "ensembles"))
    assert (tmp_path / "regimes/comparison.png").exists()
