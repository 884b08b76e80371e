"""High-contrast 3 x 3 patches of photographs crowd round a circle: the angle of an edge."""

from paraview.simple import DensityThreshold, ImagePatches, SamplePhotographs, TopologicalDenoise

from morse_atlas.views.clouds import Comparison, compare, users_patches

patches = users_patches(size=3, kind="natural") or ImagePatches(
    Input=SamplePhotographs(Blur=0.8), PatchSize=3, PatchesPerImage=25_000
)
densest = DensityThreshold(Input=patches, Neighbours=300, Percent=30)
moved = TopologicalDenoise(Input=patches)

compare("Natural patches", [Comparison("Natural patches", patches, densest, moved)])
