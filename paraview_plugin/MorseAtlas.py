"""The file that ParaView loads. It finds the package and hands over its filters."""

import sys
from pathlib import Path

_here = Path(__file__).resolve().parent
# In a checkout or a CMake tree the package lies beside this folder; in a wheel, around it.
_vertex_inside = (
    _here.parents[2] if _here.parent.name == "shipped" else _here.parent / "python_filters"
)
# Last on the path, so that ParaView's own libraries win over those that install added.
sys.path += [
    str(p)
    for p in (_vertex_inside, _here.parent / "libraries")
    if p.is_dir() and str(p) not in sys.path
]
if (_upgrades := _here.parent / "upgrades").is_dir():  # Of those that are too old there.
    sys.path.insert(0, str(_upgrades))

from morse_atlas import __version__  # noqa: E402
from morse_atlas.plugin.hooks import attach_hooks  # noqa: E402
from morse_atlas.plugin.proxies import proxies  # noqa: E402

paraview_plugin_name = "MorseAtlas"
paraview_plugin_version = __version__

globals().update(proxies(__name__))
attach_hooks()
