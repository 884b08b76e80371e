import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.special import rel_entr
from torch import nn

import morse_atlas as ma
from benchmarks.map_scores import constant_error
from morse_atlas.core.arcs.levels import as_pixels
from morse_atlas.core.arcs.shapes import WIDE_SHAPES
from morse_atlas.core.models import devices
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.files import read_model
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.reporting import progress_to
from tests.support import dice, smooth_fields


def divergence(redrawn, images):
    redrawn, images = redrawn.astype(float).clip(1e-12, 1 - 1e-7), images.astype(float)
    errors = rel_entr(images, redrawn) + rel_entr(1 - images, 1 - redrawn)
    return errors.reshape(len(images), -1).mean(axis=1)


@pytest.mark.parametrize("model", ["default", "hrnet"])
def test_encode_and_decode_redraw_both_kinds_of_image(model, images, soft_images):
    binary, soft = (
        ma.decode(ma.encode(kind, model=model), model=model) for kind in (images, soft_images)
    )
    assert binary.dtype == soft.dtype == np.float32
    assert (binary.shape, soft.shape) == (images.shape, soft_images.shape)
    assert dice(binary > 0.5, images > 0) > 0.9
    for channel in range(2):
        assert np.corrcoef(soft[:, channel].ravel(), soft_images[:, channel].ravel())[0, 1] > 0.85


def test_one_latent_tells_the_kind_and_the_automatic_size_of_its_image(default):
    rng = np.random.default_rng(0)
    for size in [*WIDE_SHAPES, *(shape[::-1] for shape in WIDE_SHAPES)]:
        for shape in (size, (2, *size)):
            latents = default.encode([np.zeros(shape), np.ones(shape), rng.random(shape)])
            assert [default.shape_of(latent) for latent in latents] == [shape] * 3


def test_a_size_given_to_decode_keeps_the_kind():
    for shape in [(2, 30, 20), (30, 20)]:
        assert ma.decode(ma.encode(np.zeros((1, *shape))), (30, 20)).shape == (1, *shape)


def test_the_decoder_reads_every_latent_number(default, soft_images):
    latents = default.encode(soft_images)
    moved = latents[0] + np.diag(latents.std(axis=0))
    change = np.abs(default.decode(moved) - default.decode(latents[0])).max(axis=(1, 2, 3))
    assert change.min() > 1e-3


def test_the_numbers_that_set_distances_matter_to_the_reconstruction(default, soft_images):
    latents = default.encode(soft_images)
    order = np.argsort(-latents.var(axis=0))
    chief = order[np.cumsum(latents.var(axis=0)[order]) < 0.8 * latents.var(axis=0).sum()]
    swapped = latents.copy()
    swapped[:, chief] = np.roll(latents[:, chief], 1, axis=0)
    own, other = (divergence(default.decode(z), soft_images).mean() for z in (latents, swapped))
    assert other > 1.3 * own


def test_pixels_are_encoded_as_their_images_are(default, soft_images):
    encoded = default.encode_pixels(as_pixels(soft_images, False), with_errors=True)
    latents, errors = default.encode_with_error(soft_images)
    np.testing.assert_allclose(encoded["vectors"], latents, atol=1e-4)
    np.testing.assert_allclose(encoded["ReconstructionError"], errors, rtol=1e-4)


