"""CREMI512: random crops of 512 x 512 from electron microscopy, seen by two models."""

from paraview.simple import ArcRasterizer, LatentEncoder, LatentProjector

from morse_atlas.views.microscopy import compare, on_cremi, random_crops

crops = random_crops(size=512, total=1_000)
arcs = ArcRasterizer(Input=crops, **on_cremi(threshold=50))
resnet = LatentProjector(Input=LatentEncoder(Input=arcs, Model="default"), Method="pca")
hrnet = LatentProjector(Input=LatentEncoder(Input=arcs, Model="hrnet"), Method="pca")

compare("cremi512", 512, {"ResNet": resnet, "HRNet": hrnet})
