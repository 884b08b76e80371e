"""The CUDA path against the CPU's. Needs no VTK: python -m pytest tests/core/models/test_cuda.py"""

import numpy as np
import pytest
import torch

import morse_atlas as ma
from benchmarks.map_scores import constant_error, synth
from morse_atlas.core.models import devices
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.inference import MANY_MEMBERS, TOLERANCE, same_neighbours
from morse_atlas.core.models.settings import EncoderSettings

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("model", ["default", "hrnet"])
@pytest.mark.parametrize("shape", [(64, 64), (50, 50), (128, 128), (32, 256)])
def test_the_gpu_agrees_with_the_cpu(model, shape, images, relative_gap):
    images = np.tile(images, (1, 2, 4))[:, : shape[0], : shape[1]]
    cpu, gpu = (Encoder(EncoderSettings(model, device)) for device in ("cpu", "cuda"))
    (latents, errors), on_gpu = cpu.encode_with_error(images), gpu.encode_with_error(images)
    assert relative_gap(latents, on_gpu[0]) < TOLERANCE
    np.testing.assert_allclose(on_gpu[1], errors, rtol=0.02)
    np.testing.assert_allclose(gpu.decode(latents, shape), cpu.decode(latents, shape), atol=0.05)


def test_many_members_keep_their_neighbours_in_mixed_precision(default):
    images, _ = synth(MANY_MEMBERS, seed=5)
    encoder = Encoder(EncoderSettings())
    assert same_neighbours(default.encode(images[:1000]), encoder.encode(images)[:1000])
    assert (encoder.description["device"], encoder.description["precision"]) == ("cuda", "float16")


def test_overlapped_transfers_deliver_every_batch_in_order():
    batches = [np.full((64, 256, 256), number, np.uint8) for number in range(50)]
    means = [batch.mean() for batch in devices.sent(batches, torch.device("cuda"))]
    np.testing.assert_allclose(torch.stack(means).cpu(), np.arange(50), rtol=1e-5)


def test_batches_shrink_when_gpu_memory_runs_out():
    share = torch.cuda.mem_get_info()[1] // 10

    def greedy(batch):
        torch.empty(share * len(batch), dtype=torch.uint8, device=batch.device)
        return 2 * batch

    rows = np.arange(64, dtype=np.float32)
    doubled = devices.map_batches(greedy, rows, torch.device("cuda"), 64, "")
    np.testing.assert_array_equal(doubled, 2 * rows)


@pytest.mark.parametrize("architecture", ["resnet", "hrnet"])
def test_a_model_trained_on_the_gpu_runs_on_the_cpu(architecture, small_images, tmp_path):
    options = {"architecture": architecture, "epochs": 30, "device": "cuda"}
    path = ma.train(small_images[:100], tmp_path / "m.pt", **options).path
    assert all(weight.is_cpu for weight in torch.jit.load(path).parameters())
    _, errors = Encoder(EncoderSettings(path, "cpu")).encode_with_error(small_images[100:])
    assert errors.mean() < 0.6 * constant_error(small_images)