@pytest.mark.parametrize("model", ["default", "hrnet"])
@pytest.mark.parametrize("threshold", [0.05, "auto"])
def test_shipped_models_take_every_size(model, threshold):
    encoder = Encoder(EncoderSettings(model=model, device="cpu"))
    for height, width in [(50, 50), (24, 168), (128, 128), (32, 256), (256, 32), (17, 99)]:
        fields = smooth_fields(4, max(height // 4, 16), max(width // 4, 16))
        images = ma.arc_images(fields, threshold=threshold, resolution=width, resolution_y=height)
        latents, errors = encoder.encode_with_error(images)
        assert latents.shape == (4, encoder.description["metadata"]["latent_size"])
        redrawn = encoder.decode(latents, images.shape[1:])
        np.testing.assert_allclose(errors, divergence(redrawn, images), rtol=2e-3)
        assert errors.mean() < 0.65 * constant_error(images)


@pytest.mark.parametrize("model", ["default", "hrnet"])
def test_shipped_models_need_no_batched_product(model, images):
    """It crashes in Debian 13's ParaView."""
    network = read_model(model).network(torch.device("cpu"))
    with torch.profiler.profile() as run:
        network.decode(network(torch.tensor(images[:4, np.newaxis]).float()))
    steps = {event.name for event in run.events()}
    assert "aten::conv2d" in steps and "aten::bmm" not in steps


def test_latents_do_not_depend_on_the_batch(default, images, relative_gap):
    whole = default.encode(images)
    for size in (1, 7):
        assert relative_gap(whole, ma.encode(images, batch_size=size, device="cpu")) < 1e-4
    assert relative_gap(whole, default.encode_with_error(images)[0]) < 1e-4
    assert relative_gap(whole[3:4], default.encode(images[3])) < 1e-4


def test_a_bad_member_is_named_wherever_it_is(default, soft_images):
    for value in (np.nan, -0.5, 1.5):
        spoiled = soft_images.copy()
        spoiled[-1, 1, 5, 5] = value
        with pytest.raises(ma.AtlasError, match="values from 0 to 1"):
            default.encode(spoiled)


def test_any_array_of_zeros_and_ones_will_do(default, images):
    few = images[:3]
    for form in (few.astype(bool), few.astype(">f8"), few.tolist(), np.asfortranarray(few)):
        np.testing.assert_array_equal(default.encode(form), default.encode(few))
    np.testing.assert_array_equal(default.encode(few.copy()[::-1][:1]), default.encode(few[2]))


@pytest.mark.parametrize("value", [0, 1])
def test_blank_and_full_images_have_equal_finite_latents(default, value):
    latents, errors = default.encode_with_error(np.full((3, 64, 64), value, np.uint8))
    np.testing.assert_allclose(latents, latents[[0, 0, 0]], atol=1e-4)
    assert errors.max() < 0.1


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (np.zeros((0, 8, 8)), "at least one member"),
        (np.zeros((2, 1, 8, 8)), r"shaped \(member, y, x\)"),
        (np.full((2, 8, 8), 255), "arc_images"),
        (np.full((2, 8, 8), np.nan), "values from 0 to 1"),
        ([np.zeros((8, 8)), np.zeros((9, 9))], "one size"),
        ("arcs.npy", "must be numbers"),
    ],
)
def test_bad_images_are_named(default, bad, words):
    with pytest.raises(ma.AtlasError, match=words):
        default.encode(bad)


def test_bad_latents_and_shapes_are_named(default, images):
    latents = default.encode(images[:2])
    with pytest.raises(ma.AtlasError, match="not 10"):
        default.decode(latents[:, :10])
    with pytest.raises(ma.AtlasError, match="NaN"):
        default.decode(latents * np.nan)
    with pytest.raises(ma.AtlasError, match=r"\(height, width\)"):
        default.decode(latents, (0, 64))


def test_progress_counts_the_members(images):
    reports = []
    with progress_to(lambda *report: reports.append(report)):
        ma.encode(images, batch_size=16)
    assert reports == [("Encoding", done, 40) for done in (16, 32, 40)]


def test_a_bare_encoder_gives_its_own_latents_and_no_errors(saved, images):
    theirs = nn.Sequential(nn.Conv2d(1, 2, 8, 8), nn.BatchNorm2d(2), nn.Dropout())
    encoder = Encoder(EncoderSettings(model=saved(theirs), device="cpu"))
    latents, errors = encoder.encode_with_error(images)
    expected = theirs.eval()(torch.tensor(images)[:, None].float()).flatten(1).detach()
    np.testing.assert_allclose(latents, expected, atol=1e-5)
    soft = np.stack([images, 1 - images], axis=1)
    np.testing.assert_array_equal(encoder.encode(soft), latents)  # The descending channel.
    assert errors is None and not encoder.can_decode
    with pytest.raises(ma.AtlasError, match="no decoder"):
        encoder.decode(latents)


