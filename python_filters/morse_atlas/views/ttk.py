"""Whether this ParaView has TTK."""

from paraview import servermanager, simple

from morse_atlas.core.errors import AtlasError

TTK_ADVICE = (
    "This ParaView has no TTK, which only meshes and the flow_ttk state need."
    " The downloads at paraview.org include it as the TopologyToolKit plugin."
)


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
