"""Which files the user means, and which of them belong together."""

import glob
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted, ns

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.files import STAGING_PREFIX
from morse_atlas.readers import indexes
from morse_atlas.readers.formats.vtk_files import OF_PARTS
from morse_atlas.readers.indexes import Entry, Index
from morse_atlas.readers.numbering import NUMBER, numbering_of


@dataclass(frozen=True)
class Series:
    """The files of one folder, pattern or index.

    folder: where they are, or their index. is_listed: an index gives their order and times.
    """

    name: str
    folder: Path
    index: Index
    is_listed: bool = False
    is_folder: bool = False

    def label(self, file: Path) -> str:
        """A file's name, with its folder if the series spans several."""
        is_deeper = not self.is_listed and file.parent != self.folder
        return f"{file.parent.name}/{file.name}" if is_deeper else file.name

    def name_of(self, file: Path) -> str:
        """For a file that counts as a source of its own."""
        name = Path(self.name)
        return str(name / file.name if self.is_folder else name.with_name(file.name))


def pattern_of(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return NUMBER.sub("*", stem) + dot + suffix


def series_in(names: Sequence[str], suffixes: Sequence[str]) -> list[Series]:
    groups: dict[tuple[str, str], list[Path]] = {}
    for name in names:
        for path in _paths(name):
            folder, own = os.path.split(path)
            stands_alone = path.suffix.lower() in indexes.SUFFIXES or path.is_dir()
            groups.setdefault((folder, own if stands_alone else pattern_of(own)), []).append(path)
    found = []
    for (_, pattern), files in groups.items():
        if files[0].is_dir():
            found += _in_folder(files[0], suffixes)
        elif files[0].suffix.lower() in indexes.SUFFIXES:
            found.append(_listed(files[0], suffixes))
        else:
            found.append(_loose(pattern if files[1:] else files[0].name, files[0].parent, files))
    return _named_apart(_one_step_each(found) or found)


def _paths(name: str) -> list[Path]:
    path = Path(os.path.abspath(Path(name).expanduser()))  # noqa: PTH100 (links keep their names)
    if path.exists():
        return [path]
    if not (matches := sorted(glob.glob(str(path), recursive=True))):  # noqa: PTH207
        raise AtlasError(f"{name}: There is no such file.")
    if not (inputs := _without_outputs([*map(Path, matches)])):
        raise AtlasError(
            f"{name}: It matches only what Morse Atlas wrote. Name the files outright."
        )
    return natsorted(inputs, key=str) if len({path.parent for path in inputs}) > 1 else inputs


def _outputs_in(folder: Path) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        record = json.loads((folder / "settings.json").read_bytes())
        if record["format"].startswith("Morse Atlas"):
            return [*record["files"], "settings.json"]
    return []


def _without_outputs(paths: Sequence[Path]) -> list[Path]:
    """A map may lie among its inputs, and the next run must not take it for one of them."""
    folders = [os.path.split(path)[0] for path in paths]
    outputs = {folder: _outputs_in(Path(folder)) for folder in set(folders)}
    return [
        path
        for path, folder in zip(paths, folders, strict=True)
        if path.name not in outputs[folder]
        and STAGING_PREFIX not in str(path)
        and not (path.is_dir() and _outputs_in(path) and not _contents(path))
    ]


def _contents(folder: Path) -> list[Path]:
    return _without_outputs([path for path in folder.iterdir() if not path.name.startswith(".")])


def _loose(name: str, folder: Path, files: Sequence[Path]) -> Series:
    return Series(name, folder, Index([*map(Entry, files)]))


def _listed(path: Path, suffixes: Sequence[str]) -> Series:
    return Series(path.name, path.parent, indexes.read_index(path, suffixes), is_listed=True)


def _in_folder(folder: Path, suffixes: Sequence[str]) -> list[Series]:
    if found := list(_series_below(folder, suffixes, depth=2)):
        return found
    raise AtlasError(f"{folder}: It holds no file of fields. Name the files, or give a pattern.")


def _series_below(folder: Path, suffixes: Sequence[str], depth: int) -> Iterator[Series]:
    """A folder's indexes, or else its files, or else those of the folders in it."""
    if folder.suffix.lower() == ".cdb":
        yield _listed(folder, suffixes)
        return
    contents = _contents(folder)
    files = [path for path in contents if path.suffix.lower() in suffixes and not path.is_dir()]
    files = [path for path in files if path.suffix.lower().startswith(OF_PARTS)] or files
    kinds = {path.suffix.lower().replace("jpeg", "jpg").replace("tiff", "tif") for path in files}
    if listings := [path for path in contents if path.suffix.lower() in indexes.SUFFIXES]:
        # An index of each kind is the same series twice.
        listings = [path for path in listings if path.suffix == ".pvd"] or listings
        yield from (_listed(path, suffixes) for path in natsorted(listings, key=str))
    elif len(kinds) > 1:
        raise AtlasError(
            f"{folder}: It holds files of the kinds {listing(sorted(kinds))}. Name the files, or"
            " give a pattern."
        )
    elif files:
        yield replace(_loose(folder.name, folder, files), is_folder=True)
    elif depth:
        for inner in natsorted(filter(Path.is_dir, contents), key=str, alg=ns.FLOAT | ns.NOEXP):
            yield from _series_below(inner, suffixes, depth - 1)


def _one_step_each(found: Sequence[Series]) -> list[Series]:
    """Folders that are named for a time and hold one file each, such as 0.5/p.vtk, as series."""
    if len(found) < 2 or any(s.is_listed or len(s.index.entries) > 1 for s in found):
        return []
    groups: dict[tuple[Path, str], list[Path]] = {}
    for path in (series.index.entries[0].path for series in found):
        pattern = pattern_of(f"{path.parent.name}/{path.name}")
        groups.setdefault((path.parents[1], pattern), []).append(path)
    for files in groups.values():
        step = numbering_of([file.parent.name for file in files]).step
        if not step or (step.word and not step.is_time):
            return []
    return [_loose(pattern, folder, files) for (folder, pattern), files in groups.items()]


def _named_apart(found: list[Series]) -> list[Series]:
    uses = Counter(series.name for series in found)
    homes = [series.folder.parent if series.is_folder else series.folder for series in found]
    shared = os.path.commonpath(homes or [Path()])
    return [
        replace(series, name=str(home.relative_to(shared) / series.name))
        if uses[series.name] > 1
        else series
        for series, home in zip(found, homes, strict=True)
    ]
