"""The order of opened files, and the columns that say which run and which step each one is.

A time that an index lists comes first, then one that the file stores, then the number in its name.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted, ns

from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.times import DAYS, synchronise
from morse_atlas.readers.formats import vtk_files
from morse_atlas.readers.indexes import SUFFIXES, Entry
from morse_atlas.readers.numbering import Count, Numbering, is_run_word, numbering_of
from morse_atlas.readers.series import Series, pattern_of

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
_CAMERA_ANGLES = ("phi", "theta")  # As the Cinema specification names them.


@dataclass
class File:
    """An entry of a series with the stacks that it holds, and what has been found out about it."""

    entry: Entry
    stacks: list[Stack]
    source: str
    run: Any = ""
    is_counted: bool = False  # Its time is only the number in its name.

    @property
    def is_timed(self) -> bool:
        return all(stack.clock for stack in self.stacks)

    def varies_in(self, column: str) -> bool:
        found = [stack.columns[column] for stack in self.stacks if column in stack.columns]
        return sum(map(len, found)) > 1 and len(np.unique(np.concatenate(found))) > 1

    def describe(self, **columns: Any) -> None:
        for stack in self.stacks:
            stack.describe(columns)

    def set_time(self, time: Any, units: str = "") -> None:
        for stack in self.stacks:
            stack.columns = {n: c for n, c in stack.columns.items() if n not in ("Time", "Date")}
            stack.clock = units, ""
        self.describe(Time=time)


def arranged(
    opened: Sequence[tuple[Series, list[File]]], slices_are_time: bool, sources_before: int = 0
) -> list[Stack]:
    """The stacks of all files in the members' order, with the columns Source, Run, File and Time.

    sources_before: how many other sources the collection has.
    """
    for series, files in opened:
        if series.is_listed:
            _label_listed(series, files)
    synchronise(_stacks([file for _, files in opened for file in files]))
    ordered = [
        files if series.is_listed else _label_loose(series, files, slices_are_time)
        for series, files in opened
    ]
    everything = list(chain(*ordered))
    synchronise([stack for stack in _stacks(everything) if "Date" not in stack.columns])
    is_one_run = len(ordered) > 1 and _continue(ordered)
    if len(ordered) > 1 and not is_one_run:
        for name, files in zip(_run_names([s for s, _ in opened], ordered), ordered, strict=True):
            _prefix_runs(files, name)
    has_runs = len({file.run for file in everything}) > 1
    has_sources = len({file.source for file in everything}) + sources_before > 1
    for file in everything:
        source = {"Source": file.source} if has_sources else {}
        file.describe(**source, **{"Run": file.run} if has_runs else {})
        for stack in file.stacks if is_one_run else ():
            stack.roles["Source"] = "identity"
    return _stacks(everything)


def _run_names(found: Sequence[Series], files: Sequence[Sequence[File]]) -> list[str]:
    """Series are named for their folders, or if they share one and have times, for their files."""
    folders = [series.folder for series in found]
    if len(set(folders)) == 1:
        are_runs = all(len(group) > 1 and group[0].is_timed for group in files)
        return [_bare(series.name) if are_runs else "" for series in found]
    shared = Path(os.path.commonpath(folders))
    return [f.name if f == shared else f.relative_to(shared).as_posix() for f in folders]


def _bare(name: str) -> str:
    """A file's name without its suffix and its last number."""
    stem = Path(name).stem
    return re.sub(r"[-_. ]*[\d.*]+$", "", stem) if Path(name).suffix not in SUFFIXES else stem


def _prefix_runs(files: Sequence[File], name: str) -> None:
    for file in files if name else ():
        file.run = f"{name} {file.run}".strip()


def _stacks(files: Sequence[File]) -> list[Stack]:
    return [stack for file in files for stack in file.stacks]


def _label_listed(series: Series, files: list[File]) -> None:
    for file in files:
        columns = dict(file.entry.columns)
        if (time := columns.pop("Time", None)) is not None and not file.varies_in("Time"):
            file.set_time(time, series.index.time_units)
        file.describe(**({"File": file.entry.path.name} if len(files) > 1 else {}) | columns)
        for stack in file.stacks:
            stack.roles |= {
                name: "level" if name in _CAMERA_ANGLES else "run" for name in series.index.places
            }


