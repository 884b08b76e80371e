"""Vortices that a cylinder sheds, each followed from its birth until it leaves."""

from paraview.simple import FeatureTracker

from morse_atlas.views.flows import wake
from morse_atlas.views.tracks import explore_tracks

tracker = FeatureTracker(Input=wake(steps=300), Kind="maxima")

explore_tracks(tracker)
