"""The buttons of a panel that open a tab: Explore, and a Saved Map's Recompute."""

from functools import partial
from typing import Any

from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_STRING, vtkOutputWindow

from morse_atlas.core.errors import AtlasError
from morse_atlas.plugin.session import filter_behind, once_for_each, proxies_in


def connect_buttons() -> None:
    once_for_each(partial(proxies_in, "sources"), _connect)


def _connect(proxy: Any) -> None:
    """Views belong to the client, so its proxy answers, and not the filter on the server."""
    if (declared := filter_behind(proxy)) and declared.explorer:
        proxy.AddObserver("UpdatePropertyEvent", _open_tab)


@calldata_type(VTK_STRING)  # type: ignore[untyped-decorator]
def _open_tab(proxy: Any, _: str, button: str) -> None:
    if button not in ("Explore", "Recompute") or not (declared := filter_behind(proxy)):
        return
    from paraview import servermanager

    from morse_atlas.plugin.recomputing import recompute
    from morse_atlas.views.clouds import explore_barcode
    from morse_atlas.views.explorer import explore_map, explore_picture
    from morse_atlas.views.findings import explore_matches, explore_statistics
    from morse_atlas.views.tracks import explore_tracks

    explorers = {
        "map": explore_map,
        "barcode": explore_barcode,
        "picture": explore_picture,
        "tracks": explore_tracks,
        "statistics": explore_statistics,
        "matches": explore_matches,
    }
    action = recompute if button == "Recompute" else explorers[declared.explorer]
    try:
        action(servermanager._getPyProxy(proxy))
    except AtlasError as error:
        vtkOutputWindow.GetInstance().DisplayErrorText(f"{declared.label}: {error}\n")
