"""Finding ParaView's programs, and the environment in which they load the plugin."""

import os
import shutil
from pathlib import Path

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.storage import shipped


def program(name: str) -> str:
    found = shutil.which(name, path=os.environ.get("MORSE_ATLAS_PARAVIEW") or None)
    if not found:
        raise AtlasError(
            f"{name} was not found. Install ParaView, and put its bin folder on PATH or in"
            " MORSE_ATLAS_PARAVIEW."
        )
    return found


def plugin_variables() -> dict[str, Path]:
    plugin = shipped("paraview_plugin")
    return {"PV_PLUGIN_PATH": plugin, "PYTHONPATH": plugin / "startup"}


def plugin_environment() -> dict[str, str]:
    environment = dict(os.environ)
    for name, folder in plugin_variables().items():
        folders = [str(folder), *filter(None, environment.get(name, "").split(os.pathsep))]
        environment[name] = os.pathsep.join(dict.fromkeys(folders))
    return environment
