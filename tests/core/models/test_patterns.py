"""The models of patterns: the shipped ones, what they learn from, and training one's own."""

import numpy as np
import pytest
import torch

import morse_atlas as ma
from benchmarks import pattern_sets, pattern_symmetry
from benchmarks.pattern_quality import score, spectra
from morse_atlas.core.arcs.images import rasterize
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.stamps import RADII, stamped
from morse_atlas.core.generators.training_mix import TwinStack
from morse_atlas.core.models.mix_examples import twin_examples
from morse_atlas.core.models.objectives import Contrast
from morse_atlas.core.pipeline.steps import redrawn_for


@pytest.fixture(scope="module")
def kinds():
    return pattern_symmetry.gray_scott_kinds(48)


def test_one_choice_gives_its_images_and_no_reconstructions(kinds, tmp_path):
    atlas = ma.embed(kinds.fields, model="pattern", method="pca", output=tmp_path / "map")
    assert atlas.images.shape == (48, 2, 160, 160)
    assert "ReconstructionError" not in atlas.columns
    assert score(atlas.latents, kinds) > 0.95
    placed = ma.embed(kinds.fields[:6], into=tmp_path / "map")
    np.testing.assert_allclose(placed.latents, atlas.latents[:6], atol=1e-3)
    with pytest.raises(ma.AtlasError, match="no decoder"):
        ma.decode(atlas.latents, model="pattern")


def test_an_altered_member_keeps_its_kind(kinds):
    assert min(pattern_symmetry.shares_kept(kinds)) > 0.88


@pytest.mark.parametrize(
    "options", [{"relative_threshold": 0.05}, {"drawn_for": "places"}, {"resolution": 101}]
)
def test_other_images_tell_the_kinds_too(kinds, options):
    assert (
        score(ma.embed(kinds.fields, model="pattern", method="pca", **options).latents, kinds) > 0.7
    )


def test_it_sees_what_a_spectrum_cannot():
    """Drops of one phase in the other have the same spectrum as the reverse."""
    demixing, labels = pattern_sets.SIMULATED["Cahn-Hilliard"][0], np.linspace(-0.4, 0.4, 40)
    fields = np.array([demixing(np.random.default_rng(k), c) for k, c in enumerate(labels)])
    members = pattern_sets.Labelled(fields, labels, np.arange(40))
    assert score(ma.embed(fields, model="pattern", method="pca").latents, members) > 0.85
    assert score(spectra(fields), members) < 0.5


@pytest.mark.parametrize(
    ("shape", "pixels"), [((20, 20), (80, 80)), ((60, 240), (80, 320)), ((700, 700), (320, 320))]
)
def test_its_images_follow_the_fields_size_and_proportions(shape, pixels):
    fields = np.random.default_rng(0).random((1, *shape))
    assert ma.arc_images(fields, drawn_for="patterns").shape[2:] == pixels


def test_images_are_drawn_again_only_if_nobody_chose_them(kinds):
    def side(model, **chosen):
        arcs = rasterize(Collection.from_arrays(kinds.fields[:2]), ArcSettings(**chosen))
        again = redrawn_for(model, arcs)
        return again.space[0], again is arcs

    assert side("pattern") == side("pattern", threshold=0.01) == (160, False)
    assert side("pattern", resolution=96) == (96, False)
    assert side("default") == side("fields") == side("pattern", drawn_for="places") == (64, True)


def test_volumes_find_their_twins():
    volumes = TwinStack(20, (32, 32, 32), (99,)).read(np.arange(40))
    latents = ma.embed(volumes, volumes=True, model="pattern", method="pca").latents
    between = np.linalg.norm(latents[::2, None] - latents[1::2], axis=2)
    assert np.mean(between.argmin(axis=1) == np.arange(20)) >= 0.7  # Chance is 0.05.


def test_twins_share_their_kind_and_not_their_values():
    twins = np.nan_to_num(TwinStack(60, (64, 64), (0,)).read(np.arange(120)), nan=0.5)
    bands = spectra(twins)[:, 3:]
    between = np.linalg.norm(bands[::2, None] - bands[1::2], axis=2)
    assert np.mean(np.diag(between) < np.median(between, axis=1)) > 0.9
    assert (
        np.median([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in twins.reshape(60, 2, -1)])
        < 0.2
    )


def test_the_mix_lays_twins_side_by_side_and_repeats():
    first, again = (twin_examples(6, 3, 2).pixels for _ in range(2))
    assert first.shape == (6, 2, 256, 128)
    np.testing.assert_array_equal(first, again)
    assert first[:, 0].reshape(12, -1).any(axis=1).all()


def test_stamps_have_their_place_size_and_order():
    axes = np.array([np.diag([4.0, 10.0]), np.diag([3.0, 3.0])])
    centres, heights, shades = np.array([[20.0, 15], [20, 22]]), np.array([2.0, 1]), np.arange(2.0)
    drawn = stamped((40, 50), centres, axes, heights, 5 * shades, np.ones_like(RADII))
    assert np.count_nonzero(drawn.highest == 2) == pytest.approx(np.pi * 40, rel=0.1)
    assert [grid[20, 22] for grid in drawn] == [3, 2, 1, 0, 6]


def test_two_crops_of_a_field_share_no_pixel():
    images = torch.arange(2 * 90 * 200.0).reshape(2, 1, 90, 200)
    contrast = Contrast(None, torch.device("cpu"), 0, augments=True)
    for finished in 0, 0.5, 1:
        for first, second in contrast.varied(images, finished, np.random.default_rng(0)):
            assert not np.isin(first, second).any()


@pytest.mark.parametrize(
    ("start", "most"),
    [({"architecture": "pattern", "batch_size": 12}, 2.9), ({"start_from": "pattern"}, 2.2)],
)
def test_training_on_fields_learns_their_kinds(kinds, start, most, tmp_path):
    path = tmp_path / "own.pt"
    trained = ma.train(kinds.fields, path, epochs=10, resolution=64, held_out=0.25, **start)
    assert trained.held_out_error < min(most, trained.history[0].held_out)  # Chance is 3.14.
    assert sorted(file.name for file in tmp_path.iterdir()) == ["own.loss.png", "own.pt"]
    atlas = ma.embed(kinds.fields, model=path, method="pca", resolution=64)
    assert atlas.provenance.of("arcs")["drawn_for"] == "patterns"
    assert score(atlas.latents, kinds) > 0.5  # Chance is a sixth.
