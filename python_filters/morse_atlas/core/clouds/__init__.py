"""The shape of noisy point clouds: de-noising, barcodes and their significance."""
