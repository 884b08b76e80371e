import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.models.library import require_torch
from tests.support import smooth_fields

require_torch("Testing")


@pytest.fixture(scope="session")
def images():
    """64 x 64 arc images, read-only so that no test or function can change them."""
    drawn = ma.arc_images(smooth_fields(40, 32, 32), threshold=0.02)
    drawn.flags.writeable = False
    return drawn


@pytest.fixture(scope="session")
def soft_images():
    """The same fields' probability images."""
    drawn = ma.arc_images(smooth_fields(40, 32, 32))
    drawn.flags.writeable = False
    return drawn


@pytest.fixture(scope="session")
def small_images():
    return ma.arc_images(smooth_fields(120, 16, 16), threshold=0.02, resolution=16)


@pytest.fixture(scope="session")
def default():
    from morse_atlas.core.models.encoding import Encoder
    from morse_atlas.core.models.settings import EncoderSettings

    return Encoder(EncoderSettings(device="cpu"))


@pytest.fixture
def saved(tmp_path):
    """Saves a module as a third party would, and returns the path."""
    import torch

    from morse_atlas.core.models.files import torchscript

    def save(module, traced_on=None):
        with torchscript():
            example = None if traced_on is None else torch.zeros(traced_on)
            made = torch.jit.script(module) if example is None else torch.jit.trace(module, example)
            made.save(path := tmp_path / "theirs.pt")
        return path

    return save


@pytest.fixture
def relative_gap():
    """The largest difference between matching rows, as a share of their length."""
    return lambda a, b: (np.linalg.norm(a - b, axis=1) / np.linalg.norm(a, axis=1)).max()
