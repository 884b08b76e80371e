"""Files, folders, patterns and arrays as one collection."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.crops import cropped
from morse_atlas.core.fields.in_memory import collection_in_memory
from morse_atlas.core.fields.means import MEANS_FILE, Means
from morse_atlas.core.fields.restarts import without_repeats
from morse_atlas.core.fields.settings import (
    READING,
    AnomalySettings,
    CropSettings,
    FieldSettings,
    LabelSettings,
)
from morse_atlas.core.fields.times import START, slices_as_time
from morse_atlas.core.fields.volumes import as_volumes
from morse_atlas.core.members import PLACE, MemberTable, with_independent_members
from morse_atlas.core.migration import readings
from morse_atlas.core.parameters import AUTO, parameters_in, settings_from, takes
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import filtered_by, log, progress
from morse_atlas.core.tables import Columns, is_text
from morse_atlas.readers.field_files import Opener
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.generated import generated
from morse_atlas.readers.reopening import CHANGED, Turned, in_saved_order
from morse_atlas.readers.runs import File, arranged
from morse_atlas.readers.series import series_in

SETTINGS = READING


def open_inputs(
    names: Sequence[str], settings: FieldSettings, as_stored: bool = False
) -> Collection:
    """Open files. With `as_stored`, nothing is inferred of their runs and their order."""
    if not names:
        raise AtlasError("No file is given. Name files, a folder or a pattern.")
    made = {name: stack for name in names if (stack := generated(name))}
    found = series_in([name for name in names if name not in made])
    entries = [(series, entry) for series in found for entry in series.index.entries]
    opener, files = Opener(), []
    with _each_message_once():
        for series, entry in entries:
            files.append(File(entry, opener.stacks(entry, settings), series, series.name))
            progress("Opening files", len(files), len(entries))
    stacks = [stack for file in files for stack in file.stacks]
    if files and not as_stored:
        stacks = arranged(files, settings.slices_are_time, len(made))
    for name, stack in made.items() if stacks or len(made) > 1 else ():
        stack.describe({"Source": name})
    collection = Collection.of([*made.values(), *stacks])
    if files and not as_stored:
        are_timelines = all(series.is_listed and series.name[-4:] != ".cdb" for series in found)
        collection = without_repeats(collection, are_timelines)
        collection = as_volumes(collection, settings.spacing_z) if settings.volumes else collection
        log.info(_summary_of_reading(collection, settings))
    paths = [n if n in made else str(Path(n).expanduser().absolute()) for n in names]
    return replace(collection, provenance=Provenance().after("fields", {"file_names": paths}))


def _each_message_once() -> AbstractContextManager[None]:
    """The files of a series all have the same to tell."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        known = len(seen)
        seen.add(record.getMessage())
        return len(seen) > known

    return filtered_by(is_new)


def _summary_of_reading(collection: Collection, settings: FieldSettings) -> str:
    """Return one line on the members, their runs and other places, and their times."""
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
    members = _counted(len(collection), "volume" if collection.dimensions == 3 else "field")
    read = f"Read {members} from {_counted(len(files), 'file')}"
    read = f"{read}: {', '.join(told)}." if told else f"{read}."
    is_settled = settings.volumes or settings.slices_are_time
    levels = [] if is_settled else columns.without(START).named("level")
    is_sliced = any(len(np.unique(columns[name])) > 2 for name in levels)
    return read + " If these are the slices of volumes, --volumes takes each whole." * is_sliced


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def prepared(
    collection: Collection, options: Mapping[str, Any], means: Means | None = None
) -> Collection:
    """Crop and label a collection and subtract its means, wherever the fields came from.

    options: those of `SETTINGS`, and mask_value. means: stored ones, in the place of its own.
    """
    given = dict(options)
    fields, crops = settings_from(FieldSettings, given), settings_from(CropSettings, given)
    labels = settings_from(LabelSettings, given)
    collection = as_volumes(collection, fields.spacing_z) if fields.volumes else collection
    collection = cropped(slices_as_time(collection.wrapped(fields.periodic), fields), crops)
    if not {*collection.columns.named("run")} > {"Source"}:  # Else each source has its own runs.
        roles = with_independent_members(collection.columns.roles)
        collection = collection.with_columns(MemberTable({}, roles))
    used = fields.as_dict() | crops.as_dict() | labels.as_dict() | stated_by(collection)
    collection = replace(collection, provenance=collection.provenance.after("fields", used))
    if labels.labels:
        collection = _labelled(collection, Path(labels.labels).expanduser())
    return _less_means(collection, options, means)


