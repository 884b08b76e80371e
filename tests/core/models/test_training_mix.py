import numpy as np

import morse_atlas as ma
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.generators.membranes import membranes
from morse_atlas.core.generators.training_mix import THRESHOLD, training_mix
from morse_atlas.core.models.mix_examples import mix_examples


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


def test_the_mix_has_flat_ground_holes_and_round_off():
    fields = training_mix(400).read(slice(0, 70))
    flat = [np.mean(field == 0) for field in fields]
    levels = [len(np.unique(field)) for field in fields]
    assert max(flat) > 0.5 and np.isnan(fields).any()
    assert any(count < 200 and share < 0.1 for count, share in zip(levels, flat, strict=True))


def test_the_mix_is_drawn_in_both_kinds_and_every_automatic_size():
    examples = mix_examples(40, 0, ArcSettings())
    soft, binary = np.split(examples.pixels, 2)
    assert soft[:, 1].any() and binary[:, 0].any() and not binary[:, 1].any()
    assert np.array_equal(*np.split(examples.columns["Base"], 2))
    sizes = {stack.shape[2:] for stack in examples.other_sizes}
    assert len(sizes) == 12 and {(24, 168), (168, 24)} <= sizes


def test_membranes_are_thin_and_dark_between_bright_cells():
    image = membranes(np.random.default_rng(0), (200, 300))
    assert image.shape == (200, 300) and image.dtype == np.uint8
    assert 0.03 < np.mean(image < 80) < 0.3 and np.median(image) > 120
