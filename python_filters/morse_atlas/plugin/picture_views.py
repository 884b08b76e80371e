"""Keeps a gallery or a barcode whole in its view. ParaView would cut off its sides."""

from functools import partial
from typing import Any

from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_STRING

from morse_atlas.plugin.session import once_for_each, output_shown_by, proxies_in

_MARGIN = 1.04


def fit_pictures() -> None:
    once_for_each(partial(proxies_in, "views"), _watch_size)


def _watch_size(view: Any) -> None:
    if view.GetProperty("CameraParallelScale"):
        view.AddObserver("PropertyModifiedEvent", _fit)


@calldata_type(VTK_STRING)
def _fit(view: Any, _: str, changed: str) -> None:
    if changed != "ViewSize":
        return
    displays = view.GetProperty("Representations")
    only = displays.GetProxy(0) if displays.GetNumberOfProxies() == 1 else None
    if (output := output_shown_by(only)) and output.picture_size:
        width, height = output.picture_size
        across, down = (max(view.GetProperty("ViewSize").GetElement(k), 1) for k in (0, 1))
        scale = _MARGIN * max(height, width * down / across) / 2
        view.GetProperty("CameraParallelScale").SetElement(0, scale)
        view.UpdateProperty("CameraParallelScale")
