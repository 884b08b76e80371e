"""The one cache: compiled kernels and generated fields. It is safe to delete at any time."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import staged

MAX_BYTES = 2**30


def cache_folder() -> Path:
    return Path(os.environ.get("MORSE_ATLAS_CACHE") or user_cache_path("morse-atlas"))


def cached_array(name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = cache_folder() / "arrays" / f"{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        array = np.load(path)
        with suppress(OSError):
            path.touch()
        return array
    array = compute()
    with suppress(OSError, AtlasError):  # A full or read-only cache only costs time.
        with staged(path.parent) as scratch:
            np.save(scratch / path.name, array)
        trim()
    return array


def trim() -> None:
    """Remove the oldest files until the rest are under the cap."""
    ours = [cache_folder() / part for part in ("arrays", "fonts", "kernels")]
    files = [(path.stat(), path) for part in ours for path in part.rglob("*") if path.is_file()]
    room = MAX_BYTES
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        room -= status.st_size
        if room < 0:
            path.unlink()
