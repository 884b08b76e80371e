import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from benchmarks.denoise_cases import mean_gradient
from morse_atlas.core.clouds.gaussians import Arithmetic, Gaussians

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def relative_error(arithmetic, dimension, sources, probes, seed=0):
    random = np.random.default_rng(seed)
    points, at = (random.normal(size=(count, dimension)) for count in (sources, probes))
    sigma = 0.7 * dimension**0.5
    expected = mean_gradient(at, points, sigma)
    _, gradient = Gaussians(points, sigma, arithmetic).at(at)
    return np.abs(gradient - expected).max() / np.abs(expected).max()


@settings(max_examples=25)
@given(st.integers(1, 24), st.integers(1, 2000), st.integers(1, 40), st.booleans())
def test_sums_are_right_at_any_size(dimension, sources, probes, double):
    assert relative_error(Arithmetic(double), dimension, sources, probes) < (
        1e-12 if double else 1e-4
    )


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize(("double", "tolerance"), [(False, 1e-4), (True, 1e-12)])
def test_torch_gives_the_same_sums(device, double, tolerance):
    arithmetic = Arithmetic(double, torch.device(device))
    assert relative_error(arithmetic, 3, 40_000, 10) < tolerance
    assert relative_error(arithmetic, 3, 100, 2500) < tolerance


def test_the_thread_count_changes_nothing(monkeypatch):
    points, found = np.random.default_rng(0).normal(size=(30_000, 4)), []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(Gaussians(points, 0.5).at(points[:400])[1])
    assert np.array_equal(*found)


def test_a_far_outlier_costs_no_accuracy():
    points = np.random.default_rng(0).normal(size=(500, 2))
    points[0] = 1e4
    _, gradient = Gaussians(points, 0.3).at(points)
    assert np.allclose(gradient, mean_gradient(points, points, 0.3), atol=1e-8)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_an_error():
    with pytest.raises(ma.AtlasError, match="cuda"):
        ma.denoise(np.eye(3), device="cuda")
