"""Filters for point clouds: sources, treatments and barcodes."""
