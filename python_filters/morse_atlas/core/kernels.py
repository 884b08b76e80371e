"""How every Numba kernel here is compiled: on first use, cached, and free to run in threads."""

import hashlib
import inspect
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core import event

from morse_atlas.core.cache import cache_folder, trim
from morse_atlas.core.files import PACKAGE
from morse_atlas.core.threads import tell_of_wait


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


def _shared_cache(function: Callable[..., Any], folder: str) -> Any:
    """Numba's own cache goes by a file's path and date, and ends a run if the disk is full.

    This one builds on classes that are not public, so it may fail with another release of Numba.
    """
    from numba.core.caching import FunctionCache, IndexDataCacheFile

    class SharedCache(FunctionCache):
        def load_overload(self, *arguments: Any) -> Any:
            with suppress(Exception):
                return super().load_overload(*arguments)
            with suppress(Exception):
                self.flush()

        def save_overload(self, *arguments: Any) -> None:
            # Unlocked, two processes could give two signatures the same file.
            with suppress(Exception), FileLock(Path(folder, "lock"), timeout=10):
                super().save_overload(*arguments)

    shared = SharedCache(function)
    shared._cache_file = IndexDataCacheFile(folder, shared._impl.filename_base, source_stamp=0)
    return shared


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        jit = partial(numba.njit, nogil=True, error_model="numpy", **options)
        dispatcher = jit()(function)
        if not (folder := _cache_for(Path(inspect.getfile(function)).resolve())):
            return dispatcher
        others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        try:
            del dispatcher._cache  # This fails too if Numba has renamed it.
            dispatcher._cache = _shared_cache(function, folder)
        except Exception:
            dispatcher = jit()(function)
            with suppress(RuntimeError):  # The disk has no room for Numba's own subfolder.
                dispatcher = jit(cache=True)(function)
        numba.config.CACHE_DIR = others
        return dispatcher

    return decorate


class _CompileNotice(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(PACKAGE.name):
            tell_of_wait("Compiling kernels for this machine. That takes up to a minute, once.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

kernel = compiled()
inlined = compiled(inline="always")
# For other kernels alone, never for Python. Without the wrappers it compiles much sooner.
subroutine = compiled(no_cpython_wrapper=True, no_cfunc_wrapper=True)
