"""FLOW: each 50 x 50 crop of a vortex street goes round a loop, once a period."""

from paraview.simple import ArcRasterizer, FieldCollection, LatentEncoder, LatentProjector

from morse_atlas.views.flows import phase_and_position, wake

crops = FieldCollection(Input=wake(steps=300, quantity="magnitude"), Crop=50)
arcs = ArcRasterizer(Input=crops)
latents = LatentEncoder(Input=arcs)
scatter = LatentProjector(Input=latents, Method="pca")

phase_and_position("flow", scatter, "FLOW: PCA of a vortex street's crops")
