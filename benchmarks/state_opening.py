"""From `morse-atlas open synth` to its picture, beside the first release. Needs a display."""

import tempfile
from pathlib import Path

from benchmarks.measure import measured, print_table
from benchmarks.whole_job import RELEASE, unpack_release

_OPEN = "from morse_atlas.views.capture import main; main({!a}, {!a})"


def _seconds(root: Path, picture: Path) -> float:
    """The second of two runs, since the first may compile."""
    plugin = root / "paraview_plugin"
    paths = {"PYTHONPATH": f"{root / 'python_filters'}:{plugin / 'startup'}"}
    script = _OPEN.format(str(root / "state_files/synth.py"), str(picture))
    runs = [measured("pvpython", "-c", script, PV_PLUGIN_PATH=str(plugin), **paths) for _ in "12"]
    return runs[-1].seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        unpack_release(release := Path(name))
        roots = release, Path(__file__).parents[1]
        theirs, ours = (_seconds(root, release / "synth.png") for root in roots)
    header = ["", f"{RELEASE}, s", "Today, s", "Times as fast"]
    print_table(header, [("The synth state", theirs, ours, theirs / ours)])
