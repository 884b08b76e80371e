"""The explorer that track fills in as view.pvsm, made around two steps of one peak."""

import numpy as np
from paraview.simple import SavedTracks

import morse_atlas as ma
from morse_atlas.outputs.tracks import to_stored
from morse_atlas.views.tracks import explore_tracks

peak = np.pad(np.ones((2, 1, 1)), [(0, 0), (2, 2), (2, 2)])
placeholder = ma.track_features(peak, slices_are_time=True, threshold=0.5)

explore_tracks(SavedTracks(registrationName="Tracks", Stored=to_stored(placeholder)))
