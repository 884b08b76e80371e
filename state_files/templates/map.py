"""The explorer that embed fills in as view.pvsm, made around a map of two blank members."""

import numpy as np
from paraview.simple import SavedMap

from morse_atlas.core.maps.projection import Map
from morse_atlas.readers import saved_maps
from morse_atlas.views.explorer import Panel, explore

positions = np.array([[0.0, 0.0], [1.0, 1.0]])
scatter = Map.of(positions, positions, {"MemberId": np.arange(2)}, {})
placeholder = saved_maps.SavedMap(scatter, np.zeros((2, 8, 8), np.uint8), {"Latent Projector": {}})

source = SavedMap(registrationName="Map", Stored=placeholder.stored())
explore("Explorer", [Panel("Map", source, "", ["MemberId"])])
