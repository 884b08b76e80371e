"""Run in pvpython: open a state or its script, then save it as a .png, a .pvsm or both."""

import runpy
import sys
from pathlib import Path

from paraview import simple

from morse_atlas.views.checked import errors_fail

source, *targets = sys.argv[1:]
with errors_fail():
    if source.endswith(".pvsm"):
        simple.LoadState(source)
    else:
        runpy.run_path(source, run_name="__main__")
    for view in simple.GetViews():
        view.StillRender()
for target in map(Path, targets):
    if target.suffix == ".pvsm":
        simple.SaveState(str(target))
    else:
        simple.SaveScreenshot(str(target), next(iter(simple.GetLayouts().values())))
