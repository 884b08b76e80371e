import shutil

import pytest

from tests.support import skip_outside_ci


@pytest.fixture(scope="session")
def screen(display):
    """A virtual screen, and the programs that open and work a window on it."""
    if not shutil.which("paraview"):
        pytest.skip("needs ParaView: use ./run test")
    if not shutil.which("xdotool"):
        skip_outside_ci("needs xdotool: sudo apt-get install xdotool")
