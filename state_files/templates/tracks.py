"""The view.pvsm of track, with the chart beside the data."""

from morse_atlas.views.tracks import explore_placeholder

explore_placeholder(is_wide=False)
