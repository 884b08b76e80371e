"""The view that denoise fills in as view.pvsm, made around two points and a blank barcode."""

import numpy as np
from paraview.simple import SavedCloud

from morse_atlas.core.clouds.angles import OWN_ANGLE
from morse_atlas.core.clouds.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from morse_atlas.core.provenance import Provenance
from morse_atlas.outputs import saved_clouds
from morse_atlas.views import scene
from morse_atlas.views.clouds import barcode_view, points_view, show_loops

positions, blank = np.eye(2), np.full((PICTURE_HEIGHT, PICTURE_WIDTH, 3), 255, np.uint8)
placeholder = saved_clouds.SavedCloud(
    {}, positions, positions, {}, blank, Provenance(), {OWN_ANGLE: np.zeros(2)}, [positions]
)

source = SavedCloud(registrationName="Cloud", Stored=placeholder.stored())
data, moved = scene.port(source, "Data"), scene.port(source, "Points")
points = points_view("De-noised", "De-noised points over their data", data, moved)
show_loops("De-noised", points, scene.port(source, "Loops"), data)
views = [[points], [barcode_view("De-noised", source)]]
scene.arrange("De-noising", views, [PICTURE_HEIGHT, PICTURE_WIDTH], PICTURE_HEIGHT)
