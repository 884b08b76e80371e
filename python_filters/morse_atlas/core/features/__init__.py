"""Extrema with their Morse cells, followed through time."""
