"""States and saved views, each loaded by a new pvpython in another directory."""

import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import morse_atlas as ma
from morse_atlas.views import DATA_VARIABLE
from tests.support import ROOT, smooth_fields

STATES = ROOT / "state_files"

LOOK = """
import json, runpy
from morse_atlas.readers.vtk_data import rows_of

LoadState(path) if path.endswith(".pvsm") else runpy.run_path(path)
for number, view in enumerate(GetViews()):
    view.StillRender()
    SaveScreenshot(f"view{number}.png", view, ImageResolution=[320, 320])
inspector = FindSource("Inspector").GetClientSideObject()
members = inspector.GetOutputDataObject(3)
record = json.loads(members.GetFieldData().GetAbstractArray("MorseAtlasRecord").GetValue(0))
columns = {name: column.tolist() for name, column in rows_of(members).items()}
fields = inspector.GetOutputDataObject(6).GetNumberOfBlocks()
legend = list(GetScalarBar(GetColorTransferFunction("kind"), GetViews()[0]).LookupTable.Annotations)
with open("seen.json", "w") as file:
    json.dump(dict(columns=columns, steps=record["steps"], fields=fields, legend=legend), file)
"""


@pytest.fixture
def look(pvpython, display, tmp_path):
    def load(path, *files):
        pvpython(
            f"path = {str(path)!a}" + LOOK,
            env=os.environ | {DATA_VARIABLE: json.dumps([*map(str, files)])},
        )
        views = [np.asarray(Image.open(path)) for path in tmp_path.glob("view?.png")]
        # Below the title and above the legend.
        blank = sum((view[80:240, 40:240] < 250).mean() <= 0.005 for view in views)
        seen = json.loads((tmp_path / "seen.json").read_text())
        assert len(views) >= 2 and blank <= (not seen["fields"])  # The picked member's field.
        return seen

    return load


def test_the_harness_can_fail(pvpython):
    done = pvpython("LatentEncoder(Input=Wavelet()).UpdatePipeline()", check=False)
    assert done.returncode and "Latent Encoder: The input has no" in done.stderr


@pytest.mark.parametrize("script", sorted(STATES.glob("*.py")), ids=lambda path: path.stem)
def test_each_state_is_complete_and_names_no_folder(script):
    state = script.with_suffix(".pvsm").read_text()
    assert str(ROOT) not in state and not re.search(r'value="/\w', state)
    assert script.with_suffix(".png").exists() and (ROOT / f"docs/states/{script.stem}.md").exists()


@pytest.mark.parametrize(
    ("name", "count", "members"),
    [
        ("synth", ("Count", 300), 300),
        ("cremi64", ("CropCount", 20), 320),
        ("cremi512", ("CropCount", 4), 64),
        ("flow", None, 2400),
        ("ensemble", None, 144),
        ("plumes", None, 100),
    ],
)
def test_a_state_loads(look, tmp_path, name, count, members):
    """The large ones with fewer members, which is all that is changed in them."""
    state = ElementTree.parse(STATES / f"{name}.pvsm")
    if count:
        source = "SyntheticFields" if name == "synth" else "FieldCollectionReader"
        proxy = state.find(f"*/Proxy[@type='MorseAtlas{source}']")
        for given in proxy.findall(f"Property[@name='{count[0]}']"):
            proxy.remove(given)
        given = ElementTree.SubElement(proxy, "Property", name=count[0], number_of_elements="1")
        ElementTree.SubElement(given, "Element", index="0", value=str(count[1]))
    state.write(tmp_path / "state.pvsm")
    seen = look(tmp_path / "state.pvsm")
    assert len(seen["columns"]["X"]) == members and seen["fields"]


def test_the_plumes_state_takes_a_users_volumes(look, tmp_path):
    np.save(tmp_path / "own.npy", smooth_fields(30 * 12).reshape(30, 12, 24, 32))
    seen = look(STATES / "plumes.py", tmp_path / "own.npy")
    assert len(seen["columns"]["X"]) == 30 and seen["steps"]["arcs"]["dimensions"] == 3


def test_flow_ttk_loads_where_ttk_is(pv, look):
    from morse_atlas.views.ttk import load_ttk

    if not load_ttk():
        pytest.skip("needs a ParaView with the TopologyToolKit plugin")
    seen = look(STATES / "flow_ttk.pvsm")
    assert np.allclose(seen["columns"]["Period"], 75.5, atol=1) and seen["fields"]


def test_rebuilding_without_ttk_keeps_flow_ttk(pv, display):
    from morse_atlas.views.ttk import load_ttk

    if load_ttk():
        pytest.skip("this ParaView has TTK")
    before = (STATES / "flow_ttk.pvsm").read_bytes()
    said = subprocess.check_output(
        [sys.executable, ROOT / "tools/build_states.py", "flow_ttk"], text=True
    )
    assert "no TTK" in said and (STATES / "flow_ttk.pvsm").read_bytes() == before


@pytest.mark.parametrize(("name", "threshold"), [("cremi64", 30), ("cremi512", 50)])
def test_the_cremi_states_open_cremis_layout(look, data, tmp_path, name, threshold):
    import h5py

    for volume, folder in {"A": "stack1", "B": "stack2"}.items():
        slices = ma.read_fields(data / "em_tissue" / folder)
        with h5py.File(tmp_path / f"sample_{volume}.hdf", "w") as file:
            file.create_dataset(
                "volumes/raw", data=[*map(slices.field, range(8))], compression="gzip"
            )
            file.create_dataset("volumes/labels/neuron_ids", (8, 1024, 1024), "u8")
    script = re.sub(r"total=[\d_]+", "total=64", (STATES / f"{name}.py").read_text())
    (tmp_path / "fewer.py").write_text(script)
    seen = look(tmp_path / "fewer.py", *sorted(tmp_path.glob("*.hdf")))
    assert {*seen["columns"]["Source"]} == {"sample_A.hdf", "sample_B.hdf"}
    assert seen["steps"]["arcs"]["threshold"] == threshold


def test_a_saved_view_opens_after_its_folder_moved_and_its_input_went(look, cli, tmp_path):
    labels = ['=1+2 "a" <b>', "$HOME & $x_1$ é"] * 10
    (first := tmp_path / "première carte").mkdir()
    np.save(first / "f.npy", smooth_fields(20))
    quoted = ['"' + label.replace('"', '""') + '"' for label in labels]
    (first / "labels.csv").write_text("\n".join(["kind", *quoted]), encoding="utf-8")
    cli("embed", first / "f.npy", "--labels", first / "labels.csv", "-o", first / "out")
    positions = ma.load(first / "out").positions
    assert look(first / "out/view.pvsm")["fields"]

    shutil.move(first / "out", tmp_path / "moved")
    shutil.rmtree(first)
    seen = look(tmp_path / "moved/view.pvsm")
    assert seen["columns"]["kind"] == labels and {*seen["legend"][::2]} == {*labels}
    assert seen["columns"]["Y"] == positions[:, 1].tolist() and not seen["fields"]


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
