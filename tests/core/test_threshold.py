import re

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.arcs.images import rasterize
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields
from tests.support import dice, smooth_fields


def automatic(fields):
    return rasterize(Collection.from_arrays(fields), ArcSettings())


@pytest.mark.parametrize(("seed", "noise"), [(1, 0.05), (2, 0.05), (3, 0.01)])
def test_it_finds_the_noise_of_synth(seed, noise):
    fields = synthetic_fields(SyntheticSettings(count=150, seed=seed, noise=noise))
    assert (
        np.mean([*map(dice, ma.arc_images(fields), ma.arc_images(fields, threshold=noise))]) >= 0.9
    )


@pytest.mark.parametrize(
    ("folder", "crop"), [("vortex_street", 50), ("em_tissue/stack1", 64), ("em_tissue/stack2", 512)]
)
def test_real_images_are_neither_blank_nor_saturated(data, folder, crop):
    assert 0.05 <= ma.arc_images(ma.read_fields(data / folder, crop=crop)).mean() <= 0.4


def test_smooth_fields_keep_their_features():
    fields = synthetic_fields(SyntheticSettings(count=30, variants=0, seed=4))
    assert dice(ma.arc_images(fields), ma.arc_images(fields, threshold=0)) > 0.97


def test_a_stray_value_does_not_move_it():
    fields = smooth_fields(1, 64, 64) + np.random.default_rng(0).normal(0, 0.01, (64, 64))
    clean = automatic(fields).threshold
    fields[0, 7, 9] = 1e35
    assert automatic(fields).threshold == pytest.approx(clean, rel=0.05)


def test_it_follows_the_units_and_lies_on_its_curve():
    fields = np.random.default_rng(0).random((6, 99, 99))
    plain, scaled = automatic(fields), automatic(fields * 1e-12 + 1e-9)
    assert scaled.threshold == pytest.approx(plain.threshold * 1e-12, rel=0.02)
    assert plain.curve["Threshold"][np.nanargmax(plain.curve["Chosen"])] == plain.threshold


@pytest.mark.parametrize(("threshold", "state"), [(0, "saturated"), (99, "nearly blank")])
def test_a_poor_threshold_is_reported_with_a_better_one(caplog, threshold, state):
    fields = np.random.default_rng(0).random((4, 128, 128))
    ma.arc_images(fields, threshold=threshold)
    better = float(re.search(f"{state}.*Try (.*), or auto", caplog.text)[1])
    assert 0.02 < ma.arc_images(fields, threshold=better).mean() < 0.4
