"""A circle under noise 0.4, which de-noising recovers, beside the paper's 0.7."""

from paraview.simple import DensityThreshold, NoisyShape, TopologicalDenoise

from morse_atlas.views.clouds import Comparison, compare

milder = NoisyShape(Shape="circle", Noise=0.4)
automatic = TopologicalDenoise(Input=milder)

papers = NoisyShape(Shape="circle", Noise=0.7)
by_hand = TopologicalDenoise(
    Input=papers, Sigma=0.6, Omega=0.1, Step=0.05, Subset=100, Iterations=200
)

compare(
    "Noisy circle",
    [
        Comparison("Noise 0.4", milder, DensityThreshold(Input=milder), automatic),
        Comparison("Noise 0.7", papers, DensityThreshold(Input=papers), by_hand),
    ],
)
