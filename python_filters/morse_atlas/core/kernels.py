"""How every Numba kernel here is compiled: on first use, cached, and free to run in threads."""

import hashlib
import inspect
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import FunctionCache, IndexDataCacheFile

from morse_atlas.core.cache import cache_folder, trim
from morse_atlas.core.files import PACKAGE


class _OptionalCache(FunctionCache):
    """A full disk or a damaged entry only costs time. Numba's own cache would end the run."""

    def __init__(self, function: Callable[..., Any], folder: str) -> None:
        super().__init__(function)
        # The folder is named after the sources' content, so all copies of the package share it.
        self._cache_file = IndexDataCacheFile(folder, self._impl.filename_base, source_stamp=0)
        self._lock = Path(folder, "lock")

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(OSError, EOFError, UnpicklingError):
            return super().load_overload(*arguments)
        with suppress(OSError):
            self.flush()

    def save_overload(self, *arguments: Any) -> None:
        # Unlocked, two processes could give two signatures the same file.
        with suppress(OSError, EOFError, UnpicklingError), FileLock(self._lock, timeout=10):
            super().save_overload(*arguments)


@cache
def _imported_by(source: Path) -> set[Path]:
    """A module of the package, and all those that it imports on loading."""
    names = re.findall(r"(?m)^from morse_atlas\.([\w.]+) import", source.read_text("utf-8"))
    modules = (PACKAGE.joinpath(*name.split(".")).with_suffix(".py") for name in names)
    return {source}.union(*(_imported_by(module) for module in modules if module.exists()))


@cache
def _cache_for(source: Path) -> str | None:
    """Where to keep the kernels of a module; None if nothing can be written there.

    Numba notices only changes to a kernel's own file, not to the modules that it calls.
    """
    digest = hashlib.sha256(source.name.encode())
    digest.update(b"".join(map(Path.read_bytes, sorted(_imported_by(source)))))
    digest.update(f"{numba.__version__} {np.__version__}".encode())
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
        if folder := _cache_for(Path(inspect.getfile(function)).resolve()):
            others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
            with suppress(RuntimeError):  # The disk has no room for Numba's own subfolder.
                dispatcher._cache = _OptionalCache(function, folder)
            numba.config.CACHE_DIR = others
        return dispatcher

    return decorate


kernel = compiled()
inlined = compiled(inline="always")
# For other kernels alone, never for Python. Without the wrappers it compiles much sooner.
subroutine = compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
