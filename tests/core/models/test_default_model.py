"""Small forms of the model_quality benchmark."""

import numpy as np
import pytest

import morse_atlas as ma
from benchmarks import map_scores, model_quality


@pytest.mark.parametrize(("threshold", "variants"), [("auto", 0.93), (0.04, 0.84)])
def test_it_knows_families_variants_and_shifted_copies(default, threshold, variants):
    images, columns = map_scores.synth(1000, 7, threshold)
    latents = default.encode(images)
    assert map_scores.family_score(latents, columns["Family"], columns["Base"]) > 0.9
    assert map_scores.variant_score(latents, columns["Base"]) > variants
    windows = map_scores.shifted_blobs([0, 16], 7, threshold, count=100)
    assert map_scores.shift_score(*map(default.encode, windows)) >= 0.85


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


def test_it_redraws_real_tissue(default, data):
    arcs = model_quality.tissue_crops(data, size=64, threshold=30, per_slice=20)
    assert model_quality.error_share(default, arcs.images) < 0.33


@pytest.mark.parametrize("threshold", ["auto", 0])
def test_it_redraws_the_real_flow_and_finds_its_period(default, data, threshold):
    images = ma.arc_images(ma.read_fields(data / "vortex_street", crop=50), threshold=threshold)
    assert model_quality.error_share(default, images) < 0.2
    for track in default.encode(images).reshape(157, 8, -1).transpose(1, 0, 2):
        assert ma.period(track) == pytest.approx(74.5, abs=0.5)
