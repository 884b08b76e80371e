"""Where shipped files are, and how results are written without risk to earlier ones."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
_STAGING_PREFIX = ".morse-atlas-unfinished-"


def shipped(folder: str) -> Path:
    """models, state_files or paraview_plugin: inside an installed package, or atop a checkout."""
    installed = PACKAGE / "shipped"
    return (installed if installed.is_dir() else PACKAGE.parents[1]) / folder


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only once all are whole and on disk."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=folder) as scratch:
        yield Path(scratch)
        written = sorted(Path(scratch).iterdir())
        for path in written:
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        for path in written:
            path.replace(folder / path.name)


def to_json(record: Any, indent: int | None = None) -> str:
    """JSON of plain values, paths and NumPy's."""
    return json.dumps(
        record,
        indent=indent,
        default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value),
    )
