"""The real ParaView window at 1700 x 1050, driven by mouse and keyboard."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from tests.support import skip_outside_ci

# The key K, pressed in a view, runs command.py inside ParaView. Each render of the gallery
# writes down what the window then shows.
WATCH = """
import json, pathlib
import numpy as np
from paraview.simple import *
from morse_atlas.readers.vtk_data import points_of, rows_of
from morse_atlas.views.checked import reported

watch = reported()
errors = watch.__enter__()

def note(*_):
    inspector = FindSource("Inspector").GetClientSideObject()
    sheet, marks, members, picked = map(inspector.GetOutputDataObject, (0, 2, 3, 5))
    view = FindView("Map view")
    half = view.CameraParallelScale * np.array([view.ViewSize[0] / view.ViewSize[1], 1])
    report(
        ids=rows_of(picked)["MemberId"].tolist(),
        marked=marks.GetNumberOfCells(),
        sharp=list(sheet.GetDimensions()[:2]) == list(FindView("Gallery view").ViewSize),
        filled=float((np.abs(points_of(members)[:, :2] - view.CameraFocalPoint[:2]) / half).max()),
        title=FindSource("Map title").Text,
        palette=list(GetSettingsProxy("ColorPalette").Background),
    )

def report(**seen):
    pathlib.Path("seen.part").write_text(json.dumps(seen | dict(errors=errors)))
    pathlib.Path("seen.part").replace("seen.json")

def obey(interactor, _):
    if interactor.GetKeySym() == "k":
        exec(pathlib.Path("command.py").read_text(), globals())

def listen(view):
    view.StillRender()
    view.GetInteractor().AddObserver("KeyPressEvent", obey)

def watch_explorer():
    FindView("Gallery view").SMProxy.AddObserver("EndEvent", note)
    listen(FindView("Map view"))
    RenderAllViews()
"""

BUILD = """
fields = SyntheticFields(Count=230, Size=48)
scatter = LatentProjector(Input=LatentEncoder(Input=ArcRasterizer(Input=fields)))
Show(OutputPort(scatter, 1))
listen(GetActiveView())
report(palette=list(GetSettingsProxy("ColorPalette").Background))
"""


def xdotool(words):
    return subprocess.check_output(["xdotool", *words.split()], text=True, timeout=120).split()


def main_windows():
    """Empty too if a window, such as the splash screen, closes while xdotool lists them."""
    with suppress(subprocess.CalledProcessError):
        return xdotool("search --onlyvisible --name ParaView.[0-9]")
    return []


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "ParaView did not respond"
        time.sleep(0.1)
    return result


class Window:
    def __init__(self, folder):
        self.folder = folder

    def seen(self):
        path = self.folder / "seen.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def shows(self, condition):
        return until(lambda: "ids" in (seen := self.seen()) and condition(seen) and seen)

    def run(self, command):
        (self.folder / "command.py").write_text(command + "\npathlib.Path('done').touch()")
        xdotool("mousemove 330 900 click 1 sleep 0.5 key k")
        until((self.folder / "done").exists)
        (self.folder / "done").unlink()

    def select(self, right):
        before = self.seen()["ids"]
        xdotool("mousemove 330 900 click 1 sleep 0.5 key g sleep 0.5 mousemove 315 230")
        xdotool(f"mousedown 1 mousemove 400 400 sleep 0.3 mousemove {right} 990 mouseup 1")
        return self.shows(lambda seen: seen["ids"] != before)


@contextmanager
def paraview(folder, script):
    (folder / "watch.py").write_text(WATCH + script)
    (folder / "seen.json").unlink(missing_ok=True)
    command, window = ["paraview", "--dr", "--script", "watch.py"], Window(folder)
    with subprocess.Popen(command, cwd=folder, start_new_session=True) as process:
        try:
            until(window.seen)
            yield window
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # The program may be a launcher with a child.


def test_a_box_straight_after_explore_picks_its_members_and_keeps_them(display, tmp_path):
    if not shutil.which("paraview"):
        pytest.skip("needs ParaView: use ./run test")
    if not shutil.which("xdotool"):
        skip_outside_ci("needs xdotool: sudo apt-get install xdotool")

    with paraview(tmp_path, BUILD) as window:
        palette = window.seen()["palette"]
        frame = until(main_windows)[-1]
        xdotool(f"windowmove {frame} 0 0 windowsize --sync {frame} 1700 1050")
        xdotool(f"windowfocus {frame} sleep 1")
        window.run("scatter.SMProxy.InvokeCommand('Explore'); watch_explorer()")
        first = window.shows(lambda seen: seen["sharp"])
        assert "by t-SNE" in first["title"] and first["palette"] == palette

        assert window.select(right=985)["ids"] == [*range(230)]
        half = window.select(right=650)
        assert 20 < len(half["ids"]) == half["marked"] < 210

        window.run("scatter.Method = 'pca'; Render(FindView('Map view')); RenderAllViews()")
        after = window.shows(lambda seen: "by PCA" in seen["title"])
        assert after["title"][-5:] != first["title"][-5:] and 0.5 < after["filled"] < 1
        assert after["ids"] == half["ids"] and not after["errors"]
        window.run("SaveState('saved.pvsm')")

    with paraview(tmp_path, "LoadState('saved.pvsm'); watch_explorer()") as window:
        again = window.shows(lambda seen: seen["sharp"])
        assert again["ids"] == half["ids"] and not again["errors"]