def test_a_size_that_a_bare_encoder_cannot_take_is_one_line(saved, images):
    path = saved(nn.Sequential(nn.Flatten(), nn.Linear(50 * 50, 4)), traced_on=(1, 1, 50, 50))
    assert ma.encode(images[:, :50, :50], model=path).shape == (40, 4)
    with pytest.raises(ma.AtlasError, match=r"cannot take images of 64 x 64.*resolution") as caught:
        ma.encode(images, model=path)
    assert "\n" not in str(caught.value)


class Picky(nn.Module):
    def forward(self, images):
        assert images.shape[2] == 28, "only 28 x 28"
        return images


class Pair(nn.Module):
    def forward(self, images):
        return images, images


class Logarithm(nn.Module):
    def forward(self, images):
        return images.log()


@pytest.mark.parametrize(
    ("module", "words"),
    [
        (Picky(), "only 28 x 28"),
        (Pair(), "one tensor"),
        (nn.Flatten(0), "a row for each image"),
        (Logarithm(), "NaN or infinity"),
    ],
)
def test_a_model_that_is_no_encoder_is_named(saved, images, module, words):
    with pytest.raises(ma.AtlasError, match=words):
        ma.encode(images, model=saved(module))


class Greedy(nn.Module):
    """Asks for more memory than any machine has, unless the batch is small."""

    def __init__(self, most):
        super().__init__()
        self.most = most

    def forward(self, images):
        room = torch.empty(1 << 60 if len(images) > self.most else 1, device=images.device)
        return images.sum(dim=[2, 3]) + room[:1].zero_()


def test_batches_shrink_until_they_fit(saved, images, caplog):
    caplog.set_level("INFO", "morse_atlas")
    latents = ma.encode(images, model=saved(Greedy(most=6)))
    np.testing.assert_array_equal(latents[:, 0], images.sum(axis=(1, 2)))
    assert 3 <= int(re.findall(r"batches of (\d+)", caplog.text)[-1]) <= 6
    with pytest.raises(ma.AtlasError, match="even with the smallest batch"):
        ma.encode(images, model=saved(Greedy(most=0)))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a CUDA GPU")
def test_cuda_without_a_gpu_is_an_error_and_auto_says_what_it_took(images, caplog):
    with pytest.raises(ma.AtlasError, match="Choose cpu or auto"):
        ma.encode(images, device="cuda")
    caplog.set_level("INFO", "morse_atlas")
    assert Encoder(EncoderSettings()).description["device"] == "cpu"
    assert "Device: cpu" in caplog.text


@pytest.mark.parametrize(
    "message",
    [
        "CUDA out of memory. Tried to allocate 2.00 GiB",
        "CUDA error: out of memory",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "cuDNN error: CUDNN_STATUS_NOT_INITIALIZED",
        "GET was unable to find an engine to execute this computation",
        "Unable to find a valid cuDNN algorithm to run convolution",
        "cuFFT error: CUFFT_INTERNAL_ERROR",
    ],
)
def test_each_cuda_librarys_lack_of_memory_halves_the_batch(message):
    assert devices.halved(64, RuntimeError(message)) == 32


def test_other_errors_do_not_shrink_the_batch():
    with pytest.raises(RuntimeError, match="illegal"):
        devices.halved(64, RuntimeError("CUDA error: an illegal memory access was encountered"))


def test_the_programs_own_tf32_setting_comes_back():
    assert torch.backends.cudnn.allow_tf32
    with devices.without_tf32():
        cudnn = torch.backends.cudnn
        assert (
            cudnn.conv.fp32_precision == "ieee" if hasattr(cudnn, "conv") else not cudnn.allow_tf32
        )
    assert torch.backends.cudnn.allow_tf32 and not torch.backends.cuda.matmul.allow_tf32


def test_torch_is_imported_on_first_use_and_its_absence_is_named():
    script = """
import sys
import morse_atlas as ma
encode, train = ma.encode, ma.train
assert "torch" not in sys.modules
sys.modules["torch"] = None  # Python's own way to make an import fail.
try:
    encode([[[0, 1]]])
except ma.AtlasError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install torch" in done.stdout, done.stderr
