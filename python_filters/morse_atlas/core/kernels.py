"""How every Numba kernel here is compiled: on first use, cached, and free to run in threads."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from morse_atlas.core.cache import cache_folder, trim


@cache
def _cache_for(sources: Path) -> str:
    """Numba notices only changes to a kernel's own file, not to the neighbours that it calls."""
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources.glob("*.py")))))
    folder = cache_folder() / "kernels" / digest.hexdigest()[:16]
    if not folder.exists():
        with suppress(OSError):
            trim()
    return str(folder)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        others = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = _cache_for(Path(inspect.getfile(function)).parent)
        try:
            return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        finally:
            numba.config.CACHE_DIR = others

    return decorate


kernel = compiled()
inlined = compiled(inline="always")
