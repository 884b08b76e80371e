"""Patterns: six kinds of Gray-Scott pattern, by the model pattern and by the default one."""

from paraview import simple

from morse_atlas.views.explorer import Panel, explore
from morse_atlas.views.scene import user_files

files = user_files()
fields = simple.FieldCollectionReader(FileNames=files) if files else simple.GrayScottPatterns()
panels = []
for model, drawing in ("pattern", "patterns"), ("default", "places"):
    arcs = simple.ArcRasterizer(Input=fields, DrawnFor=drawing)
    scatter = simple.LatentProjector(Input=simple.LatentEncoder(Input=arcs, Model=model))
    panels.append(Panel(model, scatter, f"The model {model}, by t-SNE", ["Pattern"]))

explore("patterns", panels, Thumbnails=12)
