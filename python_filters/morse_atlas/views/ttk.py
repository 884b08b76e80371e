"""Whether this ParaView has TTK."""

from paraview import servermanager, simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.views import TTK_ADVICE


def load_ttk() -> bool:
    """Kitware's builds carry TTK without loading it."""
    plugins = (
        servermanager.vtkSMProxyManager.GetProxyManager().GetPluginManager().GetLocalInformation()
    )
    names = map(plugins.GetPluginName, range(plugins.GetNumberOfPlugins()))
    if not hasattr(simple, "TTKMorseSmaleComplex") and "TopologyToolKit" in names:
        simple.LoadDistributedPlugin("TopologyToolKit", ns=vars(simple))
    return hasattr(simple, "TTKMorseSmaleComplex")


def require_ttk() -> None:
    if not load_ttk():
        raise AtlasError(TTK_ADVICE)
