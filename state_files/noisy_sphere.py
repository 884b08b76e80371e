"""A sphere under noise 0.3: one void and no loop."""

from paraview.simple import DensityThreshold, NoisyShape, TopologicalDenoise

from morse_atlas.views.clouds import Comparison, compare

sphere = NoisyShape(Shape="sphere", Noise=0.3)
densest = DensityThreshold(Input=sphere)
moved = TopologicalDenoise(Input=sphere)

compare("Noisy sphere", [Comparison("Sphere, noise 0.3", sphere, densest, moved)], MaxDimension=2)
