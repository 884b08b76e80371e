"""Autoencoders of arc images: networks, training, model files and encoding."""
