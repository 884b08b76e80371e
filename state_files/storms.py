"""Storms: the tracks of lows on the globe, where they crowd, and which of them all runs share."""

from paraview import simple

from morse_atlas.views.findings import explore_matches, explore_statistics
from morse_atlas.views.flows import pressure
from morse_atlas.views.scene import user_files
from morse_atlas.views.tracks import explore_tracks

tracker = simple.FeatureTracker(Input=pressure(), Kind="minima")

if not user_files():
    explore_matches(simple.FeatureMatcher(Input=tracker))
explore_statistics(simple.TrackStatistics(Input=tracker))
explore_tracks(tracker, "Tracks")
