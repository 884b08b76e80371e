"""The proxies of the client's session, and hooks on those that are added to it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from paraview.modules.vtkRemotingServerManager import vtkSMProxyIterator, vtkSMProxyManager
from paraview.modules.vtkRemotingViews import vtkSMRenderViewProxy

from morse_atlas.filters.base import Filter, Output
from morse_atlas.filters.catalog import FILTERS


def proxy_name(declared: type[Filter]) -> str:
    """States store this name, so it must never change."""
    return f"MorseAtlas{declared.__name__}"


_DECLARED = {proxy_name(declared): declared for declared in FILTERS}


def filter_behind(proxy: Any) -> type[Filter] | None:
    return _DECLARED.get(proxy.GetXMLName()) if proxy else None


def input_of(proxy: Any) -> tuple[Any, int]:
    """Return the proxy that feeds this one, or None, and its port."""
    connection = proxy and proxy.GetProperty("Input")
    if not (connection and connection.GetNumberOfProxies()):
        return None, 0
    return connection.GetProxy(0), connection.GetOutputPortForConnection(0)


def output_shown_by(display: Any) -> Output | None:
    source, port = input_of(display)
    return declared.outputs[port] if (declared := filter_behind(source)) else None


def displays_in(view: Any) -> list[Any]:
    shown = view.GetProperty("Representations")
    return [*map(shown.GetProxy, range(shown.GetNumberOfProxies()))]


def values_of(proxy: Any, name: str) -> list[Any]:
    values = proxy.GetProperty(name)
    return [*map(values.GetElement, range(values.GetNumberOfElements()))]


def set_values(proxy: Any, properties: dict[str, Any]) -> None:
    """Set properties of fixed length, by their XML names."""
    for name, values in properties.items():
        for index, value in enumerate(values if isinstance(values, list) else [values]):
            proxy.GetProperty(name).SetElement(index, value)
    proxy.UpdateVTKObjects()


def proxies_in(group: str) -> Iterator[Any]:
    manager = vtkSMProxyManager.GetProxyManager().GetActiveSessionProxyManager()
    if manager is None:
        return
    walk = vtkSMProxyIterator()
    walk.SetSessionProxyManager(manager)
    walk.SetModeToOneGroup()
    walk.Begin(group)
    while not walk.IsAtEnd():
        yield walk.GetProxy()
        walk.Next()


def render_all() -> None:
    for view in list(proxies_in("views")):
        if isinstance(view, vtkSMRenderViewProxy) and view.GetInteractor():
            view.StillRender()


def once_for_each(candidates: Callable[[], Iterator[Any]], action: Callable[[Any], None]) -> None:
    """Whenever the session gains a proxy, act on the candidates that are new."""
    mark = f"seen by {action.__module__}.{action.__name__}"

    def act(*_: Any) -> None:
        for proxy in list(candidates()):
            if not hasattr(proxy, mark):
                setattr(proxy, mark, True)  # VTK keeps this for as long as the object lives.
                action(proxy)

    vtkSMProxyManager.GetProxyManager().AddObserver("RegisterEvent", act)


def before_each_render(*actions: Callable[[Any], None]) -> None:
    """Act on each render view that shows one of our outputs, when it is about to be drawn."""

    def act(view: Any, _: str) -> None:
        if any(map(output_shown_by, displays_in(view))):
            for action in actions:
                action(view)

    def watch_renders(view: Any) -> None:
        if view.GetProperty("CameraParallelScale"):
            view.AddObserver("StartEvent", act)

    once_for_each(partial(proxies_in, "views"), watch_renders)
