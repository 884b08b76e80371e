"""Failures that a user can mend."""

import importlib
import sys
from collections.abc import Iterable, Sequence
from types import ModuleType


class AtlasError(ValueError):
    """Bad input or a missing part. The message is one line that names cause and remedy."""


def one_line(error: BaseException) -> str:
    """Any failure, as the line that an interface shows."""
    if isinstance(error, MemoryError):
        return "Memory ran out. Use fewer or smaller members or points."
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"The library {error.name} is missing. Run morse-atlas doctor to see how to add it."
    text = " ".join(str(error).split())
    return text if isinstance(error, AtlasError | OSError) else f"{type(error).__name__}: {text}"


def listing(names: Iterable[str], most: int = 20) -> str:
    """Names for a message."""
    quoted = [repr(str(name)) for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + more


def install_hint(package: str) -> str:
    # sys.executable is no Python inside ParaView, so the interpreter is named by its prefix.
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Install it for the Python {version} in {sys.prefix}: pip install {package}"


def require(module: str, purpose: str, package: str = "") -> ModuleType:
    """Import a library that may be absent, or say what to install into which Python."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise AtlasError(
            f"{purpose} needs {module} ({error}). {install_hint(package or module)}"
        ) from error


def size_text(shape: Sequence[int]) -> str:
    """As users write it, with x first.

    >>> size_text((24, 168))
    '168 x 24'
    """
    return " x ".join(f"{side:,}" for side in shape[::-1])
