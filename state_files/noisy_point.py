"""A point under noise 0.7. De-noising draws a clean ring from it, which is not significant."""

from paraview.simple import DensityThreshold, NoisyShape, TopologicalDenoise

from morse_atlas.views.clouds import Comparison, compare

blob = NoisyShape(Shape="point", Noise=0.7)
densest = DensityThreshold(Input=blob)
moved = TopologicalDenoise(Input=blob, Sigma=0.4, Omega=0.1, Step=0.05, Subset=100, Iterations=200)

compare("Noisy point", [Comparison("Point, noise 0.7", blob, densest, moved)])
