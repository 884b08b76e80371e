"""The view that denoise fills in as view.pvsm, made around a small circle."""

import numpy as np
from paraview.simple import SavedCloud

from morse_atlas.analyses.barcode import BARCODE
from morse_atlas.core.clouds.point_tables import PointTable
from morse_atlas.core.clouds.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from morse_atlas.outputs.saved_results import to_stored
from morse_atlas.views import scene
from morse_atlas.views.clouds import barcode_view, points_view, show_loops

turns = np.linspace(0, 2 * np.pi, 60, endpoint=False)
circle = BARCODE.run(PointTable({"x": np.cos(turns), "y": np.sin(turns)}, ["x", "y"]), {})

source = SavedCloud(registrationName="Cloud", Stored=to_stored(circle))
data, moved = scene.port(source, "Data"), scene.port(source, "Points")
points = points_view("De-noised", "De-noised points over their data", data, moved)
show_loops("De-noised", points, scene.port(source, "Loops"), data)
views = [[points], [barcode_view("De-noised", source)]]
scene.arrange("De-noising", views, [PICTURE_HEIGHT, PICTURE_WIDTH], PICTURE_HEIGHT)
