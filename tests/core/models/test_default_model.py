"""Small forms of the model_quality benchmark."""

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks import map_scores, model_quality


def test_it_knows_families_variants_and_shifted_copies(default):
    images, columns = map_scores.synth(1500, seed=7)
    latents = default.encode(images)
    assert map_scores.family_score(latents, columns["Family"], columns["Base"]) > 0.95
    assert map_scores.variant_score(latents, columns["Base"]) > 0.9
    windows = map_scores.shifted_blobs([0, 8], seed=7, count=200)
    assert map_scores.shift_score(*map(default.encode, windows)) >= 0.95


def test_the_scores_tell_a_good_map_from_a_random_one():
    bases = np.arange(600) // 5
    families, noise = bases % 3, np.random.default_rng(0).normal(size=(600, 2))
    good = np.column_stack([1000 * families, bases]) + 0.01 * noise
    assert map_scores.family_score(good, families, bases) == 1
    assert map_scores.variant_score(good, bases) == map_scores.shift_score(good, good) == 1
    # Variants lie together here, and must not vote for their own family.
    assert map_scores.family_score(noise[bases], families, bases) < 0.5
    assert map_scores.variant_score(noise, bases) < 0.05
    assert map_scores.shift_score(noise, noise[::-1]) == 0


def test_it_redraws_real_tissue_and_orders_it_by_complexity(default, data):
    arcs = model_quality.tissue_crops(data, size=64, threshold=30, per_slice=60)
    assert model_quality.error_share(default, arcs.images) < 0.5
    assert model_quality.complexity_score(default.encode, arcs) >= 0.9


def test_it_redraws_the_real_flow_and_finds_its_period(default, data):
    images = model_quality.flow_crops(data).images
    assert model_quality.error_share(default, images) < 0.5
    for track in default.encode(images).reshape(157, 8, -1).transpose(1, 0, 2):
        distances = cdist(track, track)
        assert min(range(20, 120), key=lambda lag: distances.diagonal(lag).mean()) in (74, 75)
