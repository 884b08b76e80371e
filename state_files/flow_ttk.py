"""FLOW by way of TTK: its own simplification and Morse-Smale complex feed Arc Rasterizer."""

from paraview import simple

from morse_atlas.views.flows import phase_and_position, wake
from morse_atlas.views.scene import port
from morse_atlas.views.ttk import require_ttk

require_ttk()
speed = wake(steps=150, quantity="magnitude")
crops = simple.FieldCollection(Input=speed, Crop=50)
simplified = simple.TTKTopologicalSimplificationByPersistence(
    Input=port(crops, "Fields"),
    InputArray=["POINTS", "Field"],
    PersistenceThreshold=0.001,
    ThresholdIsAbsolute=1,
    DebugLevel=0,
)
morse = simple.TTKMorseSmaleComplex(Input=simplified, ScalarField=["POINTS", "Field"], DebugLevel=0)
arcs = simple.ArcRasterizer(Input=port(morse, "1-Separatrices"), Resolution=50)
scatter = simple.LatentProjector(Input=simple.LatentEncoder(Input=arcs), Method="pca")

note = "Needs TTK: load the TopologyToolKit plugin.\nThe downloads at paraview.org have it."
phase_and_position("flow_ttk", scatter, "FLOW through TTK: PCA of the crops", note)
