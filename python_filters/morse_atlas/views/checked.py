"""pvpython carries on after an error in a filter and exits with 0. Batch scripts must not."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_STRING, vtkOutputWindow

from morse_atlas.core.errors import AtlasError

# Of the proxies behind SaveScreenshot, SaveAnimation and ExportView.
_WRITING_METHODS = ("WriteImage", "WriteAnimation", "Write")


@contextmanager
def reported(event: str = "ErrorEvent") -> Iterator[list[str]]:
    """Collect the messages of this kind that VTK's output window gets meanwhile."""
    messages: list[str] = []

    def keep(window: Any, name: str, text: str) -> None:
        messages.append(text.strip())

    window = vtkOutputWindow.GetInstance()
    observer = window.AddObserver(event, calldata_type(VTK_STRING)(keep))
    try:
        yield messages
    finally:
        window.RemoveObserver(observer)


@contextmanager
def errors_fail() -> Iterator[None]:
    """Raise if any filter or view reports an error in the block, before anything more is saved.

    A failed filter's output is empty, and ParaView would write it over an earlier result.
    """
    from paraview.servermanager import Proxy, SourceProxy

    update, look_up = SourceProxy.UpdatePipeline, Proxy.__getattr__

    def check() -> None:
        if errors:
            raise AtlasError(errors[0])

    def checked_update(proxy: Any, *arguments: Any, **options: Any) -> None:
        if "writers" in proxy.SMProxy.GetXMLGroup():
            update(proxy.Input, *arguments, **options)
            check()
        update(proxy, *arguments, **options)
        check()

    def checked_look_up(proxy: Any, name: str) -> Any:
        if name in _WRITING_METHODS:
            if (view := proxy.GetProperty("View")) and (shown := view.GetData()):
                shown.SMProxy.Update()
            check()
        return look_up(proxy, name)

    SourceProxy.UpdatePipeline, Proxy.__getattr__ = checked_update, checked_look_up
    try:
        with reported() as errors:
            yield
    finally:
        SourceProxy.UpdatePipeline, Proxy.__getattr__ = update, look_up
    check()
