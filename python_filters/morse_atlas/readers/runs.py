"""The order of opened files, and the columns that say which run and which step each one is.

What a pattern or an index says comes first, then what a file stores, then the number in its name.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.restarts import continuations, span_of
from morse_atlas.core.fields.times import synchronise
from morse_atlas.core.members import PLACE, STANDARD_ROLES, Role
from morse_atlas.readers.indexes import Entry
from morse_atlas.readers.numbering import Count, is_run_word, numbers_in
from morse_atlas.readers.patterns import PATTERN_COLUMNS
from morse_atlas.readers.series import Series, pattern_of, stem_of

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
# What can tell runs apart, the widest first. All but stated runs may also continue one another.
_DIVISIONS = ("run", "folder", "family", "file")


@dataclass(eq=False)
class File:
    """An entry of a series with the stacks that it holds, and what has been found out about it."""

    entry: Entry
    stacks: Sequence[Stack]
    series: Series
    source: str
    keys: dict[str, Any] = field(default_factory=dict)  # Its part in each of the divisions.
    run: Any = ""
    is_counted: bool = False  # Its time is only the number in its name.

    @property
    def telling(self) -> Path:
        return self.entry.telling or self.entry.path

    @property
    def is_series(self) -> bool:
        return len({time for s in self.stacks for time in s.columns.get("Time", ())}) > 1

    def describe(self, columns: dict[str, Any], roles: Mapping[str, Role]) -> None:
        """Where one of its own axes has the name of a column, that gets an underscore."""
        for stack, name in product(self.stacks, reversed(columns)):
            stack.describe({(free := name + "_" * (name in stack.columns)): columns[name]})
            stack.roles[free] = roles.get(name) or STANDARD_ROLES.get(name, "label")

    def set_time(self, time: Any, units: str) -> None:
        for stack in self.stacks:
            stack.set_time(time, units)


def arranged(files: list[File], slices_are_time: bool, other_sources: int = 0) -> list[Stack]:
    """Return all files' stacks in the members' order, with their Source, Run, File and Time."""
    for file in files:
        said, index = dict(file.entry.columns), file.series.index
        if (time := said.pop("Time", None)) is not None and not file.is_series:
            file.set_time(time, index.time_units)
        file.keys["run"] = "" if file.series.is_listed else said.pop("Run", "")
        file.describe(said, index.roles)
    synchronise(_stacks(files))
    files = [file for family in _families(files) for file in _read_names(family, slices_are_time)]
    synchronise([stack for stack in _stacks(files) if "Date" not in stack.columns])
    files = _in_runs(files, _DIVISIONS)
    runs, sources = {file.run for file in files}, {file.source for file in files}
    roles = {s.roles.get(n) or STANDARD_ROLES.get(n) for s in _stacks(files) for n in s.columns}
    # Fields with no time and no parts are independent of each other wherever they lie.
    has_runs = len(runs) > 1 and roles & {"time", *PLACE}
    shown = {"Source": len(sources) + other_sources > 1, "File": len(files) > 1}
    is_stated = "Run" in files[0].entry.columns and not files[0].series.is_listed
    shown["Run"] = bool(has_runs) or is_stated
    splits_runs = len({(file.run, file.source) for file in files}) > len(runs)
    source: Role = "identity" if splits_runs else "run"
    for file, name in zip(files, _names([file.entry.path for file in files]), strict=True):
        known = {"Source": file.source, "Run": file.run, "File": name}
        file.describe({n: known[n] for n in known if shown[n]}, {"Source": source})
    return _stacks(files)


def _stacks(files: Iterable[File]) -> list[Stack]:
    return [stack for file in files for stack in file.stacks]


def _names(paths: Sequence[Path]) -> list[str]:
    """Return the paths' own names or, if two share one, their parts below the common folder."""
    if len({path.name for path in paths}) == len({*paths}):
        return [path.name for path in paths]
    shared = os.path.commonpath(paths)
    return [path.relative_to(shared).as_posix() for path in paths]


