"""Rows of numbers as points: their principal axes and their nearest neighbours."""
