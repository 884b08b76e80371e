"""Open a shipped state, or an output folder, in ParaView."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from morse_atlas.cli.launch import in_pvpython, plugin_environment, program
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.files import shipped
from morse_atlas.views import DATA_VARIABLE


def _states() -> list[str]:
    return sorted(path.stem for path in shipped("state_files").glob("*.py"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "state", metavar="STATE", help=f"{', '.join(_states())}; or a folder with a view.pvsm."
    )
    parser.add_argument("--data", nargs="+", default=[], metavar="FILE", help="Your own files.")
    parser.add_argument(
        "--screenshot", type=Path, metavar="PNG", help="Save a picture of it instead of opening it."
    )


def run(arguments: argparse.Namespace) -> int:
    target = _target(arguments.state, bool(arguments.data))
    for name in arguments.data:
        if not Path(name).exists():
            raise AtlasError(f"{name}: There is no such file.")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & {
        k for k, v in os.environ.items() if v
    }:
        raise AtlasError("There is no display. Use a desktop, or xvfb-run with --screenshot.")
    data = {DATA_VARIABLE: json.dumps([str(Path(name).absolute()) for name in arguments.data])}
    if arguments.screenshot:
        return in_pvpython(
            "morse_atlas.views.capture", target, arguments.screenshot, env=data
        ).returncode
    command = [
        program("paraview"),
        "--script" if target.suffix == ".py" else "--state",
        str(target),
    ]
    return subprocess.run(command, env=plugin_environment() | data).returncode


def _target(state: str, has_data: bool) -> Path:
    """Shipped states open from their scripts, which fit cameras and colours to the data."""
    view = Path(state) if state.endswith(".pvsm") else Path(state, "view.pvsm")
    if state in _states() and (has_data or not view.is_file()):
        return shipped("state_files") / f"{state}.py"
    if not view.is_file():
        raise AtlasError(
            f"{state} is no output folder, nor one of the states {listing(_states())}."
        )
    if has_data:
        raise AtlasError("A saved view holds its own data. Run embed on the new files.")
    return view.absolute()