def stated_by(collection: Collection) -> dict[str, Any]:
    """Return the name and the units of the fields, as far as all of them agree."""
    stacks = collection.stacks
    stated: dict[str, set[Any]] = {
        "time_units": {stack.clock[0] for stack in stacks if stack.clock},
        "length_units": {stack.length_units for stack in stacks},
        "field_units": {stack.units for stack in stacks},
        "field_name": {stack.name for stack in stacks},
        "is_spherical": {stack.geometry(0).is_spherical for stack in stacks},
    }
    return {key: values.pop() for key, values in stated.items() if len(values) == 1 and any(values)}


def _less_means(
    collection: Collection, options: Mapping[str, Any], means: Means | None
) -> Collection:
    anomalies = settings_from(AnomalySettings, dict(options))
    if means is None and anomalies.subtract_from:
        means = stored_means(Path(anomalies.subtract_from).expanduser())
        used = {"subtract_from": anomalies.subtract_from}
        collection = replace(collection, provenance=collection.provenance.after("fields", used))
    if means is None and anomalies.subtract == "none":
        return collection
    from morse_atlas.core.fields.anomalies import anomalies_of
    from morse_atlas.core.pipeline.plain_latents import plain_latents

    mask_value = options.get("mask_value", AUTO)
    return anomalies_of(collection, means or anomalies.subtract, mask_value, plain_latents)


def stored_means(folder: Path) -> Means:
    with errors_naming(path := folder / MEANS_FILE), np.load(path) as arrays:
        return Means.from_arrays(arrays)


def _labelled(collection: Collection, path: Path) -> Collection:
    from morse_atlas.readers.labels import labelled

    paths = np.array([str(stack.path or "") for stack in collection.stacks], object)
    files = paths[collection.windows["stack"]].tolist() if any(paths) else None
    return replace(collection, columns=labelled(collection.columns, path, files))


def collection_of(
    source: Any, options: Mapping[str, Any], means: Means | None = None
) -> Collection:
    """Collect file names, arrays or a collection, as `prepared` says."""
    given = {p.name: options[p.name] for p in parameters_in(*SETTINGS) if p.name in options}
    if isinstance(source, Collection):
        means = None if source.subtracted else means
        if not given.keys() - {"seed"} and means is None:
            return source
        if not given.keys() - {"seed", "subtract", "subtract_from"} and not source.subtracted:
            return _less_means(source, options, means)
    fields = settings_from(FieldSettings, given)
    names = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(source, Collection):
        collection = replace(source, provenance=Provenance())
    elif isinstance(names, list | tuple) and all(isinstance(n, str | os.PathLike) for n in names):
        collection = open_inputs([os.fspath(name) for name in names], fields)
    else:
        collection = without_repeats(collection_in_memory(source, fields))
    return prepared(collection, options, means)


def reopened(
    used: Mapping[str, Any],
    saved: Columns | None = None,
    are_the_same: Callable[[Collection], bool] = bool,
    means: Means | None = None,
) -> Collection:
    """Open the files that a provenance names as they were read then, but without labels.

    saved: the result's member columns, which the members get, in that order. It is an error if
    they are not the same members. are_the_same: judges their values, to choose among readings by.
    """
    if saved is None:
        return collection_of(used["file_names"], {**used, "labels": ""})
    opened, failures = [], []
    for options in readings(used):
        try:
            opened.append(fields := _as_saved(options, MemberTable(saved), means))
        except AtlasError as error:
            failures.append(error)
            continue
        if are_the_same(fields):
            return fields
    if not opened:
        raise failures[0]
    return opened[0]


def _as_saved(options: Mapping[str, Any], saved: MemberTable, means: Means | None) -> Collection:
    groups: Any = [settings_from(group, dict(options)) for group in SETTINGS]
    count = len(np.unique(saved["Field" if groups[1].crop else "MemberId"]))
    whole = open_inputs(options["file_names"], groups[0], as_stored=True)
    if len(whole) > count:  # A restart has replaced some.
        whole = open_inputs(options["file_names"], groups[0])
    if turn := options.get("turn"):
        whole = Collection.of([Turned(stack, *turn) for stack in whole.stacks])
    fields = prepared(in_saved_order(whole, saved), {**options, "subtract": "none"})
    corners = saved.keys() & {"CropX", "CropY", "CropZ"} if groups[1].crop else ()
    if not all(np.array_equal(saved[name], fields.columns[name]) for name in corners):
        raise AtlasError(CHANGED)
    fields = replace(fields, columns=saved.without(*saved.named("measure")))
    return _less_means(fields, options, means)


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