def _families(files: list[File]) -> list[list[File]]:
    """Group the files of each index, and those of a folder whose names differ only in numbers."""
    homes = [f.series.folder if f.series.is_listed else f.telling.parent for f in files]
    found: dict[Any, list[File]] = {}
    for file, folder in zip(files, _names(homes), strict=True):
        said = file.entry.columns
        labels = [str(said[name]) for name in said if name not in PATTERN_COLUMNS.values()]
        name = " ".join([*labels, pattern_of(file.telling)])
        file.keys |= {"folder": folder, "family": file.source if file.series.is_listed else name}
        found.setdefault((file.source, *file.keys.values()), []).append(file)
    for file, *others in found.values():
        if not (others or file.series.is_listed or file.entry.columns):
            file.keys["family"] = file.entry.path.name
    return [*found.values()]


def _read_names(files: list[File], slices_are_time: bool) -> list[File]:
    """Put the files of one family in order, with what the numbers in their names say."""
    if files[0].series.is_listed or len(files) == 1:
        for file in (file for file in files if "Time" not in file.entry.columns):
            file.keys["file"] = stem_of(file.entry.path)
        return files
    counts, step = _numbers(files, slices_are_time)
    is_stored, first = _store_their_times(files, step), files[0]
    named = [count for count in counts if count.role == "run"]
    parts = [count for count in counts if count.role in ("level", "channel") and count is not step]
    # A number that follows from the step, as a frame's number does from its time, tells nothing.
    times = step.values if step else [file.entry.columns.get("Time") for file in files]
    rest = [count for count in counts if count.role in ("time", "")]
    rest = [c for c in rest if len({*zip(c.values, times, strict=True)}) > len({*times})]
    order = [*named, *rest, *filter(None, [step]), *parts]
    rows = sorted(range(len(files)), key=lambda k: [count.values[k] for count in order])
    # Nor do numbers that count the parts of a run, whose stored times then follow their order.
    starts = [(_part(named, k), span_of(files[k].stacks)) for k in rows if is_stored and rest]
    if starts and all(a != b or early <= late for (a, early), (b, late) in pairwise(starts)):
        rest = [] if len({*starts}) > len({*times}) else rest
    stand_alone = not (_are_flat(files) or is_stored or (step and step.role))
    if doubt := next((count.doubt for count in counts if count.doubt and not is_stored), ""):
        raise _needs_pattern(first, f"{doubt} in these names may be one number or two")
    if rest and (rest[0].word or rest[1:] or named):
        number = f"{rest[0].word}{rest[0].values[0]}"
        raise _needs_pattern(first, f"{number} in these names may count runs, or parts of one")
    if stand_alone and step and first.stacks[0].geometries[1:] and not slices_are_time:
        raise _needs_pattern(first, "With volumes off, these volumes may be runs or steps")
    named += rest
    gives_times = not (stand_alone or is_stored or any(file.is_series for file in files))
    for count in parts:
        ranks = np.unique(count.values, return_inverse=True)[1]
        for file, value, rank in zip(files, count.values, ranks, strict=True):
            file.describe({"Slice": rank} if count.role == "level" else {"Channel": value}, {})
    for k, file in enumerate(files):
        file.keys["run"] = _joined(file.keys["run"], _part(named, k))
        if step and gives_times:
            file.set_time(step.values[k], step.units)
            file.is_counted = not step.units
        elif step:
            file.keys["file"] = stem_of(file.entry.path) if step.units else step.values[k]
        if stand_alone and not parts:
            home = Path(file.source) if file.series.is_folder else Path(file.source).parent
            file.source = str(home / file.entry.path.name)
    return [files[k] for k in rows]


def _needs_pattern(file: File, doubt: str) -> AtlasError:
    return AtlasError(
        f"{file.entry.path}: {doubt}. Give a pattern that says which, with {{run}}, {{time}},"
        " {level} or {channel} for each number."
    )


