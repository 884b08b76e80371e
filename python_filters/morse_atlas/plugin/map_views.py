"""Keeps the explorer's titles, cameras and colours true when its map or its pick changes."""

from typing import Any

from morse_atlas.plugin.session import displays_in, filter_behind, input_of, values_of


def follow_maps(view: Any) -> None:
    for display in displays_in(view):
        if not ((declared := filter_behind(input_of(display)[0])) and declared.explorer == "map"):
            continue
        name = display.GetSessionProxyManager().GetProxyName("representations", display) or ""
        if name.endswith(" points"):  # As the explorer names it. Other views are the user's own.
            _follow(view, display, name.removesuffix(" points"))


def _follow(view: Any, display: Any, name: str) -> None:
    from morse_atlas.views.following import follow, keep_whole

    view.Update()
    source, port = input_of(display)
    seen = source.GetDataInformation(port).GetMTime(), values_of(display, "ColorArrayName")
    if seen != getattr(display, "followed", None):
        display.followed = seen
        follow(view, display, name)
    if (size := values_of(view, "ViewSize")) != getattr(display, "fitted_to", None):
        display.fitted_to = size
        keep_whole(view, display)


def follow_members(view: Any) -> None:
    for display in displays_in(view):
        name = display.GetSessionProxyManager().GetProxyName("representations", display)
        if not (name and name.endswith(" field")):  # As the explorers name them.
            continue
        from morse_atlas.views.members import follow_member, keep_in_view, show_volume

        view.Update()
        source, port = input_of(display)
        seen = source.GetDataInformation(port).GetMTime(), values_of(view, "ViewSize")
        before, display.followed = getattr(display, "followed", (None,)), seen
        if before == (None,):
            show_volume(view, display)
        if (is_member := name == "Member field") and seen[0] != before[0]:
            follow_member(view, display)
        if seen != before:
            keep_in_view(view, display, is_member)
