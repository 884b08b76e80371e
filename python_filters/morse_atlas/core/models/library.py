"""The first import of torch, which is put off until something needs it."""

import ctypes
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from morse_atlas.core.errors import require
from morse_atlas.core.models.settings import DeviceName

if TYPE_CHECKING:
    import torch


def require_torch(purpose: str) -> None:
    # Left to itself, pip's torch loads the system's C++ runtime, and conda's matplotlib then
    # finds it too old. Asked for by Python, the environment's own is found first.
    with suppress(OSError):
        ctypes.CDLL("libstdc++.so.6")
    require("torch", purpose)


def gpu_for(name: DeviceName, is_large: bool) -> "torch.device | None":
    """For work that needs no torch on a CPU. Auto looks for a GPU only if the work is large."""
    if name == "cpu" or (name == "auto" and not (is_large and find_spec("torch"))):
        return None
    require_torch("A GPU")
    import torch

    from morse_atlas.core.models.devices import choose_device

    return choose_device(name) if name == "cuda" or torch.cuda.is_available() else None
