"""Real data, a display, ParaView, and the rule that any VTK error fails a test."""

import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import skip_outside_ci

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("MORSE_ATLAS_DATA"):
        pytest.skip("needs real data: set MORSE_ATLAS_DATA")
    return Path(os.environ["MORSE_ATLAS_DATA"]).absolute()


@pytest.fixture(scope="session")
def display():
    """A virtual screen, as DISPLAY for the processes that tests start."""
    if not shutil.which("Xvfb"):
        skip_outside_ci("needs Xvfb: sudo apt-get install xvfb libgl1-mesa-dri libglx-mesa0")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1920x1200x24",
        "-terminate",
        "-nolisten",
        "tcp",
    ]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    name = ":" + server.stdout.readline().strip()
    # The server ends with its last client. That must be this process, whose OpenGL calls on exit.
    assert ctypes.CDLL("libX11.so.6").XOpenDisplay(name.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", name)
        yield name


@pytest.fixture(autouse=True)
def vtk_errors():
    """The errors that VTK has shown. A test that expects some must take them out of this list."""
    if not importlib.util.find_spec("vtkmodules"):
        yield []
        return
    from morse_atlas.views.checked import reported

    with reported() as errors:
        yield errors
    assert not errors


@pytest.fixture
def vtk_warnings():
    from morse_atlas.views.checked import reported

    with reported("WarningEvent") as warnings:
        yield warnings


@pytest.fixture
def one_error(vtk_errors):
    """Takes the one error that is expected, and returns its text."""

    def take():
        (error,) = vtk_errors
        vtk_errors.clear()
        assert "\n" not in error
        return error

    return take


@pytest.fixture
def pv():
    """paraview.simple with the plugin, in this process. It is emptied after each test."""
    simple = pytest.importorskip("paraview.simple", reason="needs ParaView: use ./run test")
    yield simple
    for source in sorted(simple.GetSources().values(), key=lambda s: -s.GetGlobalID()):
        simple.Delete(source)


@pytest.fixture
def pvpython(tmp_path):
    """Runs a script in a new pvpython in tmp_path, where any VTK error is a failure."""
    if not shutil.which("pvpython"):
        pytest.skip("needs ParaView: use ./run test")

    def run(script, *arguments, check=True, program=("pvpython",), env=None):
        (tmp_path / "body.py").write_text(script)
        (tmp_path / "harness.py").write_text(
            "import runpy\n"
            "from paraview import simple\n"
            "from morse_atlas.views.checked import errors_fail\n"
            "with errors_fail():\n"
            "    runpy.run_path('body.py', vars(simple))\n"
        )
        command = [*program, "harness.py", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=240
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def cli(capsys):
    """Runs morse-atlas in this process. With fails=True, returns its one line of error."""
    from morse_atlas.cli.main import main

    def run(*arguments, fails=False):
        capsys.readouterr()
        status = main([*map(str, arguments)])
        out, err = capsys.readouterr()
        assert bool(status) == fails, out + err
        if fails:
            (line,) = err.splitlines()
            return line
        return out + err

    return run


@pytest.fixture
def shell(cli, tmp_path, monkeypatch):
    """Runs a script in tmp_path. The shell expands each line, but our commands run in this process.

    A new process for each would spend most of its time on imports.
    """
    monkeypatch.chdir(tmp_path)

    def run(script):
        for line in script.replace("\\\n", " ").splitlines():
            if line.startswith("morse-atlas "):
                words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {line}"], text=True)
                cli(*words.splitlines()[1:])
            else:
                subprocess.run(["bash", "-ec", line], check=True)

    return run


@pytest.fixture(scope="session")
def command_line():
    """How to start morse-atlas as a new process."""
    return [sys.executable, "-m", "morse_atlas"]
