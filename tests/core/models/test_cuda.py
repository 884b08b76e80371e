"""The CUDA path against the CPU's. Needs no VTK: python -m pytest tests/core/models/test_cuda.py"""

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

import morse_atlas as ma
from benchmarks.map_scores import constant_error, synth
from morse_atlas.core.models import devices
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings
from tests.support import ROOT

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("model", ["default", "hrnet", ROOT / "tests/data/format1/model.pt"])
@pytest.mark.parametrize("shape", [(64, 64), (50, 50), (128, 128), (24, 168)])
def test_the_gpu_agrees_with_the_cpu(model, shape, images, soft_images, relative_gap):
    cpu, gpu = (Encoder(EncoderSettings(model, device)) for device in ("cpu", "cuda"))
    for kind in (images, soft_images):
        tiled = np.tile(kind, (2, 4))[..., : shape[0], : shape[1]]
        (latents, errors), on_gpu = cpu.encode_with_error(tiled), gpu.encode_with_error(tiled)
        assert relative_gap(latents, on_gpu[0]) < 1e-5
        np.testing.assert_allclose(on_gpu[1], errors, rtol=1e-3)
        assert gpu.shape_of(latents) == cpu.shape_of(latents)
        redrawn = (encoder.decode(latents, tiled.shape[1:]) for encoder in (cpu, gpu))
        np.testing.assert_allclose(*redrawn, atol=1e-3)


@pytest.mark.parametrize("threshold", [0.04, "auto"])
def test_gpu_and_cpu_give_the_same_neighbours_even_if_the_program_allows_tf32(default, threshold):
    images, _ = synth(3000, 5, threshold)
    torch.set_float32_matmul_precision("high")
    try:
        latents = default.encode(images), ma.encode(images, device="cuda")
    finally:
        torch.set_float32_matmul_precision("highest")
    true, seen = (cdist(rows, rows) for rows in latents)
    chosen = np.take_along_axis(true, seen.argsort(axis=1)[:, :11], axis=1)
    np.testing.assert_allclose(chosen, np.sort(true, axis=1)[:, :11], atol=1e-4)  # Ties aside.


def test_overlapped_transfers_deliver_every_batch_in_order():
    rows = np.arange(200, dtype=np.uint8).repeat(2**18).reshape(200, -1)
    (doubled,) = devices.map_batches(lambda batch: [2 * batch], rows, torch.device("cuda"), 7, "")
    np.testing.assert_array_equal(doubled, 2 * rows.astype(np.float32))


def test_batches_shrink_when_gpu_memory_runs_out():
    share = torch.cuda.mem_get_info()[1] // 10

    def greedy(batch):
        torch.empty(share * len(batch), dtype=torch.uint8, device=batch.device)
        return [2 * batch]

    rows = np.arange(64, dtype=np.float32)
    (doubled,) = devices.map_batches(greedy, rows, torch.device("cuda"), 64, "")
    torch.cuda.empty_cache()
    np.testing.assert_array_equal(doubled, 2 * rows)


def test_a_nearly_full_gpu_still_encodes(default, images, relative_gap, caplog):
    caplog.set_level("INFO", "morse_atlas")
    encoder = Encoder(EncoderSettings(device="cuda", batch_size=20_000))
    encoder.encode_with_error(images)  # CUDA's libraries take their own memory now.
    torch.cuda.empty_cache()
    filler = torch.empty(torch.cuda.mem_get_info()[0] - 2**29, dtype=torch.uint8, device="cuda")
    latents, _ = encoder.encode_with_error(np.tile(images, (500, 1, 1)))
    del filler
    torch.cuda.empty_cache()
    assert "Memory ran out" in caplog.text
    assert relative_gap(default.encode(images), latents[-len(images) :]) < 1e-5


@pytest.mark.parametrize("architecture", ["resnet", "hrnet"])
def test_a_model_trained_on_the_gpu_runs_on_the_cpu(architecture, small_images, tmp_path):
    options = {"architecture": architecture, "epochs": 30, "batch_size": 16, "device": "cuda"}
    path = ma.train(small_images[:100], tmp_path / "m.pt", **options).path
    assert all(weight.is_cpu for weight in torch.jit.load(path).parameters())
    _, errors = Encoder(EncoderSettings(path, "cpu")).encode_with_error(small_images[100:])
    assert errors.mean() < 0.85 * constant_error(small_images)
