import os
import shutil
import subprocess

import pytest

from tests.support import ROOT


def test_without_a_package_manager_there_is_one_message(tmp_path):
    for tool in ("bash", "dirname", "readlink", "sha256sum", "cut", "head"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    done = subprocess.run([ROOT / "run", "demo"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "micromamba" in done.stderr


@pytest.mark.skipif("MORSE_ATLAS_TTK_PYTHON" not in os.environ, reason="use ./run test")
def test_the_demo_needs_no_display_and_writes_where_it_is_called(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    subprocess.run([ROOT / "run", "demo"], cwd=tmp_path, env=environment, check=True)
    assert len((tmp_path / "morse-atlas-demo/scatter.csv").read_text().splitlines()) == 2001
    assert (tmp_path / "morse-atlas-demo/scatter.png").stat().st_size > 10_000
