"""Files, folders, patterns and arrays as one collection."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.crops import cropped
from morse_atlas.core.fields.in_memory import collection_in_memory
from morse_atlas.core.fields.settings import CropSettings, FieldSettings, LabelSettings
from morse_atlas.core.fields.times import slices_as_time
from morse_atlas.core.members import PLACE, MemberTable, Role, with_independent_members
from morse_atlas.core.parameters import parameters_in, settings_from, takes
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import filtered_by, log, progress
from morse_atlas.core.tables import Columns, is_text
from morse_atlas.readers.field_files import SUFFIXES, Opener
from morse_atlas.readers.generated import generated
from morse_atlas.readers.numbering import is_run_word
from morse_atlas.readers.runs import File, arranged
from morse_atlas.readers.series import series_in

SETTINGS = FieldSettings, CropSettings, LabelSettings


def open_inputs(names: Sequence[str], settings: FieldSettings) -> Collection:
    if not names:
        raise AtlasError("No file is given. Name files, a folder or a pattern.")
    made = {name: stack for name in names if (stack := generated(name))}
    stacks = _open_files([name for name in names if name not in made], settings, len(made))
    for name, stack in made.items() if stacks or len(made) > 1 else ():
        stack.describe({"Source": name})
    collection = Collection.of([*made.values(), *stacks])
    if stacks:
        log.info(_understood(collection))
    paths = [n if n in made else str(Path(n).expanduser().absolute()) for n in names]
    used: dict[str, Any] = {"file_names": paths}
    if len(units := {stack.clock[0] for stack in stacks if stack.clock}) == 1 and any(units):
        used["time_units"] = units.pop()
    return replace(collection, provenance=Provenance().after("fields", used))


def _open_files(names: Sequence[str], settings: FieldSettings, sources_before: int) -> list[Stack]:
    found, opener = series_in(names, SUFFIXES), Opener(settings)
    done, total, opened = 0, sum(len(series.index.entries) for series in found), []
    with _each_message_once():
        for series in found:
            files = []
            for entry in series.index.entries:
                files.append(File(entry, opener.stacks(entry), series.name))
                progress("Opening files", done := done + 1, total)
            opened.append((series, files))
    return arranged(opened, settings.slices_are_time, sources_before)


def _each_message_once() -> AbstractContextManager[None]:
    """The files of a series all have the same to tell."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        known = len(seen)
        seen.add(record.getMessage())
        return len(seen) > known

    return filtered_by(is_new)


def _understood(collection: Collection) -> str:
    """One line on the members, their runs and other places, and their times."""
    columns, files = collection.columns, {stack.path for stack in collection.stacks} - {None}
    told = []
    for name in columns.without(*["Source"] * ("Run" in columns)).named(*PLACE):
        if (count := len(np.unique(columns[name]))) > 1:
            told.append(_counted(count, "run") if name == "Run" else f"{count:,} values of {name}")
    if "Time" in columns and not is_text(columns["Time"]):
        times, rows = np.unique(columns["Time"], return_index=True)
        if len(rows := rows[np.isfinite(times)]) > 1:
            dates = columns["Date"] if "Date" in columns else np.zeros(len(collection), str)
            first, last = (dates[row] or f"{columns['Time'][row]:.7g}" for row in rows[[0, -1]])
            told.append(f"{len(rows):,} times from {first} to {last}")
    read = f"Read {_counted(len(collection), 'field')} from {_counted(len(files), 'file')}"
    return f"{read}: {', '.join(told)}." if told else f"{read}."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def prepared(
    collection: Collection, fields: FieldSettings, crops: CropSettings, labels: LabelSettings
) -> Collection:
    """Cropped and labelled, wherever the fields came from."""
    collection = cropped(slices_as_time(collection.wrapped(fields.periodic), fields), crops)
    roles = with_independent_members(collection.columns.roles)
    collection = collection.with_columns(MemberTable({}, roles))
    used = fields.as_dict() | crops.as_dict() | labels.as_dict()
    collection = replace(collection, provenance=collection.provenance.after("fields", used))
    if not labels.labels:
        return collection
    from morse_atlas.readers.labels import labelled

    paths = np.array([str(stack.path or "") for stack in collection.stacks], object)
    files = paths[collection.windows["stack"]].tolist() if any(paths) else None
    path = Path(labels.labels).expanduser()
    added = labelled(collection.columns, path, files)
    runs: dict[str, Role] = {name: "run" for name in added if is_run_word(name)}
    return collection.with_columns(MemberTable(added, runs))


def collection_of(source: Any, options: Mapping[str, Any]) -> Collection:
    """From file names, arrays or a collection, read with the options of `SETTINGS`."""
    given = {p.name: options[p.name] for p in parameters_in(*SETTINGS) if p.name in options}
    if isinstance(source, Collection) and not given.keys() - {"seed"}:
        return source
    groups: Any = [settings_from(group, given) for group in SETTINGS]
    names = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(source, Collection):
        collection = replace(source, provenance=Provenance())
    elif isinstance(names, list | tuple) and all(isinstance(n, str | os.PathLike) for n in names):
        collection = open_inputs([os.fspath(name) for name in names], groups[0])
    else:
        collection = collection_in_memory(source, groups[0])
    return prepared(collection, *groups)


def reopened(used: Mapping[str, Any], saved: Columns | None = None) -> Collection:
    """The files that a result's provenance names, read as they were then, but for their labels.

    saved: the result's member columns. The members are put in its order, which differs where an
    earlier release sorted the files otherwise. It is an error if they are not the same members.
    """
    fields = collection_of(used["file_names"], {**used, "labels": ""})
    if saved is None:
        return fields
    now = fields.columns
    if len(fields) == len(saved["MemberId"]):
        rows = np.arange(len(fields))
        if "File" in saved and "File" in now and not np.array_equal(saved["File"], now["File"]):
            rows[np.argsort(saved["File"], kind="stable")] = np.argsort(now["File"], kind="stable")
        telling = [name for name in ("File", "CropX", "CropY") if name in saved and name in now]
        if all(np.array_equal(saved[name], now[name][rows]) for name in telling):
            return fields.take(rows).with_columns({"MemberId": saved["MemberId"]})
    raise AtlasError("The input files have changed since this map was made.")


@takes(*SETTINGS)
def read_fields(*inputs: Any, **options: Any) -> Collection:
    """Open files, folders, patterns or xarray DataArrays as a collection, to be read in batches.

    Its `columns` are the member table, `field(row)` reads one member, and `geometry(row)` says
    where that lies.

    >>> import numpy as np, morse_atlas as ma
    >>> for step in (5, 10):
    ...     np.save(f"flow_{step}.npy", np.zeros((4, 6)))
    >>> fields = ma.read_fields("flow_*.npy")
    >>> fields.columns["Time"].tolist(), fields.field(0).shape
    ([5, 10], (4, 6))
    """
    return collection_of(inputs[0] if len(inputs) == 1 else inputs, options)
