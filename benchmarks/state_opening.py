"""From `morse-atlas open NAME` to its picture. Needs a display."""

import tempfile
from pathlib import Path

from benchmarks.measure import measured, print_table


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = "--screenshot", Path(folder) / "state.png"
        print_table(
            ["State", "Seconds", "Peak MB"],
            (
                [name, *min(measured("morse-atlas", "open", name, *options) for _ in "12")[:2]]
                for name in ("synth", "vortices", "plumes")
            ),
        )
