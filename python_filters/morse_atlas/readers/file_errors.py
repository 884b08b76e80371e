"""Errors that name the file at fault."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from morse_atlas.core.errors import AtlasError, one_line

# What a download or a checkout often leaves under the name of a data file, by its first bytes.
_OTHER_FILE_SIGNATURES = {
    b"PK\3\4": "a zip archive. Unpack it",
    b"\x1f\x8b": "compressed by gzip. Unpack it",
    b"GRIB": "a GRIB file. Give it the suffix .grib",
    b"\x0e\3\x13\1": "an HDF4 file. Convert it to HDF5 or netCDF",
    b"version https://git-lfs": "a Git LFS pointer. Run git lfs pull",
    b"<!DOCTYPE html": "a web page. Download the data again",
    b"<html": "a web page. Download the data again",
}
_EXPECTED = {
    b"PK\3\4": (".npz", ".pt", ".xlsx", ".ods"),
    b"\x1f\x8b": (".gz",),
    b"GRIB": (".gr",),
}


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Every format's library has its own exceptions for a file that it cannot read."""
    try:
        path.stat()
        yield
    except FileNotFoundError as error:
        raise AtlasError(f"{path}: There is no such file.") from error
    except AtlasError as error:
        raise AtlasError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except (MemoryError, ImportError) as error:
        raise AtlasError(f"{path}: {one_line(error)}") from error
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".") or one_line(error)
        message = describe_content(path) or f"It cannot be read ({cause:.200})."
        raise AtlasError(f"{path}: {message}") from error


def check_count(stated: int, members: int, things: str, cause: str) -> None:
    """Refuse a file unless each of the messages, steps or solutions that it holds is one member."""
    if stated != members:
        raise AtlasError(
            f"Its {stated:,} {things} would give {members:,} member{'s' * (members != 1)}. {cause}"
        )


def describe_content(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        start = file.read(32).lower()
        if not start and path.suffix != ".foam":
            return "It is empty."
        for signature, text in _OTHER_FILE_SIGNATURES.items():
            is_expected = path.suffix.lower().startswith(_EXPECTED.get(signature, ()))
            if start.startswith(signature.lower()) and not is_expected:
                return f"It is {text}."
    return ""
