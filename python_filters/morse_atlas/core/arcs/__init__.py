"""Morse complexes, drawn as binary images or as probability images."""
