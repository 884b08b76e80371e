"""Finding ParaView's programs, and the environment in which they load the plugin."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import shipped
from morse_atlas.core.survey import MARK, Finding

PARAVIEW_VARIABLE = "MORSE_ATLAS_PARAVIEW"

_PROBE_SECONDS = 300


def program(name: str) -> str:
    found = shutil.which(name, path=os.environ.get(PARAVIEW_VARIABLE) or None)
    if not found:
        raise AtlasError(
            f"{name} was not found. Install ParaView, and put its bin folder on PATH or in"
            f" {PARAVIEW_VARIABLE}."
        )
    return os.path.abspath(found)  # noqa: PTH100 (a program may go by its link's name)


def installed_tree() -> Path:
    """Where morse-atlas install keeps the plugin, and the libraries, for this ParaView."""
    from platformdirs import user_data_path

    key = hashlib.sha256(str(Path(program("pvpython")).resolve()).encode()).hexdigest()[:12]
    return user_data_path("morse-atlas") / "plugins" / key


def plugin_variables() -> dict[str, Path]:
    plugin = installed_tree() / "paraview_plugin"
    plugin = plugin if plugin.is_dir() else shipped("paraview_plugin")
    return {"PV_PLUGIN_PATH": plugin, "PYTHONPATH": plugin / "startup"}


def plugin_environment() -> dict[str, str]:
    environment = dict(os.environ)
    for name, folder in plugin_variables().items():
        folders = [str(folder), *filter(None, environment.get(name, "").split(os.pathsep))]
        environment[name] = os.pathsep.join(dict.fromkeys(folders))
    return environment


def in_pvpython(module: str, *arguments: object, **options: Any) -> subprocess.CompletedProcess:
    """Call a module's `main`. Given an argument with an accent, pvpython would do nothing."""
    call = f"import paraview.simple, {module}; {module}.main(*{[*map(str, arguments)]!a})"
    environment = plugin_environment() | options.pop("env", {})
    return subprocess.run([program("pvpython"), "-c", call], env=environment, text=True, **options)


def survey_paraview() -> list[Finding]:
    """What ParaView's own Python has, asked in a pvpython with the plugin."""
    answer = in_pvpython("morse_atlas.plugin.probe", capture_output=True, timeout=_PROBE_SECONDS)
    for line in answer.stdout.splitlines():
        if line.startswith(MARK):
            return [Finding(*parts) for parts in json.loads(line.removeprefix(MARK))]
    cause_of = (answer.stderr.strip().splitlines() or ["no message"])[-1]
    advice = f"It does not load ({cause_of}). That needs Python 3.10 or newer."
    return [Finding("plugin", "MISSING", advice)]
