"""Morse Atlas: maps of many Morse complexes, their features in time, and the shape of clouds."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

import morse_atlas.analyses  # noqa: F401

# The stub lists the public names. Each is loaded on first use, since numba, torch and
# scikit-learn take seconds to import.
_MODULE_OF = {
    name.name: str(line.module)
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for name in line.names
}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