def _joined(outer: Any, inner: Any) -> Any:
    return inner if outer == "" else outer if inner == "" else f"{outer} {inner}"


def _are_flat(files: Sequence[File]) -> bool:
    return all(stack.shape[0] == 1 for stack in _stacks(files))


def _numbers(files: Sequence[File], slices_are_time: bool) -> tuple[list[Count], Count | None]:
    """Return the numbers in the files' names, and the one that counts steps, if any does."""
    counts = numbers_in([stem_of(file.telling) for file in files])
    are_pictures = files[0].entry.path.suffix.lower() in _PICTURES and _are_flat(files)
    if are_pictures and [count.role for count in counts] == [""] and not files[0].stacks[0].clock:
        counts = [counts[0]._replace(role="level", doubt="")]
    roles = ["level"] * (slices_are_time and _are_flat(files)) + ["", "time"]
    steps = [c for c in counts if c.role in roles and "Time" not in files[0].entry.columns]
    steps.sort(key=lambda c: (c.units, c.word in ("t", "time"), roles.index(c.role)))
    return counts, steps[-1] if steps else None


def _store_their_times(files: Sequence[File], step: Count | None) -> bool:
    """One time for all is a placeholder if it is 0, or if the names say that they differ."""
    if not all(stack.clock for stack in _stacks(files)):
        return False
    first, last = span_of(_stacks(files))
    return not (step and first == last and (first == 0 or step.role == "time"))


def _part(counts: Sequence[Count], file: int) -> Any:
    """Return a single number as itself, and several as text such as "re100 seed2"."""
    words = " ".join(f"{count.word}{count.values[file]}" for count in counts)
    return counts[0].values[file] if len(counts) == 1 else words


def _in_runs(files: list[File], divisions: Sequence[str]) -> list[File]:
    """Name the run of each file. Parts that continue one another are put in order of time."""
    if not divisions or (len(files) == 1 and divisions != _DIVISIONS):
        return files
    division, parts = divisions[0], dict[Any, list[File]]()
    for file in files:
        parts.setdefault(file.keys.get(division, ""), []).append(file)
    groups = [_in_runs(part, divisions[1:]) for part in parts.values()]
    if len(groups) > 1 and division != "run" and _continue(groups, division):
        return [*chain(*sorted(groups, key=lambda group: span_of(_stacks(group))))]
    # A family is named without its suffix and its last number.
    bare = [re.sub(r"[-_. *#]*\.\w+$", "", n) if division == "family" else n for n in parts]
    names = bare if len({*bare} - {""}) == len(bare) else parts
    for name, group in zip(names, groups, strict=True):
        if name != "" and (len(groups) > 1 or division == "run"):
            for file in group:
                file.run = _joined(name, file.run)
    # The files of each group take that group's places, so that the order of the inputs is kept.
    queues = dict(zip(parts, map(iter, groups), strict=True))
    return [next(queues[file.keys.get(division, "")]) for file in files]


def _continue(groups: Sequence[Sequence[File]], division: str) -> bool:
    files = [file for group in groups for file in group]
    # Files with unrelated names must at least share a grid, and no name may call them runs.
    grids = {group[0].stacks[0].shape[1:] for group in groups if division in ("folder", "family")}
    is_named = division == "folder" and is_run_word(files[0].keys[division].rstrip("0123456789-_"))
    if len(grids) > 1 or is_named or any(file.is_counted for file in files):
        return False
    firsts = [group[0].stacks[0] for group in groups]
    levels = {str([s.columns[n][0] for n in s.roles if s.roles[n] == "level"]) for s in firsts}
    if division == "file" and len(levels) == len(groups):  # Each holds a level of the one run.
        return True
    follow = continuations([*map(_stacks, groups)])
    if division == "file" and any(follow) and not all(follow) and any(f.is_series for f in files):
        raise _needs_pattern(files[0], "Some of these files continue one another, and some overlap")
    return any(follow) if division == "file" else all(follow)  # A restart repeats numbered steps.
