"""Keeps the explorer's title, camera and colours true when its map is computed anew."""

from typing import Any

from morse_atlas.plugin.session import displays_in, filter_behind, input_of, values_of


def follow_maps(view: Any) -> None:
    for display in displays_in(view):
        source, port = input_of(display)
        if not ((declared := filter_behind(source)) and declared.explorer == "map"):
            continue
        name = display.GetSessionProxyManager().GetProxyName("representations", display) or ""
        if name.endswith(" points"):  # As the explorer names it. Other views are the user's own.
            view.Update()
            seen = source.GetDataInformation(port).GetMTime(), values_of(display, "ColorArrayName")
            if seen != getattr(display, "followed", None):
                from morse_atlas.views.following import follow

                display.followed = seen
                follow(view, display, name.removesuffix(" points"))
