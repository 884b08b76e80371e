"""Filters that answer questions about a map: its groups, their differences, and time."""
