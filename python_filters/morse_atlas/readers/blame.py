"""Errors that name the file at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morse_atlas.core.errors import AtlasError, one_line


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Every format's library has its own exceptions for a damaged file."""
    try:
        path.stat()
        yield
    except FileNotFoundError as error:
        raise AtlasError(f"{path}: There is no such file.") from error
    except AtlasError as error:
        raise AtlasError(f"{path}: {error}") from error
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".") or one_line(error)
        raise AtlasError(
            f"{path}: It cannot be read, and may be damaged ({cause:.200})."
        ) from error
