"""Morse complexes, drawn as binary images."""
