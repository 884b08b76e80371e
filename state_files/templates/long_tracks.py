"""The view.pvsm of track for a long domain, with the chart below the data."""

from morse_atlas.views.tracks import explore_placeholder

explore_placeholder(is_wide=True)
