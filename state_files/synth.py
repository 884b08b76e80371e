"""SYNTH: 10,000 generated fields fall into their three families."""

from paraview.simple import ArcRasterizer, LatentEncoder, LatentProjector, SyntheticFields

from morse_atlas.views.explorer import Panel, explore

fields = SyntheticFields(Count=10_000)
arcs = ArcRasterizer(Input=fields, ThresholdMode="Absolute", Threshold=0.04)
latents = LatentEncoder(Input=arcs, ReconstructionError=0)
scatter = LatentProjector(Input=latents, Method="tsne", Perplexity=30)

explore("SYNTH", [Panel("Map", scatter, "SYNTH: 10,000 Morse complexes, by t-SNE", ["Family"])])
