import itertools
import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from sklearn.manifold import trustworthiness

import morse_atlas as ma
from morse_atlas.core.analysis.tracks import tracks_of
from morse_atlas.core.maps.neighbours import nearest
from morse_atlas.core.maps.trust import trust_in
from morse_atlas.figures.gallery import Exhibit, gallery
from morse_atlas.figures.thumbnails import thumbnails


def clusters(count=120, seed=0):
    labels = np.arange(count) % 3
    return 12 * np.eye(20)[labels] + np.random.default_rng(seed).normal(size=(count, 20)), labels


@pytest.mark.parametrize(
    ("method", "dimensions"), [*itertools.product(("pca", "t-SNE"), (2, 3)), ("umap", 2)]
)
def test_clusters_stay_apart_whatever_the_units(method, dimensions):
    if method == "umap":
        pytest.importorskip("umap", reason="needs the extra: pip install umap-learn")
    latents, labels = clusters()
    positions = ma.project(latents * 1e-9 + 1, method=method, dimensions=dimensions)
    assert positions.shape == (120, dimensions)
    assert np.all(labels[nearest(positions, positions, 5)[1]] == labels[:, np.newaxis])


@pytest.mark.parametrize("count", [6, 12, 20, 40, 80])
def test_small_maps_without_clusters_do_not_collapse(count):
    for seed in range(4):
        latents = np.random.default_rng(seed).normal(size=(count, 8))
        assert trust_in(ma.project(latents), latents)["trustworthiness"] > 0.7


def test_seed_and_perplexity_reach_tsne():
    latents, _ = clusters(45)
    first, again, *others = (
        ma.project(latents, **{"perplexity": 9} | options)
        for options in ({}, {}, {"seed": 1}, {"perplexity": 4})
    )
    assert np.array_equal(first, again) and not any(np.allclose(first, other) for other in others)


@pytest.mark.parametrize("method", ["pca", "tsne"])
@pytest.mark.parametrize(
    ("distinct", "repeats"), [(1, 1), (2, 1), (3, 1), (1, 60), (4, 50), (5, 9)]
)
def test_few_or_equal_members_get_a_map(method, distinct, repeats):
    positions = ma.project(np.tile(clusters(distinct)[0], (repeats, 1)), method=method)
    assert np.isfinite(positions).all() and len(np.unique(positions.round(6), axis=0)) == distinct


def test_a_lowered_perplexity_is_reported(caplog):
    with caplog.at_level(logging.INFO):
        ma.project(clusters(16)[0])
    assert "from 30 to 5" in caplog.text


def test_nan_is_named():
    with pytest.raises(ma.AtlasError, match="row 1 first"):
        ma.project([[0, 1], [np.nan, 2]])


def test_trust_is_venna_and_kaskis():
    latents = np.random.default_rng(0).normal(size=(200, 6))
    expected = trustworthiness(latents, latents[:, :2], n_neighbors=10)
    assert trust_in(latents[:, :2], latents)["trustworthiness"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_new_members_land_among_their_kind(method):
    (latents, labels), (new, new_labels) = clusters(), clusters(30, seed=1)
    positions = ma.project(latents, method=method)
    assert np.allclose(ma.place(latents, latents, positions, method), positions)
    placed = ma.place(new, latents, positions, method)
    assert np.array_equal(labels[nearest(placed, positions, 1)[1][:, 0]], new_labels)


@given(st.floats(6, 90), st.floats(1.7, 9))
def test_the_period_is_found(period, turns):
    angles = 2 * np.pi * np.arange(int(period * turns) + 3) / period
    loop = np.column_stack([np.cos(angles), np.sin(angles), 0.6 * np.cos(2 * angles)])
    assert ma.period(loop) == pytest.approx(period, abs=0.25)


@pytest.mark.parametrize("smoothing", [0.1, 3, 10])
def test_wandering_has_no_period(smoothing):
    for seed in range(10):
        series = gaussian_filter1d(np.random.default_rng(seed).normal(size=(157, 30)), smoothing, 0)
        assert np.isnan(ma.period(series))


def test_tracks_follow_time_at_each_place():
    columns = {"Time": np.array([2, 2, 0, 0, 1, 1]), "CropX": np.array([0, 9] * 3)}
    assert [rows.tolist() for rows in tracks_of(columns)] == [[2, 4, 0], [3, 5, 1]]


def test_clusters_typical_members_and_an_outlier_are_found():
    latents, labels = clusters()
    latents[7, 10] += 14
    found = ma.cluster_columns(latents)
    assert len({*zip(found["Cluster"], labels, strict=True)}) == 3
    assert sorted(labels[found["Typical"] == 1]) == [0, 1, 2]
    assert np.argmax(found["Novelty"]) == 7


@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_equal_members_are_one_cluster(count):
    found = ma.cluster_columns(np.ones((count, 8)))
    assert not found["Cluster"].any() and not found["Novelty"].any() and found["Typical"].sum() == 1


@given(st.integers(0, 99), st.integers(1, 200))
def test_thumbnails_do_not_overlap(seed, most):
    positions = np.random.default_rng(seed).normal(size=(300, 2))
    quads, _, rows = thumbnails(
        positions, np.eye(8, dtype=np.uint8)[np.newaxis], np.zeros(300, int), most
    )
    frames = quads[np.unique(rows, return_index=True)[1], :, :2]
    low, high = frames.min(axis=1), frames.max(axis=1)
    overlaps = np.all((low[:, np.newaxis] < high) & (high[:, np.newaxis] > low), axis=2)
    assert 0 < len(frames) <= most and overlaps.sum() == len(frames)
    own = positions[np.unique(rows), 1]
    assert np.all((own < low[:, 1]) | (own > high[:, 1]))


@pytest.mark.parametrize(("count", "shape"), [(1, (8, 8)), (60, (4, 400)), (7, (400, 4))])
def test_the_gallery_fits_any_members(count, shape):
    field = np.where(np.eye(*shape), np.nan, 1.0)
    exhibit = Exhibit("é $" * 99, np.eye(16), field, np.eye(16), threshold=0.0)
    sheet = gallery("Heading", [exhibit] * count)
    assert sheet.std() > 5 and np.all(sheet[0] == 255) and np.all(sheet[:, -1] == 255)
