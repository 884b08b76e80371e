"""A map and its analyses as one HTML page, which needs no network, no Python and no data."""
