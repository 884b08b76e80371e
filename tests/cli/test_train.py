import signal
import subprocess
import time

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings
from tests.support import smooth_fields

QUICK = ("--epochs", 1, "--latent-size", 16)


def metadata(path):
    return Encoder(EncoderSettings(model=path)).description["metadata"]


@pytest.fixture
def fields(tmp_path):
    np.save(tmp_path / "fields.npy", smooth_fields(20))
    return tmp_path / "fields.npy"


def test_a_model_trained_on_fields_serves_embed_whose_arcs_train_another(cli, fields, tmp_path):
    model, drawing = tmp_path / "models" / "own.pt", ("--resolution", 16, "--arcs", "both")
    said = cli("train", fields, "-o", model, "--architecture", "hrnet", *drawing, *QUICK)
    assert "17 images, with 2 held out" in said and "held-out error" in said
    assert metadata(model)["architecture"] == "hrnet"
    cli("embed", fields, "-o", tmp_path / "map", "--model", model, "--method", "pca", *drawing)
    assert np.load(tmp_path / "map" / "latent.npy").shape == (20, 16)

    arcs = tmp_path / "map" / "arcs.npy"
    cli("train", arcs, "-o", model, *QUICK)
    assert (metadata(model)["architecture"], metadata(model)["arcs"]) == ("resnet", "both")
    assert not model.with_suffix(".unfinished.pt").exists()
    assert "--threshold has no effect" in cli(
        "train", arcs, "-o", model, "--threshold", 1, fails=True
    )
    assert "Give only it" in cli("train", arcs, fields, "-o", model, fails=True)


def test_the_shipped_models_command_runs(cli, tmp_path):
    cli("train", "mix:40", "-o", tmp_path / "m.pt", "--resolution", 16, *QUICK)
    assert metadata(tmp_path / "m.pt")["channels"] == 2


def test_pvpython_trains_and_so_does_the_stack_that_it_saves(cli, pvpython, tmp_path):
    pvpython(
        """
import morse_atlas as ma
arcs = ArcRasterizer(Input=SyntheticFields(Count=30, Size=64), Resolution=16, Arcs="ascending")
SaveData("arcs.vti", arcs)
ma.train(ma.read_fields("synth:20"), "inside.pt", threshold=0.04, resolution=16, epochs=1)
"""
    )
    assert metadata(tmp_path / "inside.pt")["recipe"]["finished"]
    said = cli("train", tmp_path / "arcs.vti", "-o", tmp_path / "m.pt", *QUICK)
    assert "25 images, with 5 held out" in said  # A whole field with its four variants.
    assert metadata(tmp_path / "m.pt")["arcs"] == "ascending"


def test_a_killed_run_leaves_a_model_that_works(command_line, fields, tmp_path):
    model = tmp_path / "m.pt"
    command = [
        *command_line,
        "train",
        fields,
        "-o",
        model,
        "--epochs",
        "100000",
        "--threshold",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        deadline = time.monotonic() + 120
        while not model.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert ma.encode(np.zeros((2, 64, 64)), model=model).shape == (2, 512)


def test_failures_are_one_line(cli, fields, tmp_path):
    model = tmp_path / "m.pt"
    assert "ending in .pt" in cli("train", fields, "-o", fields, fails=True)
    assert "absent.npy" in cli("train", tmp_path / "absent.npy", "-o", model, fails=True)
    assert "Give more fields" in cli(
        "train", "synth:5", "-o", model, "--threshold", 0.04, fails=True
    )
    assert list(tmp_path.iterdir()) == [fields]
