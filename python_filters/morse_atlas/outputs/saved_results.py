"""Any result, whole: as a file in its folder, and as text inside a state."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core import migration
from morse_atlas.core.arcs.domains import cut_to
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.rereading import on_meshes
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record, to_record
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.reporting import log, muted
from morse_atlas.core.results import Result
from morse_atlas.core.vectors.neighbours import sample_rows
from morse_atlas.outputs.archives import archived, pack, restored, restored_as, unpack
from morse_atlas.outputs.folders import is_as_written, read_record
from morse_atlas.readers.fields import reopened
from morse_atlas.readers.file_errors import errors_naming

WHOLE = "result.npz"

_CHECKED_MEMBERS = 16
_SHARED = {part.name for part in fields(Result)}


def record_of(result: Result) -> dict[str, Any]:
    kind = {"format": ANALYSES[result.step].kind}
    told = {"units": result.units, "summary": result.summary, "messages": result.messages}
    return kind | to_record(result.provenance, {}) | told


def write_whole(folder: Path, result: Result) -> None:
    np.savez(folder / WHOLE, **archived(_contents_of(result)))


def read_whole(folder: Path, step: str) -> Result:
    record = read_record(folder, ANALYSES[step].kind)
    if migration.is_earlier(record):
        with errors_naming(folder):
            return _assembled(step, record, migration.result_in_folder(folder, record))
    with errors_naming(path := folder / WHOLE):
        if not is_as_written(path, record):
            raise AtlasError("It has changed since it was written. Run its command again.")
        with np.load(path) as arrays:
            return _assembled(step, record, restored(dict(arrays)))


def to_stored(result: Result) -> list[str]:
    return pack(record_of(result), archived(_contents_of(result)))


def from_stored(lines: Sequence[str], step: str, with_source: bool = True) -> Any:
    """with_source: open its fields again from where they were, if that can be done."""
    record, arrays = unpack(lines, ANALYSES[step].kind)
    is_earlier = migration.is_earlier(record)
    contents = migration.result_in_view(record, arrays) if is_earlier else restored(arrays)
    return _assembled(step, record, contents if with_source else {"own": contents["own"]})


def fields_behind(result: Any) -> Collection | None:
    while result is not None and not isinstance(result, Collection):
        result = getattr(result, "made_from", None)
    return result


def _contents_of(result: Result) -> dict[str, Any]:
    """Its own parts, and as much of its source as finds the fields again and draws its figure."""
    own = {p.name: getattr(result, p.name) for p in fields(result) if p.name not in _SHARED}
    contents: dict[str, Any] = {"own": own}
    if isinstance(source := result.made_from, Collection):
        contents |= {"members": source.columns, "sample": _sample_fingerprint(source)}
    elif isinstance(source, Latents):
        contents["latent_columns"] = source.columns
        if (arcs := source.arcs) and len(result.pictured):
            rows = arcs.rows_of(np.unique(result.pictured))
            checksums = None if arcs.checksums is None else arcs.checksums[rows]
            contents["members"] = arcs.fields.columns if arcs.fields else None
            contents["arcs"] = arcs.pixels[rows], arcs.columns.take(rows), checksums
    return contents


def _assembled(step: str, record: dict[str, Any], contents: dict[str, Any]) -> Result:
    kind, provenance = ANALYSES[step].result_type, from_record(record)[0]
    source: Any = _fields_again(provenance, contents.get("members"), contents.get("sample"))
    if (columns := contents.get("latent_columns")) is not None:
        arcs = None
        if "arcs" in contents:
            pixels, pictured, checksums = contents["arcs"]
            arcs = ArcImages(pixels, pictured, provenance, source, checksums)
        source = Latents(np.empty((len(columns["MemberId"]), 0)), columns, provenance, arcs)
    result: Result = restored_as(kind, contents["own"])
    messages = record.get("messages", ())
    return replace(result, provenance=provenance, messages=messages, made_from=source)


def _fields_again(
    provenance: Provenance, members: MemberTable | None, sample: str | None
) -> Collection | None:
    if members is None or "file_names" not in (used := provenance.of("fields")):
        return None

    matching: list[Collection] = []

    def are_the_same(again: Collection) -> bool:
        again = cut_to(provenance.of("arcs").get("domain"), again)
        again = replace(again, provenance=Provenance({"fields": used}))
        again = on_meshes(again) if provenance.of("tracks").get("on_meshes") else again
        if not sample or _sample_fingerprint(again) == sample:
            matching.append(again)
        return bool(matching)

    try:
        with muted():
            reopened(used, members, are_the_same)
        if not matching:
            raise AtlasError("The input has changed since.")
        return matching[0]
    except AtlasError as error:
        log.warning(f"The result opens without its fields. {error}")
        return None


def _sample_fingerprint(collection: Collection) -> str:
    return collection.take(sample_rows(len(collection), _CHECKED_MEMBERS)).fingerprint
