"""pvpython carries on after an error in a filter and exits with 0. Batch scripts must not."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_STRING, vtkOutputWindow

from morse_atlas.core.errors import AtlasError


@contextmanager
def reported(event: str = "ErrorEvent") -> Iterator[list[str]]:
    """The messages of this kind that VTK's output window gets meanwhile."""
    messages: list[str] = []

    @calldata_type(VTK_STRING)
    def keep(window: Any, name: str, text: str) -> None:
        messages.append(text.strip())

    window = vtkOutputWindow.GetInstance()
    observer = window.AddObserver(event, keep)
    try:
        yield messages
    finally:
        window.RemoveObserver(observer)


@contextmanager
def errors_fail() -> Iterator[None]:
    """Raise at the end of the block if any filter or view reported an error in it."""
    with reported() as errors:
        yield
    if errors:
        raise AtlasError(errors[0])
