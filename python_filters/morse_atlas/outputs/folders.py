"""Output folders, in which a run replaces only what an earlier run wrote."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.files import check_writable, clear_leftovers, files_in, staged
from morse_atlas.core.records import from_record, to_json
from morse_atlas.readers.file_errors import errors_naming

RECORD = "settings.json"


def check_record(record: dict[str, Any], kind: str) -> dict[str, Any]:
    if record.get("format") != kind:
        raise AtlasError(f"It is not a {kind}.")
    from_record(record)
    return record


def read_record(folder: Path, kind: str) -> dict[str, Any]:
    clear_leftovers(folder)
    with errors_naming(folder / RECORD):
        return check_record(json.loads((folder / RECORD).read_bytes()), kind)


def kind_of(folder: Path) -> str:
    """The format that an output folder states."""
    clear_leftovers(folder)
    with errors_naming(folder / RECORD):
        return str(json.loads((folder / RECORD).read_bytes()).get("format"))


def is_as_written(path: Path, record: Mapping[str, Any]) -> bool:
    """Whether a file is still what the recorded run wrote. Format 1 kept no checksums."""
    return "checksums" not in record or record["checksums"].get(path.name) == _checksum(path)


def files_behind(fields: Collection | None) -> list[Path]:
    if fields is None:
        return []
    files = [stack.path for stack in fields.stacks if stack.path]
    labels = fields.provenance.of("fields").get("labels")
    return [*files, Path(labels).expanduser()] if labels else files


def check_folder(
    folder: Path,
    kind: str,
    names: Sequence[str],
    inputs: Iterable[Path] = (),
    unwritten: Sequence[str] = (),
) -> None:
    """Refuse, before any work, a folder where a run that writes these files would lose data.

    unwritten: those of the names that this run only removes, if the earlier one wrote them.
    """
    earlier = _earlier_record(folder, kind)
    touched = [
        name for name in (*names, RECORD) if name not in unwritten or name in earlier["files"]
    ]
    present = [folder / name for name in touched if (folder / name).exists()]
    read = {_identity(path) for path in inputs if path.exists()} if present else set()
    for path in present:
        if _identity(path) in read:
            raise AtlasError(
                f"{path} is an input, and this run's output would replace it. Leave it out of the"
                " inputs, or choose another folder."
            )
        if path.name not in earlier["files"]:
            raise AtlasError(f"{path} is not from an earlier {kind}. Choose another folder.")
        if path.name != RECORD and not is_as_written(path, earlier):
            raise AtlasError(
                f"{path} has been changed since it was written, and would be replaced. Move or"
                " delete it, or choose another folder."
            )
    check_writable(folder)


@contextmanager
def results_folder(folder: Path, record: dict[str, Any], names: Sequence[str]) -> Iterator[Path]:
    """Where to write a run's files, which replace an earlier run's only when all are whole.

    names: all that a run of this kind may write. Those that only the earlier one wrote go.
    """
    earlier = _earlier_record(folder, record["format"])["files"]
    with staged(folder) as scratch:
        yield scratch
        checksums = {path.name: _checksum(path) for path in files_in(scratch)}
        contents = {"files": sorted([RECORD, *checksums]), "checksums": checksums}
        (scratch / RECORD).write_text(to_json(record | contents, indent=2) + "\n")
    for outdated in {*earlier} & {*names} - {*checksums}:
        (folder / outdated).unlink(missing_ok=True)


def _earlier_record(folder: Path, kind: str) -> dict[str, Any]:
    with suppress(AtlasError):
        return {"files": []} | read_record(folder, kind)
    return {"files": []}


def _identity(path: Path) -> tuple[int, int]:
    """The same for all names and links of one file."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, 2**20), b""):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
