"""Mends two faults before anything else is imported. This folder goes on PYTHONPATH."""

import inspect
import sys
from pathlib import Path

# ParaView 5.11.0 imports this name, which Python 3.11 lacks, before it loads any Python plugin.
if not hasattr(inspect, "getargspec"):
    inspect.getargspec = inspect.getfullargspec  # type: ignore[attr-defined]

# A script that imports pip's torch first gets the system's C++ runtime, too old for conda's.
if (_runtime := Path(sys.prefix, "lib", "libstdc++.so.6")).exists():
    import ctypes

    ctypes.CDLL(str(_runtime))
