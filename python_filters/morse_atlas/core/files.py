"""Where shipped files are, and how results are written without risk to earlier ones."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from morse_atlas.core.errors import AtlasError

PACKAGE = Path(__file__).resolve().parents[1]

STAGING_PREFIX = ".morse-atlas-unfinished-"
# In a staging folder: the lock that its run holds, and the sign that its files are whole.
_LOCK, _WHOLE = ".lock", ".whole"
_SECONDS_TO_LOCK = 60
_FULL_BELOW_BYTES = 2**20


def shipped(folder: str) -> Path:
    """A folder such as models, or pyproject.toml: in an installed package, or atop a checkout."""
    installed = PACKAGE / "shipped"
    return (installed if installed.is_dir() else PACKAGE.parents[1]) / folder


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("models").glob("*.pt"))}


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only once all are whole and on disk."""
    from filelock import FileLock

    with _naming_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
        clear_leftovers(folder)
        staging = Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=folder))
    try:
        with _naming_failure(folder), FileLock(staging / _LOCK):
            yield staging
            for path in files_in(staging):
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            (staging / _WHOLE).touch()
            _move_up(staging)
    finally:
        _clear(staging)


def check_writable(folder: Path) -> None:
    """Fail now if `staged` would after the work. A folder that is not there is not made."""
    with staged(next(filter(os.path.lexists, (folder, *folder.absolute().parents)))):
        pass


def files_in(staging: Path) -> list[Path]:
    return sorted(path for path in staging.iterdir() if path.name not in (_LOCK, _WHOLE))


def clear_leftovers(folder: Path) -> None:
    """Tidy up after runs that were killed, and leave those alone that are still writing."""
    from filelock import FileLock

    for staging in folder.glob(f"{STAGING_PREFIX}*"):
        with suppress(OSError):  # A lock that is held raises TimeoutError, which is one.
            has_files = any(files_in(staging))
            if has_files or time.time() - staging.stat().st_mtime > _SECONDS_TO_LOCK:
                with FileLock(staging / _LOCK, timeout=0):
                    _clear(staging)


def _move_up(staging: Path) -> None:
    for path in files_in(staging):
        path.replace(staging.parent / path.name)


def _clear(staging: Path) -> None:
    """A move that has begun is finished, or the folder would hold parts of two results."""
    with suppress(OSError):
        if (staging / _WHOLE).exists():
            _move_up(staging)
    shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _naming_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # NumPy and Pillow report a short write without its error number.
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT) or (
            error.errno is None and shutil.disk_usage(folder).free < _FULL_BELOW_BYTES
        )
        if is_full:
            raise AtlasError(
                f"The disk that holds {folder} is full. Make room, or choose another folder."
            ) from error
        raise AtlasError(
            f"{folder} cannot be written ({error.strerror or error}). Choose another folder."
        ) from error
