"""CREMI64: random crops of 64 x 64 from electron microscopy, seen by two models."""

from paraview.simple import ArcRasterizer, LatentEncoder, LatentProjector

from morse_atlas.views.microscopy import compare, on_cremi, random_crops

crops = random_crops(size=64, total=10_000)
arcs = ArcRasterizer(Input=crops, **on_cremi(threshold=30))
resnet = LatentProjector(Input=LatentEncoder(Input=arcs, Model="default"), Method="pca")
hrnet = LatentProjector(Input=LatentEncoder(Input=arcs, Model="hrnet"), Method="pca")

compare("cremi64", 64, {"ResNet": resnet, "HRNet": hrnet})
