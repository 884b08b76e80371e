"""An ensemble: which runs behave alike, when they part, and where in the domain they differ."""

from paraview import simple

from morse_atlas.views.ensembles import answers, runs

fields, run = runs()
latents = simple.LatentEncoder(Input=simple.ArcRasterizer(Input=fields))
scatter = simple.LatentProjector(Input=latents, Method="pca")
groups = simple.GroupMembers(Input=latents, GroupBy=run)
comparison = simple.GroupComparison(Input=groups)

answers(scatter, run, groups, comparison)
