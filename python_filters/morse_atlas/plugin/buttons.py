"""The Explore button of a panel, which opens a tab that shows the filter's result."""

from functools import partial
from typing import Any

from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_STRING

from morse_atlas.plugin.session import filter_behind, once_for_each, proxies_in


def connect_buttons() -> None:
    once_for_each(partial(proxies_in, "sources"), _connect)


def _connect(proxy: Any) -> None:
    """Views belong to the client, so its proxy answers, and not the filter on the server."""
    if (declared := filter_behind(proxy)) and declared.explorer:
        proxy.AddObserver("UpdatePropertyEvent", _open_tab)


@calldata_type(VTK_STRING)
def _open_tab(proxy: Any, _: str, name: str) -> None:
    if name == "Explore" and (declared := filter_behind(proxy)):
        from paraview import servermanager

        from morse_atlas.views.clouds import explore_barcode
        from morse_atlas.views.explorer import explore_map

        explorers = {"map": explore_map, "barcode": explore_barcode}
        explorers[declared.explorer](servermanager._getPyProxy(proxy))
