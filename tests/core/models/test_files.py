import io
import json
import pickle
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.files import shipped
from morse_atlas.core.models.autoencoder import Autoencoder
from morse_atlas.core.models.files import ModelWriter, read_model
from tests.support import ROOT

RELEASED = ROOT / "tests/data/format1/model.pt"
DEFAULT = shipped("models") / "default.pt"


def refusal(path):
    with pytest.raises(ma.AtlasError) as caught:
        ma.encode(np.zeros((1, 64, 64)), model=path)
    assert "\n" not in str(caught.value) and path.name in str(caught.value)
    return str(caught.value)


def test_plain_torch_runs_a_model_without_morse_atlas(default, images, tmp_path):
    np.save(tmp_path / "arcs.npy", images[:4])
    script = f"""
import json, sys, numpy, torch
extra = {{"metadata.json": ""}}
model = torch.jit.load({str(DEFAULT)!r}, _extra_files=extra)
latents = model(torch.tensor(numpy.load("arcs.npy"))[:, None].float())
numpy.savez("out.npz", latents=latents.numpy(), redrawn=model.decode(latents).numpy())
assert "morse_atlas" not in sys.modules
sys.stdout.buffer.write(extra["metadata.json"])
"""
    metadata = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    out, latents = np.load(tmp_path / "out.npz"), default.encode(images[:4])
    np.testing.assert_allclose(out["latents"], latents, atol=1e-3)
    np.testing.assert_allclose(out["redrawn"][:, 0], default.decode(latents), atol=1e-3)
    assert metadata["format_version"] == 2 and metadata["input_size"] == [64, 64]
    assert metadata["arcs"] == "descending" and metadata["recipe"]["name"] == "fast"


@pytest.mark.parametrize("name", ["default", "hrnet"])
def test_the_weights_alone_rebuild_the_model(name, images):
    rebuilt = read_model(name).rebuilt().eval()(torch.tensor(images[:4])[:, None].float())
    expected = ma.encode(images[:4], model=name, device="cpu")
    np.testing.assert_allclose(rebuilt.detach(), expected, atol=1e-3)


def test_the_shipped_models_are_small_and_their_cards_describe_them():
    assert sum(path.stat().st_size for path in DEFAULT.parent.iterdir()) < 25e6
    for path in DEFAULT.parent.glob("*.pt"):
        assert read_model(path.stem).sha256 in path.with_suffix(".md").read_text(encoding="utf-8")


def test_a_missing_model_lists_the_shipped_ones(tmp_path):
    assert "default, hrnet" in refusal(tmp_path / "absent.pt")
    assert "no model file" in refusal(tmp_path)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_state_dict_is_named(tmp_path, zipped):
    weights = torch.nn.Linear(2, 2).state_dict()
    torch.save(weights, tmp_path / "weights.pt", _use_new_zipfile_serialization=zipped)
    assert "state dict" in refusal(tmp_path / "weights.pt")


def test_a_pickle_is_never_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Marker()))
    assert "pickle" in refusal(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


def test_other_files_are_named(tmp_path):
    path = tmp_path / "model.pt"
    path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    assert "git lfs pull" in refusal(path)
    path.write_text("<html>Not found</html>")
    assert "is not TorchScript" in refusal(path)
    np.savez(tmp_path / "arrays.npz", weight=np.ones(2))
    assert "zip archive" in refusal(tmp_path / "arrays.npz")


@settings(max_examples=15)
@given(share=st.floats(0, 0.9999))
def test_a_truncated_file_is_named(tmp_path, share):
    content = DEFAULT.read_bytes()
    (tmp_path / "cut.pt").write_bytes(content[: int(share * len(content))])
    assert "truncated" in refusal(tmp_path / "cut.pt")


def test_a_changed_byte_is_noticed(tmp_path):
    content = bytearray(DEFAULT.read_bytes())
    content[len(content) // 3] ^= 1
    (tmp_path / "changed.pt").write_bytes(content)
    assert "damaged" in refusal(tmp_path / "changed.pt")


def test_a_newer_format_asks_for_an_update(tmp_path):
    network = Autoencoder("resnet", [(8, 8)], 1, 4)
    ModelWriter(network).write(tmp_path / "new.pt", network.state_dict(), {"format_version": 99})
    assert "Update Morse Atlas" in refusal(tmp_path / "new.pt")


def test_the_weights_need_only_numpy(default, images, relative_gap):
    with zipfile.ZipFile(DEFAULT) as archive:
        weights = np.load(io.BytesIO(archive.read("archive/extra/weights.npz")))
    network = (
        Autoencoder("resnet", default.description["metadata"]["sizes"], 2, 576)
        .eval()
        .requires_grad_(False)
    )
    network.load_state_dict({name: torch.tensor(weights[name]) for name in weights})
    latents = network(torch.tensor(images[:, np.newaxis]).float()).numpy()
    assert relative_gap(default.encode(images), latents) < 1e-4


def operators(path):
    with zipfile.ZipFile(path) as archive:
        code = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".py"))
    return set(re.findall(r"torch\.(\w*upsample\w*)\(", code.decode()))


@pytest.mark.parametrize("architecture", ["resnet", "hrnet", "paper-hrnet"])
def test_a_file_names_only_the_interpolation_that_it_uses(architecture, tmp_path):
    """`functional.interpolate` brings in every mode, and each torch adds some."""
    network = Autoencoder(architecture, [(8, 8)], 2, 4)
    ModelWriter(network).write(tmp_path / "m.pt", network.state_dict(), {})
    assert "upsample_bilinear2d" in operators(tmp_path / "m.pt")
    assert operators(tmp_path / "m.pt") <= {
        "upsample_bilinear2d",
        "_upsample_bilinear2d_aa",
        "upsample_trilinear3d",
    }


def test_a_released_model_encodes_and_decodes_as_it_did():
    assert "_upsample_lanczos2d_aa" in operators(RELEASED)  # Which older torch cannot load.
    then = np.load(RELEASED.with_suffix(".npz"))
    latents, errors = ma.encode_with_error(then["images"], model=RELEASED)
    np.testing.assert_allclose(latents, then["latents"], atol=1e-3)
    np.testing.assert_allclose(errors, then["errors"], atol=1e-4)
    np.testing.assert_allclose(ma.decode(latents, model=RELEASED), then["redrawn"], atol=1e-3)


def test_a_released_model_gets_the_descending_channel():
    then = np.load(RELEASED.with_suffix(".npz"))
    latents = ma.encode(np.stack([then["images"], 1 - then["images"]], axis=1), model=RELEASED)
    redrawn = ma.decode(latents, (2, 16, 16), model=RELEASED)
    np.testing.assert_allclose(redrawn[:, 0], then["redrawn"], atol=1e-3)
    assert not redrawn[:, 1].any()


def test_training_from_a_released_compact_model_is_refused_at_once(images, tmp_path):
    with pytest.raises(ma.AtlasError, match=r"earlier release.*Start from default"):
        ma.train(images, tmp_path / "m.pt", start_from=RELEASED)
