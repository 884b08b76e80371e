"""Hands what is selected in a filter's input to that filter, with no copying and no Apply.

It is handed over as the members' ids. A box would hold other members once the map has changed.
"""

from collections.abc import Iterator
from typing import Any, cast

from morse_atlas.filters.base import Filter
from morse_atlas.filters.properties import BLANK_ENTRY
from morse_atlas.plugin.session import (
    filter_behind,
    input_of,
    once_for_each,
    proxies_in,
    render_all,
    values_of,
)

_SELECTIONS = "selection_sources"  # Proxies must be registered to be saved in a state.


def follow_selections() -> None:
    once_for_each(lambda: (source for _, source in _followers()), _watch)
    once_for_each(lambda: (follower for follower, _ in _followers()), _take_existing_selection)


def _followers() -> Iterator[tuple[Any, Any]]:
    """Yield each of our filters that takes a selection, with its input."""
    for proxy in proxies_in("sources"):
        source = filter_behind(proxy) and proxy.GetProperty("Selection") and input_of(proxy)[0]
        if source:
            yield proxy, source


def _watch(source: Any) -> None:
    source.AddObserver("SelectionChangedEvent", _pass_on)


def _take_existing_selection(follower: Any) -> None:
    """A new filter takes what was selected before it came."""
    if not follower.GetProperty("Selection").GetNumberOfProxies():
        _select(follower)


def _pass_on(changed: Any, _: str) -> None:
    followers = [follower for follower, source in _followers() if source is changed]
    if sum(map(_select, followers)):
        render_all()


def _selected_ids(source: Any, by: str) -> list[int]:
    ports = range(source.GetNumberOfOutputPorts())
    if (port := next((port for port in ports if source.GetSelectionInput(port)), None)) is None:
        return []
    from morse_atlas.views.selections import ids_selected_in

    return ids_selected_in(source, port, by)


def _goes_by_selection(follower: Any) -> bool:
    if follower.GetProperty("Pick"):
        return values_of(follower, "Pick") == ["selection"]
    if follower.GetProperty("Feature"):
        return values_of(follower, "Feature") == [-1]
    return values_of(follower, "By")[-1] in ("", BLANK_ENTRY["column"])


def _select(follower: Any) -> bool:
    """Tell whether the pick changed. An empty one is ignored, so a stray click loses nothing."""
    by = cast(type[Filter], filter_behind(follower)).selected_by
    ids = _selected_ids(input_of(follower)[0], by)
    if not ids or not _goes_by_selection(follower):
        return False
    manager, slot = follower.GetSessionProxyManager(), follower.GetProperty("Selection")
    earlier = _parts(slot.GetProxy(0)) if slot.GetNumberOfProxies() else []
    if earlier and getattr(earlier[-1], "member_ids", None) == ids:
        return False  # The GUI announces each selection twice.
    from morse_atlas.views.selections import selection_of

    selection = selection_of(ids, by)
    selection.member_ids = ids
    slot.RemoveAllProxies()
    slot.AddInputConnection(selection, 0)
    follower.UpdateVTKObjects()
    for proxy in earlier:
        if name := manager.GetProxyName(_SELECTIONS, proxy):
            manager.UnRegisterProxy(_SELECTIONS, name, proxy)
    for proxy in _parts(selection):
        manager.RegisterProxy(_SELECTIONS, f"members_{proxy.GetGlobalIDAsString()}", proxy)
    return True


def _parts(selection: Any) -> list[Any]:
    if not selection:
        return []
    parts = selection.GetProperty("Input")
    return [*(map(parts.GetProxy, range(parts.GetNumberOfProxies())) if parts else ()), selection]
