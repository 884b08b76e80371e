"""The real ParaView window, driven by mouse and keyboard."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support import skip_outside_ci

WATCH = """
import json, pathlib, sys
from paraview.simple import *
from morse_atlas.readers.vtk_data import rows_of
from morse_atlas.views.checked import reported

watch = reported()
errors = watch.__enter__()
LoadState({state!r})
inspector = FindSource("Inspector").GetClientSideObject()

def note(*_):
    sheet, picked = (rows_of(inspector.GetOutputDataObject(port)) for port in (0, 5))
    seen = dict(ids=picked["MemberId"].tolist(), ink=int(sheet["Colours"].sum()), errors=errors)
    pathlib.Path("seen.part").write_text(json.dumps(seen))
    pathlib.Path("seen.part").replace("seen.json")

def save(interactor, _):
    if interactor.GetKeySym() == "k":
        SaveState("part.pvsm")
        pathlib.Path("part.pvsm").replace("saved.pvsm")

FindView("Gallery view").SMProxy.AddObserver("EndEvent", note)
FindView("Map view").GetInteractor().AddObserver("KeyPressEvent", save)
RenderAllViews()
"""


def xdotool(words):
    return subprocess.check_output(["xdotool", *words.split()], text=True, timeout=120).split()


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "ParaView did not respond"
        time.sleep(0.1)
    return result


@contextmanager
def paraview(folder, state):
    (folder / "watch.py").write_text(WATCH.format(state=str(state)))
    (path := folder / "seen.json").unlink(missing_ok=True)

    command = ["paraview", "--dr", "--script", "watch.py"]

    def seen():
        return path.exists() and json.loads(path.read_text())

    with subprocess.Popen(command, cwd=folder, start_new_session=True) as process:
        try:
            until(seen)
            yield seen
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # The program may be a launcher with a child.


def test_a_box_selection_reaches_the_gallery_and_survives_saving(display, cli, tmp_path):
    if not shutil.which("paraview"):
        pytest.skip("needs ParaView: use ./run test")
    if not shutil.which("xdotool"):
        skip_outside_ci("needs xdotool: sudo apt-get install xdotool")
    cli("embed", "synth:150", "--threshold", 0.04, "-o", tmp_path / "map")

    with paraview(tmp_path, tmp_path / "map/view.pvsm") as seen:
        window = xdotool("search --sync --onlyvisible --name ParaView.[0-9]")[-1]
        xdotool(f"windowmove {window} 0 0 windowsize --sync {window} 1600 1000")
        xdotool(f"windowfocus {window} sleep 2")
        before = seen()
        xdotool("mousemove 420 800 click 1 sleep 1 key g sleep 1")
        xdotool(
            "mousemove 420 280 mousedown 1 mousemove 500 400 sleep 0.3 mousemove 900 580 mouseup 1"
        )
        after = until(lambda: seen()["ids"] != before["ids"] and seen())
        assert 0 < len(after["ids"]) < 150 and after["ink"] != before["ink"] and not after["errors"]
        xdotool("sleep 1 key k")
        until((tmp_path / "saved.pvsm").exists)

    with paraview(tmp_path, tmp_path / "saved.pvsm") as seen:
        assert seen() == after
