"""The filters, decorated as ParaView's loader of Python plugins expects them."""

from typing import Any

from paraview.util.vtkAlgorithm import smproperty, smproxy

from morse_atlas.filters.base import Filter
from morse_atlas.filters.catalog import FILTERS
from morse_atlas.plugin.panels import proxy_xml
from morse_atlas.plugin.session import proxy_name


def _decorated(declared: type[Filter], module: str) -> Any:
    # ParaView finds a class again by module and name, and its decorators write into the class.
    exposed = type(declared.__name__, (declared,), {"__module__": module})
    register = smproxy.filter if declared.inputs else smproxy.source
    with_panel = smproperty.xml(proxy_xml(declared))(exposed)
    return register(name=proxy_name(declared), label=declared.label, support_reload=False)(
        with_panel
    )


def proxies(module: str) -> dict[str, Any]:
    return {declared.__name__: _decorated(declared, module) for declared in FILTERS}
