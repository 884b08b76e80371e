"""The explorer that embed fills in as view.pvsm, made around a map of two blank members."""

import numpy as np
from paraview.simple import SavedMap

from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.outputs.saved_maps import to_stored
from morse_atlas.views.explorer import Panel, explore

positions = np.array([[0.0, 0.0], [1.0, 1.0]])
members = MemberTable({"MemberId": np.arange(2), "Time": np.arange(2.0)})
blank = ArcImages(np.zeros((2, 1, 8, 8), np.uint8), members)
placeholder = Map.of(Latents(positions, members, arcs=blank), positions, {}, {})

source = SavedMap(registrationName="Map", Stored=to_stored(placeholder))
explore("Explorer", [Panel("Map", source, "", ["MemberId"])])
