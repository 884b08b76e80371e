"""Output folders, and results carried inside a state file."""

import base64
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.storage import staged, to_json
from morse_atlas.core.tables import Columns
from morse_atlas.core.version import __version__

RECORD = "settings.json"
FORMAT_VERSION = 1

_CHUNK = 3 * 2**14  # A multiple of 3, so that the lines join into one base64 text.


def new_record(kind: str, steps: dict[str, Any]) -> dict[str, Any]:
    return {
        "format": kind,
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "steps": steps,
    }


def check_record(record: dict[str, Any], kind: str) -> dict[str, Any]:
    if record.get("format") != kind:
        raise AtlasError(f"It is not a {kind}.")
    if record["format_version"] > FORMAT_VERSION:
        raise AtlasError(f"It was written by Morse Atlas {record['version']}. Upgrade to open it.")
    return record


def _earlier_files(folder: Path, kind: str) -> list[str]:
    with suppress(OSError, ValueError, KeyError, AttributeError):
        return check_record(json.loads((folder / RECORD).read_bytes()), kind)["files"]
    return []


def check_folder(folder: Path, kind: str, names: Sequence[str]) -> None:
    """Refuse, before any work, a folder where these files would replace ones that are not ours."""
    ours = _earlier_files(folder, kind)
    for name in {*names, RECORD} - {*ours}:
        if (folder / name).exists():
            raise AtlasError(
                f"{folder / name} is not from an earlier {kind}. Choose another folder."
            )
    with staged(folder):
        pass


@contextmanager
def results_folder(folder: Path, record: dict[str, Any], names: Sequence[str]) -> Iterator[Path]:
    """Where to write a run's files, which replace an earlier run's only when all are whole."""
    earlier = _earlier_files(folder, record["format"])
    with staged(folder) as scratch:
        yield scratch
        written = sorted([RECORD, *(path.name for path in scratch.iterdir())])
        (scratch / RECORD).write_text(to_json(record | {"files": written}, indent=2) + "\n")
    for outdated in {*earlier} & {*names} - {*written}:
        (folder / outdated).unlink(missing_ok=True)


def table_arrays(columns: Columns, name: str = "columns") -> dict[str, np.ndarray]:
    """A table as arrays for `np.savez`, whose keys cannot be just any text."""
    return {name: np.array([*columns], str)} | {
        f"{name}_{k}": c for k, c in enumerate(columns.values())
    }


def table_from(arrays: dict[str, np.ndarray], name: str = "columns") -> Columns:
    return {str(column): arrays[f"{name}_{k}"] for k, column in enumerate(arrays[name])}


def pack(record: dict[str, Any], arrays: dict[str, Any]) -> list[str]:
    """As lines of text for a filter's Stored property."""
    archive = io.BytesIO()
    np.savez(archive, record=np.frombuffer(to_json(record).encode(), np.uint8), **arrays)
    archive.seek(0)
    return [base64.b64encode(line).decode() for line in iter(partial(archive.read, _CHUNK), b"")]


def unpack(lines: Sequence[str], kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    arrays = dict(np.load(io.BytesIO(base64.b64decode("".join(lines))), allow_pickle=False))
    return check_record(json.loads(arrays.pop("record").tobytes()), kind), arrays
