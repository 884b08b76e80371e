"""For pvpython: open a state or its script, and save it as a .png, a .pvsm or both."""

import os
import runpy
import sys
from pathlib import Path
from typing import Any

from paraview import simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.views.checked import errors_fail
from morse_atlas.views.small_states import save_small_state
from morse_atlas.views.ttk import require_ttk


def _open(source: str) -> None:
    if source.endswith(".pvsm"):
        if b'type="ttk' in Path(source).read_bytes():
            require_ttk()
        simple.LoadState(source)
    else:
        runpy.run_path(source, run_name="__main__")
    for view in simple.GetViews():
        view.StillRender()


def _front_layout() -> Any:
    """Return the first tab that shows anything."""
    layouts = sorted(simple.GetLayouts().values(), key=lambda layout: layout.GetGlobalID())
    return next(layout for layout in layouts if simple.GetViewsInLayout(layout))


def _save(target: str) -> None:
    if target.endswith(".pvsm"):
        save_small_state(Path(target))
    else:
        simple.SaveScreenshot(target, _front_layout())


def main(source: str, *targets: str) -> None:
    try:
        with errors_fail():
            _open(source)
        for target in targets:
            with errors_fail():
                _save(target)
    except AtlasError as error:
        print(error, file=sys.__stderr__, flush=True)
        os._exit(1)  # An ordinary exit with open views adds an error from X.
