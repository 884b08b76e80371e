import numpy as np

import morse_atlas as ma
from morse_atlas.core.generators.membranes import membranes
from morse_atlas.core.generators.training_mix import THRESHOLD, training_mix


def test_the_mix_runs_from_sparse_to_dense():
    mix = training_mix(300)
    lit = ma.arc_images(mix, threshold=THRESHOLD).mean(axis=(1, 2))
    assert len(mix) == 300 and lit.min() < 0.05 and lit.max() > 0.7
    assert set(mix.columns["Family"]) >= {"Random", "Membranes", "Wake", "Waves", "Blobs"}
    families = mix.columns["Family"]
    assert all(len(set(families[mix.columns["Base"] == base])) == 1 for base in mix.columns["Base"])


def test_a_member_follows_from_the_seed_alone():
    few, many, other = training_mix(100), training_mix(200), training_mix(100, seed=1)
    np.testing.assert_array_equal(few.field(3), many.read(slice(0, 8))[3])
    assert not np.array_equal(few.field(3), other.field(3))
    assert np.corrcoef(few.field(2).ravel(), few.field(3).ravel())[0, 1] < 1


def test_membranes_are_thin_and_dark_between_bright_cells():
    image = membranes(np.random.default_rng(0), (200, 300))
    assert image.shape == (200, 300) and image.dtype == np.uint8
    assert 0.03 < np.mean(image < 80) < 0.3 and np.median(image) > 120
