"""Volumes: three plumes sway and shed their heads, so that the map of the steps is a loop."""

from paraview.simple import ArcRasterizer, FieldCollectionReader, LatentEncoder, LatentProjector

from morse_atlas.views.explorer import Panel, explore

volumes = FieldCollectionReader(FileNames=["plumes:100"], Volumes=1, BlockCount=1)
arcs = ArcRasterizer(Input=volumes)
latents = LatentEncoder(Input=arcs)
scatter = LatentProjector(Input=latents, Method="pca")

explore("plumes", [Panel("Map", scatter, "PCA of 100 volumes of rising plumes", ["Phase"])])
