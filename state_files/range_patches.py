"""High-contrast 5 x 5 patches of range images crowd round a circle: the direction of a slope."""

from paraview.simple import DensityThreshold, NoisyShape, TopologicalDenoise

from morse_atlas.views.clouds import Comparison, compare, users_patches

MISSING = (
    "A generated circle, not range data. Get pointsRange.mat from\n"
    "github.com/appliedtopology/javaplex, then run:\n"
    "morse-atlas open range_patches --data pointsRange.mat"
)

given = users_patches(size=5, kind="range")
patches = given or NoisyShape(Shape="circle", Noise=0.25, Dimension=24)
densest = DensityThreshold(Input=patches, Neighbours=300, Percent=30)
moved = TopologicalDenoise(Input=patches)

comparison = Comparison("Range patches" if given else "Stand-in", patches, densest, moved)
compare("Range patches", [comparison], note="" if given else MISSING)
