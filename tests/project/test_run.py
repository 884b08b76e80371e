import os
import shutil
import subprocess

import pytest

from tests.support import ROOT


def test_without_a_package_manager_there_is_one_message(tmp_path):
    for tool in ("bash", "dirname", "readlink", "sha256sum", "cut", "head", "sed", "grep"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    done = subprocess.run([ROOT / "run", "demo"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "micromamba" in done.stderr


@pytest.mark.skipif("MORSE_ATLAS_TTK_PYTHON" not in os.environ, reason="use ./run test")
def test_another_pythons_packages_are_passed_over_and_own_modules_are_not(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('built for another Python')")
    (tmp_path / "mine.py").touch()
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONHOME": str(tmp_path)}
    subprocess.run(
        [ROOT / "run", "python", "-c", "import numpy, mine"], env=environment, check=True
    )


def test_beside_an_nvidia_gpu_pip_may_not_take_a_cpu_build_of_torch(tmp_path):
    """The package manager here only prints what it is asked to install."""
    for tool, body in {"nvidia-smi": "echo GPU 0", "micromamba": 'cat "$6"; exit 1'}.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / tool).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path)}
    done = subprocess.run([ROOT / "run", "true"], env=environment, capture_output=True, text=True)
    assert "- torch===" in done.stderr


@pytest.mark.skipif("MORSE_ATLAS_TTK_PYTHON" not in os.environ, reason="use ./run test")
def test_the_demo_needs_no_display_and_writes_where_it_is_called(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    subprocess.run([ROOT / "run", "demo"], cwd=tmp_path, env=environment, check=True)
    assert len((tmp_path / "morse-atlas-demo/scatter.csv").read_text().splitlines()) == 2001
    assert (tmp_path / "morse-atlas-demo/scatter.png").stat().st_size > 10_000
