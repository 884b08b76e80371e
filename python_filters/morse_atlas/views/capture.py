"""Run in pvpython: open a state or its script, then save it as a .png, a .pvsm or both."""

import runpy
import sys

from paraview import simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.views.checked import errors_fail

source, *targets = sys.argv[1:]
try:
    with errors_fail():
        if source.endswith(".pvsm"):
            simple.LoadState(source)
        else:
            runpy.run_path(source, run_name="__main__")
        for view in simple.GetViews():
            view.StillRender()
    with errors_fail():
        for target in targets:
            if target.endswith(".pvsm"):
                simple.SaveState(target)
            else:
                simple.SaveScreenshot(target, next(iter(simple.GetLayouts().values())))
except AtlasError as error:
    sys.exit(str(error))
