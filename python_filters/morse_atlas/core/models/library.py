"""The first import of torch."""

import ctypes
from contextlib import suppress

from morse_atlas.core.errors import require


def require_torch(purpose: str) -> None:
    # Left to itself, pip's torch loads the system's C++ runtime, and conda's matplotlib then
    # finds it too old. Asked for by Python, the environment's own is found first.
    with suppress(OSError):
        ctypes.CDLL("libstdc++.so.6")
    require("torch", purpose)
