"""How every Numba kernel here is compiled: on first use, cached, and free to run in threads."""

import hashlib
import inspect
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import FunctionCache

from morse_atlas.core.cache import cache_folder, trim


class _OptionalCache(FunctionCache):
    """A full disk or a damaged entry only costs time. Numba's own cache would end the run."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(OSError, EOFError, UnpicklingError):
            return super().load_overload(*arguments)
        with suppress(OSError):
            self.flush()

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(*arguments)


@cache
def _cache_for(sources: Path) -> str | None:
    """Where to keep the kernels of a folder of sources; None if nothing can be written there.

    Numba notices only changes to a kernel's own file, not to the neighbours that it calls.
    """
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources.glob("*.py")))))
    folder = cache_folder() / "kernels" / digest.hexdigest()[:16]
    if not folder.exists():
        with suppress(OSError):
            trim()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        if folder := _cache_for(Path(inspect.getfile(function)).parent):
            others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
            with suppress(RuntimeError):  # The disk has no room for Numba's own subfolder.
                dispatcher._cache = _OptionalCache(function)
            numba.config.CACHE_DIR = others
        return dispatcher

    return decorate


kernel = compiled()
inlined = compiled(inline="always")
# For other kernels alone, never for Python. Without the wrappers it compiles much sooner.
subroutine = compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
