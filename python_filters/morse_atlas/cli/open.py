"""Open a shipped state, or an output folder, in ParaView."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from morse_atlas.cli.launch import in_pvpython, plugin_environment, program
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.files import shipped
from morse_atlas.views import DATA_VARIABLE

_SAVED_MAP = "MorseAtlasSavedMap"


def _states() -> list[str]:
    return sorted(path.stem for path in shipped("state_files").glob("*.py"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "state", metavar="STATE", help=f"{', '.join(_states())}; or a folder with a view.pvsm."
    )
    parser.add_argument("--data", nargs="+", default=[], metavar="FILE", help="Your own files.")
    parser.add_argument(
        "--recompute",
        action="store_true",
        help="Open a folder's map as the live filters that made it, whose settings you can change.",
    )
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
    with tempfile.TemporaryDirectory(prefix="morse-atlas-") as name:
        scratch = Path(name)
        if arguments.recompute:
            target = _recomputing(target, scratch)
        elif target.suffix == ".pvsm":
            target = _in_its_folder(target, scratch)
        if arguments.screenshot:
            capture = "morse_atlas.views.capture"
            return in_pvpython(capture, target, arguments.screenshot, env=data).returncode
        option = "--script" if target.suffix == ".py" else "--state"
        environment = plugin_environment() | data | _without_welcome(scratch)
        return subprocess.run([program("paraview"), option, target], env=environment).returncode


def _is_map_folders(view: Path) -> bool:
    from morse_atlas.outputs.folders import is_as_written, read_record
    from morse_atlas.outputs.saved_maps import KIND

    try:
        return view.name == "view.pvsm" and is_as_written(view, read_record(view.parent, KIND))
    except AtlasError:
        return False


def _in_its_folder(view: Path, scratch: Path) -> Path:
    """A copy that reads the map from where its folder now is, with the images at full size."""
    from morse_atlas.outputs.state_template import StateTemplate

    if not (_is_map_folders(view) and (state := StateTemplate(view)).has("Map", _SAVED_MAP)):
        return view
    state.set("Map", {"Folder": str(view.parent)})
    state.write(scratch / view.name)
    return scratch / view.name


def _recomputing(view: Path, scratch: Path) -> Path:
    from morse_atlas.outputs.folders import read_record
    from morse_atlas.outputs.saved_maps import KIND

    if view.suffix != ".pvsm":
        raise AtlasError("A shipped state is computed as it opens. Leave out --recompute.")
    read_record(view.parent, KIND)
    call = f"recompute_folder({str(view.parent)!a})"
    script = scratch / "recompute.py"
    script.write_text(f"from morse_atlas.plugin.recomputing import recompute_folder\n{call}\n")
    return script


def _without_welcome(scratch: Path) -> dict[str, str]:
    """The welcome dialog would hold the state up. Qt takes this as a default of the system."""
    (scratch / "ParaView.ini").write_text("[General]\nGeneralSettings.ShowWelcomeDialog=false\n")
    others = os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
    return {"XDG_CONFIG_DIRS": f"{scratch}:{others}"}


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
