"""The shipped states, and the views that commands save."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import morse_atlas as ma
from benchmarks.denoise_cases import shape
from morse_atlas.views import DATA_VARIABLE
from tests.support import ROOT, output, smooth_fields, steps, table

STATES = ROOT / "state_files"
CLUSTERS, PICKED_FIELDS = 3, 6  # Ports of Latent Inspector.


@pytest.fixture
def look(views, pixels_in, monkeypatch):
    """Opens a state or its script, checks that its views show something, and finds a source."""

    def load(path, *files, source="Inspector", blank=0):
        views.ResetSession()
        monkeypatch.setenv(DATA_VARIABLE, json.dumps([*map(str, files)]))
        views.LoadState(str(path)) if path.suffix == ".pvsm" else runpy.run_path(str(path))
        # These pixels are below the title and above the legend.
        inks = [(pixels_in(view)[80:240, 40:240] < 250).mean() for view in views.GetViews()]
        assert len(inks) >= 2 and sum(ink <= 0.002 for ink in inks) == blank
        return views.FindSource(source)

    return load


def lighter(name, folder, **properties):
    """Copy a state, with these properties changed in all of our filters that have them."""
    state = ElementTree.parse(STATES / f"{name}.pvsm")
    ours = [proxy for proxy in state.iterfind("*/Proxy") if "MorseAtlas" in proxy.get("type")]
    for key, value in properties.items():
        for proxy in ours:
            for element in proxy.iterfind(f"Property[@name='{key}']/Element"):
                element.set("value", str(value))
    state.write(folder / "state.pvsm")
    return folder / "state.pvsm"


def test_the_harness_can_fail(pvpython):
    done = pvpython("LatentEncoder(Input=Wavelet()).UpdatePipeline()", check=False)
    assert done.returncode and "Latent Encoder: The input has no" in done.stderr


@pytest.mark.parametrize("script", sorted(STATES.glob("*.py")), ids=lambda path: path.stem)
def test_each_state_is_complete_and_names_no_folder(script):
    state = script.with_suffix(".pvsm").read_text()
    assert str(ROOT) not in state and not re.search(r'value="/\w', state)
    assert script.with_suffix(".png").exists()


@pytest.mark.parametrize(
    ("name", "fewer", "members"),
    [
        ("synth", {"Count": 30}, 30),
        ("cremi64", {"CropCount": 4}, 64),
        ("cremi512", {"FileNames": "tissue:2", "CropCount": 8}, 16),
        ("patterns", {"Count": 12, "Size": 48}, 12),
        ("flow", {"Count": 12}, 96),
        ("ensemble", {"FileNames": "ensemble:8"}, 96),
        ("plumes", {"FileNames": "plumes:6"}, 6),
    ],
)
def test_the_state_of_a_map_loads(look, tmp_path, name, fewer, members):
    inspector = look(lighter(name, tmp_path, **fewer))
    assert len(table(inspector, CLUSTERS)["X"]) == members


@pytest.mark.parametrize(
    "name", ["noisy_circle", "noisy_sphere", "noisy_point", "natural_patches", "range_patches"]
)
def test_the_state_of_a_cloud_loads(look, tmp_path, name):
    fewer = {"Level": 0.2, "Vertices": 30, "PatchesPerImage": 1000, "Neighbours": 30, "Count": 200}
    moved = look(lighter(name, tmp_path, **fewer), source="TopologicalDenoise1")
    assert len(table(moved)["SourceRow"]) >= 20


@pytest.mark.parametrize(
    ("name", "fewer"), [("storms", {"FileNames": "storms:3"}), ("vortices", {"Count": 12})]
)
def test_the_state_of_tracks_loads(look, tmp_path, name, fewer):
    tracker = look(lighter(name, tmp_path, **fewer), source="FeatureTracker1")
    assert np.count_nonzero(table(tracker, 1)["Steps"] >= 10) >= 10


def test_the_plumes_state_takes_a_users_volumes(look, tmp_path):
    np.save(tmp_path / "own.npy", smooth_fields(10 * 12).reshape(10, 12, 24, 32))
    inspector = look(STATES / "plumes.py", tmp_path / "own.npy")
    assert (
        len(table(inspector, CLUSTERS)["X"]) == 10 and steps(inspector)["arcs"]["dimensions"] == 3
    )


def test_flow_ttk_loads_where_ttk_is(look):
    from morse_atlas.views.ttk import load_ttk

    if not load_ttk():
        pytest.skip("needs a ParaView with the TopologyToolKit plugin")
    assert np.allclose(table(look(STATES / "flow_ttk.pvsm"), CLUSTERS)["Period"], 75.5, atol=1)


def test_rebuilding_without_ttk_keeps_flow_ttk(pv, display):
    from morse_atlas.views.ttk import load_ttk

    if load_ttk():
        pytest.skip("this ParaView has TTK")
    before = (STATES / "flow_ttk.pvsm").read_bytes()
    said = subprocess.check_output(
        [sys.executable, ROOT / "tools/build_states.py", "flow_ttk"], text=True
    )
    assert "no TTK" in said and (STATES / "flow_ttk.pvsm").read_bytes() == before


def test_a_cremi_state_opens_cremis_layout_at_the_papers_threshold(look, tmp_path):
    import h5py

    for seed, volume in enumerate("AB"):
        with h5py.File(tmp_path / f"sample_{volume}.hdf", "w") as file:
            raw = (128 + 400 * smooth_fields(2, 96, 96, seed)).clip(0, 255).astype(np.uint8)
            file.create_dataset("volumes/raw", data=raw, compression="gzip")
            file.create_dataset("volumes/labels/neuron_ids", raw.shape, "u8")
    script = re.sub(r"total=[\d_]+", "total=32", (STATES / "cremi64.py").read_text())
    (tmp_path / "fewer.py").write_text(script)
    inspector = look(tmp_path / "fewer.py", *sorted(tmp_path.glob("*.hdf")))
    assert {*table(inspector, CLUSTERS)["Source"]} == {"sample_A.hdf", "sample_B.hdf"}
    assert steps(inspector)["arcs"]["threshold"] == 30


def test_a_saved_view_opens_after_its_folder_moved_and_its_input_went(views, look, cli, tmp_path):
    labels = ['=1+2 "a" <b>', "$HOME & $x_1$ é"] * 10
    (first := tmp_path / "première carte").mkdir()
    np.save(first / "f.npy", smooth_fields(20))
    quoted = ['"' + label.replace('"', '""') + '"' for label in labels]
    (first / "labels.csv").write_text("\n".join(["kind", *quoted]), encoding="utf-8")
    cli("embed", first / "f.npy", "--labels", first / "labels.csv", "-o", first / "out")
    positions = ma.load(first / "out").positions
    assert output(look(first / "out/view.pvsm"), PICKED_FIELDS).GetNumberOfBlocks()

    shutil.move(first / "out", tmp_path / "moved")
    shutil.rmtree(first)
    members = table(look(tmp_path / "moved/view.pvsm", blank=1), CLUSTERS)  # It has no field.
    assert members["kind"].tolist() == labels and np.array_equal(members["Y"], positions[:, 1])
    assert {*views.GetColorTransferFunction("kind").Annotations[::2]} == {*labels}


def test_the_view_of_denoise_opens_after_it_is_moved(look, cli, tmp_path):
    np.save(tmp_path / "points.npy", shape("circle", 0.2)(0) * 50 + 1000)
    cli("denoise", tmp_path / "points.npy", "-o", tmp_path / "out", "--level", 0.2)
    (tmp_path / "out").rename(tmp_path / "moved")
    (tmp_path / "points.npy").unlink()
    assert output(look(tmp_path / "moved/view.pvsm", source="Cloud")).GetNumberOfPoints() == 100


def test_open_reads_a_moved_folder_and_says_that_its_input_changed(display, command_line, tmp_path):
    np.save(tmp_path / "f.npy", smooth_fields(8))
    ma.embed(tmp_path / "f.npy", method="pca").save(tmp_path / "out").rename(tmp_path / "moved")
    np.save(tmp_path / "f.npy", smooth_fields(8, seed=1))
    words = [*command_line, "open", tmp_path / "moved", "--screenshot", tmp_path / "seen.pvsm"]
    assert "has changed" in subprocess.run(words, capture_output=True, text=True).stderr
    assert f'value="{tmp_path / "moved"}"' in (tmp_path / "seen.pvsm").read_text()


@pytest.mark.parametrize("state", sorted(STATES.rglob("*.pvsm")), ids=lambda path: path.stem)
def test_a_state_is_small_and_leaves_the_palette_alone(state):
    assert state.stat().st_size < 300_000 and b'ColorPalette"' not in state.read_bytes()


@pytest.mark.parametrize("name", ["map", "tracks", "long_tracks"])
def test_a_template_colours_the_lines_that_its_placeholder_lacks(name):
    state = ElementTree.parse(STATES / f"templates/{name}.pvsm")
    for display in state.iterfind("*/Proxy/Property[@name='MapScalars']/.."):
        assert display.find("Property[@name='ColorArrayName']")[4].get("value") == "Colours"
