"""ParaView's views of the results: built by state scripts, or filled into a saved template."""

from pathlib import Path

DATA_VARIABLE = "MORSE_ATLAS_STATE_DATA"  # How morse-atlas open hands files to a state's script.

TTK_ADVICE = (
    "This ParaView has no TTK, which only the flow_ttk state needs."
    " The downloads at paraview.org include it as the TopologyToolKit plugin."
)


def host_program() -> str:
    """Return the name of this process's ParaView program, such as paraview or pvpython."""
    from paraview.modules.vtkRemotingCore import vtkProcessModule

    return Path(vtkProcessModule.GetProcessModule().GetProgramPath()).name.lower()
