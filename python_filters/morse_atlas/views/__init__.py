"""ParaView's views of the results: built by state scripts, or filled into a saved template."""

DATA_VARIABLE = "MORSE_ATLAS_STATE_DATA"  # How morse-atlas open hands files to a state's script.

TTK_ADVICE = (
    "This ParaView has no TTK, which only the flow_ttk state needs."
    " The downloads at paraview.org include it as the TopologyToolKit plugin."
)
