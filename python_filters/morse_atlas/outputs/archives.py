"""Tables and arrays in NumPy's archives, as files and as text inside a state."""

import base64
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any, get_args

import numpy as np

from morse_atlas.core.members import MemberTable
from morse_atlas.core.records import to_json
from morse_atlas.core.tables import is_text
from morse_atlas.outputs.folders import check_record

_CHUNK = 3 * 2**14  # A multiple of 3, so that the lines join into one base64 text.


class _Parts(dict[str, Any]):
    """The fields of a dataclass. Its class is not stored, so no file can name code to run."""


def archived(contents: Any) -> dict[str, np.ndarray]:
    """Arrays, tables, containers, dataclasses and plain values, as arrays for `np.savez`."""
    arrays: dict[str, np.ndarray] = {}

    def described(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            arrays[key := f"array_{len(arrays)}"] = part.astype(str) if is_text(part) else part
            return ["array", key]
        if isinstance(part, MemberTable):
            return ["members", [described(dict(part)), part.roles]]
        if is_dataclass(part):
            return ["parts", [(p.name, described(getattr(part, p.name))) for p in fields(part)]]
        if isinstance(part, Mapping):
            return ["dict", [(key, described(value)) for key, value in part.items()]]
        if isinstance(part, list | tuple):
            return ["list" if isinstance(part, list) else "tuple", [*map(described, part)]]
        return ["plain", part]

    return {"contents": np.array(to_json(described(contents)))} | arrays


def restored(arrays: Mapping[str, np.ndarray]) -> Any:
    """The contents that were `archived`. Dataclasses still need `restored_as`."""

    def part(kind: str, stored: Any) -> Any:
        if kind == "members":
            return MemberTable(part(*stored[0]), stored[1])
        if kind in ("parts", "dict"):
            return (_Parts if kind == "parts" else dict)((k, part(*v)) for k, v in stored)
        if kind in ("list", "tuple"):
            return (list if kind == "list" else tuple)(part(*value) for value in stored)
        return arrays[stored] if kind == "array" else stored

    return part(*json.loads(str(arrays["contents"])))


def restored_as(kind: Any, parts: Mapping[str, Any]) -> Any:
    """A dataclass from its restored fields. Those that it holds take their annotated classes."""
    own = (p for p in fields(kind) if p.init and p.name in parts)
    return kind(**{p.name: _as_annotated(parts[p.name], p.type) for p in own})


def _as_annotated(value: Any, annotation: Any) -> Any:
    if isinstance(value, _Parts):
        return restored_as(next(_dataclasses_in(annotation)), value)
    if type(value) is dict:
        return {key: _as_annotated(part, annotation) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_as_annotated(part, annotation) for part in value)
    return value


def _dataclasses_in(annotation: Any) -> Iterator[Any]:
    if is_dataclass(annotation):
        yield annotation
    for argument in get_args(annotation):
        yield from _dataclasses_in(argument)


def pack(record: dict[str, Any], arrays: dict[str, Any]) -> list[str]:
    """As lines of text for a filter's Stored property."""
    packed = io.BytesIO()
    arrays = arrays | {"record": np.frombuffer(to_json(record).encode(), np.uint8)}
    # np.savez_compressed has no quick level.
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in arrays.items():
            is_dense = np.asarray(values).dtype == np.float16  # Latents hardly shrink, and slowly.
            archive.compression = zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, values, allow_pickle=False)
    packed.seek(0)
    return [base64.b64encode(line).decode() for line in iter(partial(packed.read, _CHUNK), b"")]


def unpack(lines: Sequence[str], kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    arrays = dict(np.load(io.BytesIO(base64.b64decode("".join(lines))), allow_pickle=False))
    return check_record(json.loads(arrays.pop("record").tobytes()), kind), arrays
