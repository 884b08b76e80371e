import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from morse_atlas.core.models import canvas
from morse_atlas.core.models.autoencoder import Autoencoder
from morse_atlas.core.models.blocks import Branching
from morse_atlas.core.models.muon import orthogonalized
from morse_atlas.core.models.pyramid import levels_for

sides = st.integers(1, 40)


def noise(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0))


def weight_count(module):
    return sum(weight.numel() for weight in module.parameters())


@pytest.mark.parametrize(("side", "features"), [(64, 512), (50, 512 * 4 * 4)])
def test_the_papers_resnet_is_resnet18_in_both_forms(side, features):
    network = Autoencoder("paper-resnet18", [(side, side)], 1, 128).eval()
    # torchvision's 11,689,512, less its classifier and two of its stem's three input channels.
    trunk = 11_689_512 - 513_000 - 2 * 64 * 49
    assert weight_count(network.encoder) == trunk + (features + 1) * 128
    assert network.redrawn(torch.zeros(1, 1, side, side)).shape == (1, 1, side, side)


@pytest.mark.parametrize("architecture", ["resnet", "hrnet", "paper-hrnet"])
def test_reconstruction_reaches_every_weight(architecture):
    network = Autoencoder(architecture, [(26, 20)], 2, 70)
    images = (noise(3, 2, 26, 20) > 1).float()
    assert network(images).shape == (3, 70)
    network.redrawn(images).square().sum().backward()
    assert all(weight.grad is not None and weight.grad.any() for weight in network.parameters())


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
    network = Autoencoder("resnet", [own], 2, latent_size).eval()
    latents = network((noise(2, 1, *given_shape) > 1).float())
    redrawn = network.decode(latents, *given_shape, 1)
    assert latents.shape == (2, latent_size) and redrawn.shape == (2, 1, *given_shape)
    assert latents.isfinite().all() and redrawn.isfinite().all()


@pytest.mark.parametrize(
    ("size", "drawn"),
    [((50, 50), (50, 50)), ((128, 128), (64, 64)), ((64, 256), (32, 128)), ((1024, 8), (512, 8))],
)
def test_the_canvas_takes_the_images_proportions(size, drawn):
    assert canvas.drawn_size(64, [*size]) == [*drawn]


@given(st.integers(1, 5000), st.integers(2, 16384))
def test_the_levels_share_out_every_latent_number(cells, latent_size):
    levels = levels_for(cells, latent_size, 2)
    ends = np.cumsum([level.size for level in levels]).tolist()
    assert [level.start for level in levels] == [0, *ends[:-1]] and ends[-1] == latent_size
    assert all(level.channels > 0 and level.cells <= cells for level in levels)


@pytest.mark.parametrize("shape", [(16, 100), (100, 16)])
def test_muon_keeps_an_updates_directions_and_evens_their_lengths(shape):
    matrix = noise(*shape) * torch.logspace(0, -1, shape[1])
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    lengths = left.T @ orthogonalized(matrix) @ right.T
    np.testing.assert_allclose(lengths, torch.diag(lengths.diagonal()), atol=1e-3)
    np.testing.assert_allclose(lengths.diagonal(), 1, atol=0.35)
