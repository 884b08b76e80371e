import itertools
import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

import morse_atlas as ma
from morse_atlas.core.maps.neighbour_graph import nearest_others
from morse_atlas.core.maps.trust import trust_in
from morse_atlas.core.vectors.neighbours import nearest
from tests import series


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


@given(st.integers(0, 99), st.integers(4, 30), st.integers(3, 30))
def test_pca_is_scikit_learns(seed, count, size):
    latents = np.random.default_rng(seed).normal(size=(count, size)) + 1e3
    expected = PCA(2, svd_solver="full").fit_transform(latents)
    assert np.allclose(ma.project(latents, method="pca"), expected, atol=1e-6)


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


def test_many_members_keep_their_clusters_and_neighbours():
    latents, labels = clusters(3000)
    positions = ma.project(latents)
    assert np.mean(labels[nearest(positions, positions, 5)[1]] == labels[:, np.newaxis]) > 0.999
    assert trust_in(positions, latents)["trustworthiness"] > 0.9


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_exact_tsne_is_as_trustworthy_as_opentsne(device):
    import torch

    from morse_atlas.core.maps.exact_tsne import exact_tsne

    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    latents = clusters(400)[0].astype(np.float32)
    start = 1e-5 * latents[:, :2]
    exact = exact_tsne(latents, start, 30, torch.device(device))
    ours, theirs = (trust_in(p, latents)["trustworthiness"] for p in (exact, ma.project(latents)))
    assert ours > theirs - 0.01


@given(st.integers(0, 99), st.integers(1, 9))
def test_no_point_is_its_own_neighbour(seed, count):
    points = np.random.default_rng(seed).integers(3, size=(30, 2)).astype(np.float32)
    distances, rows = nearest_others(points, count)
    assert np.all(rows != np.arange(30)[:, np.newaxis])
    assert np.allclose(distances, nearest(points, points, count + 1)[0][:, 1:])


def test_a_long_loop_keeps_its_distances():
    random = np.random.default_rng(0)
    vectors = random.normal(series.bent(random, series.ring(np.arange(4000) / 4000)), 0.01)
    assert spearmanr(pdist(vectors[::10]), pdist(ma.project(vectors)[::10]))[0] > 0.5
