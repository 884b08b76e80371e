"""Makes each Latent Inspector follow the selection in its input, with no copying and no Apply."""

from collections.abc import Iterator
from typing import Any

from paraview.modules.vtkRemotingViews import vtkSMRenderViewProxy

from morse_atlas.filters.latent_inspector import LatentInspector
from morse_atlas.plugin.session import filter_behind, input_of, once_for_each, proxies_in

_SELECTIONS = "selection_sources"  # Proxies must be registered to be saved in a state.


def follow_selections() -> None:
    once_for_each(lambda: (source for _, source in _inspected()), _watch)


def _inspected() -> Iterator[tuple[Any, Any]]:
    for proxy in proxies_in("sources"):
        if filter_behind(proxy) is LatentInspector and (source := input_of(proxy)[0]):
            yield proxy, source


def _watch(source: Any) -> None:
    source.AddObserver("SelectionChangedEvent", _pass_on)


def _pass_on(changed: Any, _: str) -> None:
    ports = range(changed.GetNumberOfOutputPorts())
    selection = next(filter(None, map(changed.GetSelectionInput, ports)), None)
    if selection is None:
        return  # The gallery stays, so that a click elsewhere loses nothing.
    if getattr(changed, "morse_atlas_passed", None) == selection.GetMTime():
        return  # The GUI announces each selection twice.
    changed.morse_atlas_passed = selection.GetMTime()
    for inspector, source in list(_inspected()):
        if source is changed and inspector.GetProperty("Pick").GetElement(0) == "selection":
            _select(inspector, selection)


def _select(inspector: Any, selection: Any) -> None:
    manager, slot = inspector.GetSessionProxyManager(), inspector.GetProperty("Selection")
    prefix = f"inspected_{inspector.GetGlobalIDAsString()}_"
    earlier = _parts(slot.GetProxy(0)) if slot.GetNumberOfProxies() else []
    # A copy, because ParaView goes on changing the selection that it shows.
    copy = _copied(selection)
    slot.RemoveAllProxies()
    slot.AddInputConnection(copy, 0)
    inspector.UpdateVTKObjects()
    for proxy in earlier:
        if name := manager.GetProxyName(_SELECTIONS, proxy):
            manager.UnRegisterProxy(_SELECTIONS, name, proxy)
    for proxy in _parts(copy):
        manager.RegisterProxy(_SELECTIONS, prefix + proxy.GetGlobalIDAsString(), proxy)
    for view in list(proxies_in("views")):
        if isinstance(view, vtkSMRenderViewProxy) and view.GetInteractor():
            view.StillRender()


def _inputs(selection: Any) -> list[Any]:
    """Since ParaView 5.11, a selection is a filter that joins its parts."""
    parts = selection.GetProperty("Input")
    return [*map(parts.GetProxy, range(parts.GetNumberOfProxies()))] if parts else []


def _parts(selection: Any) -> list[Any]:
    return [*_inputs(selection), selection] if selection else []


def _copied(selection: Any) -> Any:
    manager = selection.GetSessionProxyManager()
    copy = manager.NewProxy(selection.GetXMLGroup(), selection.GetXMLName())
    copy.UnRegister(None)
    copy.Copy(selection, "vtkSMInputProperty")
    for part in _inputs(selection):
        copy.GetProperty("Input").AddInputConnection(_copied(part), 0)
    copy.UpdateVTKObjects()
    return copy
