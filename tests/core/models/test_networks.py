import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import fft

import morse_atlas as ma
from morse_atlas.core.models import canvas, waves
from morse_atlas.core.models.autoencoder import Autoencoder
from morse_atlas.core.models.blocks import Branching
from morse_atlas.core.models.compact_networks import Detail
from morse_atlas.core.models.muon import orthogonalized
from tests.support import smooth_fields

sides = st.integers(1, 40)


def noise(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0))


def weight_count(module):
    return sum(weight.numel() for weight in module.parameters())


@pytest.mark.parametrize(("side", "features"), [(64, 512), (50, 512 * 4 * 4)])
def test_the_papers_resnet_is_resnet18_in_both_forms(side, features):
    network = Autoencoder("paper-resnet18", (side, side), 128).eval()
    # torchvision's 11,689,512, less its classifier and two of its stem's three input channels.
    trunk = 11_689_512 - 513_000 - 2 * 64 * 49
    assert weight_count(network.encoder) == trunk + (features + 1) * 128
    assert network.redrawn(torch.zeros(1, side, side)).shape == (1, side, side)


@pytest.mark.parametrize("architecture", ["resnet", "hrnet", "paper-hrnet"])
def test_reconstruction_reaches_every_weight_but_the_summarys(architecture):
    network = Autoencoder(architecture, (26, 20), 70)
    images = (noise(3, 26, 20) > 1).float()
    assert network(images[:, None]).shape == (3, 70)
    network.redrawn(images).square().sum().backward()
    idle = [name for name, w in network.named_parameters() if w.grad is None or not w.grad.any()]
    assert all(".summary." in name for name in idle)


def test_each_hrnet_branch_hears_from_all_the_others():
    stage = Branching((4, 6, 8), blocks=1, fused=[(0, 4), (1, 6), (2, 8)])
    fused = stage([noise(2, 4, 13, 13), noise(2, 6, 7, 7)])
    assert [tuple(branch.shape[1:]) for branch in fused] == [(4, 13, 13), (6, 7, 7), (8, 4, 4)]
    sources = [next(branch.parameters()) for branch in stage.branches]
    for output in fused:
        gradients = torch.autograd.grad(output.square().sum(), sources, retain_graph=True)
        assert all(gradient.any() for gradient in gradients)


@settings(max_examples=15)
@given(st.tuples(sides, sides), st.tuples(sides, sides), st.integers(2, 600))
def test_the_latent_size_is_the_users_whatever_the_image_size(own, given_shape, latent_size):
    network = Autoencoder("resnet", own, latent_size).eval()
    latents = network((noise(2, 1, *given_shape) > 1).float())
    redrawn = network.decode(latents, *given_shape)
    assert latents.shape == (2, latent_size) and redrawn.shape == (2, 1, *given_shape)
    assert latents.isfinite().all() and redrawn.isfinite().all()


@settings(max_examples=25)
@given(sides, sides)
def test_waves_are_scipys_cosine_transform_and_add_up_again(height, width):
    image = noise(height, width)
    amplitudes = waves.amplitudes(image)
    expected = fft.dctn(image.numpy(), norm="ortho").ravel()
    np.testing.assert_allclose(np.sort(amplitudes), np.sort(expected), atol=1e-4)
    assert amplitudes[0] == pytest.approx(expected[0], abs=1e-4)
    np.testing.assert_allclose(waves.superposed(amplitudes, (height, width)), image, atol=1e-4)


def test_the_longest_waves_of_a_long_image_run_along_it():
    along = torch.cos(3 * torch.pi * (torch.arange(256) + 0.5) / 256).expand(32, 256)
    assert waves.amplitudes(along).abs().argmax() == 3


def test_the_decoder_undoes_the_damping():
    detail, codes = Detail((64, 64), 3 * 64, weight=0.1), noise(2, 3, 4, 16)
    np.testing.assert_allclose(detail.codes(detail(codes, (4, 16)), (4, 16)), codes, atol=1e-5)


@pytest.mark.parametrize(
    ("size", "grid"),
    [((50, 50), (8, 8)), ((128, 128), (8, 8)), ((32, 256), (4, 16)), ((512, 8), (64, 1))],
)
def test_the_canvas_takes_the_images_proportions(size, grid):
    assert canvas.grid_for(64, *size) == grid


def test_shrinking_by_half_is_drawing_at_half_the_resolution():
    fields = smooth_fields(3, 100, 100)
    fine, coarse = (ma.arc_images(fields, threshold=0.02, resolution=n) for n in (128, 64))
    shrunk = canvas.shrunk(torch.from_numpy(fine)[:, None].float(), (64, 64))
    np.testing.assert_array_equal(shrunk[:, 0], coarse)


@pytest.mark.parametrize("shape", [(16, 100), (100, 16)])
def test_muon_keeps_an_updates_directions_and_evens_their_lengths(shape):
    matrix = noise(*shape) * torch.logspace(0, -1, shape[1])
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    lengths = left.T @ orthogonalized(matrix) @ right.T
    np.testing.assert_allclose(lengths, torch.diag(lengths.diagonal()), atol=1e-3)
    np.testing.assert_allclose(lengths.diagonal(), 1, atol=0.35)
