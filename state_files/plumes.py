"""Volumes: three plumes sway and shed their heads, so that the map of the steps is a loop."""

from paraview.simple import ArcRasterizer, FieldCollectionReader, LatentEncoder, LatentProjector

from morse_atlas.views.explorer import Panel, explore
from morse_atlas.views.scene import user_files

volumes = FieldCollectionReader(FileNames=user_files() or ["plumes:100"], Volumes=1, BlockCount=1)
arcs = ArcRasterizer(Input=volumes)
latents = LatentEncoder(Input=arcs)
scatter = LatentProjector(Input=latents, Method="pca")

explore("plumes", [Panel("Map", scatter, "Each point is a volume, by PCA", ["Phase", "Time"])])
