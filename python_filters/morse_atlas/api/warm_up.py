"""Small jobs that leave the usual kernels compiled, and the libraries' own caches filled."""

import tempfile

import numpy as np

import morse_atlas as ma
from morse_atlas.core.reporting import muted


def main() -> None:
    rng = np.random.default_rng(0)
    fields, angles = rng.random((12, 24, 24)), rng.uniform(0, 2 * np.pi, 300)
    with tempfile.TemporaryDirectory() as folder, muted():
        for given in fields.astype(np.float32), fields:
            ma.embed(given, output=folder, slices_are_time=True)
            ma.arc_images(given, threshold=0.1)
            ma.track_features(given, slices_are_time=True)
        ma.embed("synth:12", method="pca")
        ma.embed("plumes:2", method="pca", output=folder)
        ma.betti_numbers(ma.denoise(np.c_[np.cos(angles), np.sin(angles)]))


if __name__ == "__main__":
    main()