def _label_loose(series: Series, files: list[File], slices_are_time: bool) -> list[File]:
    if len(files) == 1:
        return files
    alike: dict[str, list[File]] = {}
    for file in files:
        alike.setdefault(pattern_of(series.label(file.entry.path)), []).append(file)
    ordered, loners = [], []
    # A few names that happen to differ in a number only, among many that do not, are no series.
    is_numbered = 2 * sum(len(group) == 1 for group in alike.values()) < len(files)
    for pattern in natsorted(alike):
        if is_numbered and len(alike[pattern]) > 1:
            ordered.append(_label_numbered(series, alike[pattern], slices_are_time))
        else:
            loners += alike[pattern]
    if loners:
        loners = natsorted(loners, key=lambda file: file.entry.path.stem, alg=ns.FLOAT | ns.NOEXP)
        names = [file.entry.path.stem for file in loners]
        ordered.append(_label_unnumbered(series, loners, names))
    if len(ordered) > 1 and _continue(ordered):
        ordered.sort(key=_span)
    elif len(ordered) > 1:
        for group in ordered[: -1 if loners else None]:
            _prefix_runs(group, _bare(pattern_of(group[0].entry.path.name)))
        for file in loners:
            file.run = file.entry.path.stem
    for file in files:
        file.describe(File=series.label(file.entry.path))
    return list(chain(*ordered))


def _label_numbered(series: Series, files: list[File], slices_are_time: bool) -> list[File]:
    numbering = numbering_of([series.label(file.entry.path).rpartition(".")[0] for file in files])
    order = sorted(range(len(files)), key=numbering.key)
    if not (step := numbering.step):
        return _label_unnumbered(series, files, [file.entry.path.name for file in files])
    is_timed = all(file.is_timed for file in files) and not _has_placeholders(files, step)
    if not numbering.runs and (is_timed or not _are_steps(files, numbering, slices_are_time)):
        names = [files[k].entry.path.stem if step.is_date else step.values[k] for k in order]
        return _label_unnumbered(series, [files[k] for k in order], names)
    runs: dict[Any, list[File]] = {}
    for k in order:
        file, run = files[k], numbering.run(k)
        runs.setdefault(run, []).append(file)
        file.run = run
        is_picture = file.entry.path.suffix.lower() in _PICTURES
        if is_picture and len(file.stacks) == 1 and file.stacks[0].shape[0] == 1:
            file.describe(Slice=len(runs[run]) - 1)
        if is_timed:
            continue
        if file.varies_in("Time"):
            file.source = series.name_of(file.entry.path)
        elif not is_picture or step.is_time or numbering.runs or slices_are_time:
            file.set_time(step.values[k], DAYS if step.is_date else "")
            file.is_counted = not step.is_date
            if is_picture and file.stacks[0].shape[0] == 1:
                file.stacks[0].roles["Slice"] = "identity"
    if is_timed:
        for group in runs.values():
            group.sort(key=lambda file: _span([file]))
        # Such as a year and a month.
        if _follow_on([*runs.values()]) and not any(is_run_word(c.word) for c in numbering.runs):
            for file in files:
                file.run = ""
    return list(chain(*runs.values()))


def _has_placeholders(files: list[File], step: Count) -> bool:
    """Whether all files store one and the same time, which their names show to be meaningless."""
    first, last = _span(files)
    return first == last and (step.is_time or (first == 0 and not is_run_word(step.word)))


def _are_steps(files: list[File], numbering: Numbering, slices_are_time: bool) -> bool:
    """Whether the one number in these names counts steps, and not stacks that stand alone."""
    if any(file.varies_in("Time") for file in files):
        return False
    if not any(file.varies_in("Slice") for file in files):
        return True
    is_volume = files[0].entry.path.suffix.lower() in vtk_files.SUFFIXES
    return bool(numbering.step and numbering.step.is_time) or (is_volume and not slices_are_time)


def _label_unnumbered(series: Series, files: list[File], names: Sequence[Any]) -> list[File]:
    """Files whose names give no time: parts of one run, runs, or plain members."""
    if _follow_on([[file] for file in files]):
        return sorted(files, key=lambda file: _span([file]))
    for file, name in zip(files, names, strict=True):
        if file.is_timed or file.varies_in("Time"):
            file.run = name
        elif file.varies_in("Slice"):
            file.run, file.source = name, series.name_of(file.entry.path)
    return files


def _span(files: Sequence[File]) -> tuple[float, float]:
    times = np.concatenate([stack.columns["Time"] for stack in _stacks(files)])
    return np.fmin.reduce(times, initial=np.inf, dtype=float), np.fmax.reduce(
        times, initial=-np.inf, dtype=float
    )


def _continue(groups: Sequence[Sequence[File]]) -> bool:
    """Whether files with unrelated names are one run all the same, as jan.nc and feb.nc are."""
    return len({group[0].stacks[0].shape[1:] for group in groups}) == 1 and _follow_on(groups)


def _follow_on(groups: Sequence[Sequence[File]]) -> bool:
    """Whether the groups' stored times mostly follow one another; a restart repeats a few."""
    files = list(chain(*groups))
    if not all(file.is_timed and not file.is_counted for file in files):
        return False
    spans = sorted(map(_span, groups))
    follow = [later[0] > sum(span) / 2 and later[1] > span[1] for span, later in pairwise(spans)]
    return 3 * sum(follow) >= 2 * len(follow)
