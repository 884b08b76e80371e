"""What the first release wrote opens whole, and its manual's examples still run."""

import subprocess
from functools import partial

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.outputs.saved_stacks import read_arc_stack
from tests.support import ROOT, released_examples, table, unpacked

RELEASE = "9c9db2d"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return unpacked("format1", tmp_path_factory.mktemp("released"))


def test_a_map_opens_whole(released):
    atlas = ma.load(released / "map")
    assert np.array_equal(atlas.images, np.load(released / "map/arcs.npy"))
    assert np.array_equal(atlas.latents, np.load(released / "map/latent.npy"))
    assert atlas.columns.named("label") == ["Family"] and len(atlas.map.arcs.fields) == 20
    assert atlas.provenance.of("arcs")["threshold"] > 0 and atlas.provenance.of("map")["seed"] == 0


def test_a_map_does_not_show_fields_that_it_was_not_made_from(released, tmp_path, caplog):
    subprocess.run(["cp", "-r", released / "map", tmp_path], check=True)
    np.save(tmp_path / "map/arcs.npy", np.load(released / "map/arcs.npy")[::-1])
    assert ma.load(tmp_path / "map").map.arcs.fields is None and "changed" in caplog.text


@pytest.mark.parametrize("name", ["map", "pca"])
def test_members_are_placed_on_themselves(released, name, cli, tmp_path):
    assert "encoded again" in cli("embed", "synth:20", "--into", released / name, "-o", tmp_path)
    old, new = (ma.load(folder).positions for folder in (released / name, tmp_path))
    assert np.allclose(new, old, atol=1e-3 * np.ptp(old))


def test_a_new_run_may_replace_a_released_one(released, cli, tmp_path):
    subprocess.run(["cp", "-r", released / "map", tmp_path], check=True)
    cli("embed", "synth:6", "-o", tmp_path / "map")
    assert len(ma.load(tmp_path / "map")) == 6


def test_an_arc_stack_is_trained_on_and_encoded(released, pv):
    saved = read_arc_stack(released / "arcs.vti")
    assert np.array_equal(saved.images, ma.arc_images(ma.read_fields("synth:20"), threshold=0.04))
    assert saved.provenance.of("arcs")["threshold"] == 0.04
    assert saved.columns.roles["Cells"] == "measure"
    latents = pv.LatentEncoder(Input=pv.XMLImageDataReader(FileName=[str(released / "arcs.vti")]))
    assert np.allclose(table(latents)["Latent"], ma.encode(saved.images), atol=1e-4)


def test_a_cloud_opens_with_its_verdict(released):
    shape = ma.load(released / "shape")
    assert shape.summary == "1 component, 1 loop." and len(shape.points["SourceRow"]) >= 100
    assert "1 component, 1 loop" in ma.make_report(None, shape).html


def test_the_views_and_a_users_state_open_whole(released, display, pvpython):
    script = f"""
import os, sys
sys.path.append({str(ROOT)!r})
import numpy as np
from tests.support import output, stack, table
os.chdir({str(released)!r})

LoadState("map/view.pvsm")
assert len(table(FindSource("Map"))["X"]) == 20
assert output(FindSource("Inspector"), 6).GetNumberOfBlocks() == 12
assert table(FindSource("Inspector"))["Colours"].std() > 10

LoadState("shape/view.pvsm")
bars = np.genfromtxt("shape/barcode.csv", delimiter=",", names=True)
assert np.allclose(table(FindSource("Cloud"), 2)["Birth"], bars["Birth"])
assert output(FindSource("Cloud")).GetNumberOfPoints() == 100

LoadState("own.pvsm")
saved = XMLImageDataReader(FileName=["arcs.vti"])
assert np.array_equal(stack(FindSource("Arcs"))[0], stack(saved)[0])
assert table(FindSource("Picks"), 5)["MemberId"].tolist() == [3, 4]
assert len(table(FindSource("Automatic"))["X"]) == 20
assert table(FindSource("Bars"), 2)["Betti1"].tolist() == [1]
"""
    pvpython(script)


def test_the_released_manuals_examples_run(pvpython, shell, tmp_path):
    blocks = partial(released_examples, RELEASE)
    pvpython(blocks("python", "batch", "denoise", "developing", "training"))
    shell(blocks("sh", "first-map"))
    assert len(ma.load(tmp_path / "placed")) == 40
