"""Which files the user means, and which of them came together."""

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
from morse_atlas.readers.field_files import FORMATS, SUFFIXES, kind_of, suffix_of
from morse_atlas.readers.formats.vtk_files import OF_PARTS
from morse_atlas.readers.indexes import Entry, Index
from morse_atlas.readers.numbering import NUMBER, numbers_in
from morse_atlas.readers.patterns import PLACEHOLDER, index_by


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


def stem_of(path: Path) -> str:
    return path.name[: len(path.name) - len(suffix_of(path))]


def pattern_of(path: Path) -> str:
    """Return a file's name with a star for each number."""
    return NUMBER.sub("*", stem := stem_of(path)) + path.name[len(stem) :]


def series_in(names: Sequence[str]) -> list[Series]:
    groups: dict[tuple[str, str], list[Path]] = {}
    for name in names:
        whole = Path(os.path.abspath(Path(name).expanduser()))  # noqa: PTH100 (links keep names)
        if PLACEHOLDER.search(name) and not whole.exists():
            groups["", whole.as_posix()] = _matches(name, whole)
            continue
        for path in [whole] if whole.exists() else _matches(name, whole):
            is_folder = path.is_dir() and not kind_of(path)
            stands_alone = is_folder or path.suffix.lower() in indexes.SUFFIXES
            own = path.name if stands_alone else pattern_of(path)
            groups.setdefault((os.path.dirname(path), own), []).append(path)  # noqa: PTH120
    found = []
    for (folder, pattern), files in groups.items():
        if not folder:
            home = Path(os.path.commonpath([file.parent for file in files]))
            found.append(Series(Path(pattern).name, home, index_by(pattern, files)))
        elif files[0].suffix.lower() in indexes.SUFFIXES:
            found.append(_listed(files[0]))
        elif not files[0].is_dir() or kind_of(files[0]):
            name = pattern if files[1:] else files[0].name
            found.append(Series(name, Path(folder), Index([*map(Entry, files)])))
        elif inside := [*_below(files[0], 2, False)] or [*_below(files[0], 2, True)]:
            found += inside
        else:
            raise AtlasError(f"{files[0]}: It holds no file of fields. Name the files outright.")
    return _named_apart(_one_step_each(found) or found)


def _matches(name: str, pattern: Path) -> list[Path]:
    wild = PLACEHOLDER.sub("?*", str(pattern))
    if not (matches := sorted(glob.glob(wild, recursive=True))):  # noqa: PTH207
        raise AtlasError(f"{name}: There is no such file.")
    if not (inputs := _without_outputs([*map(Path, matches)])):
        raise AtlasError(f"{name}: It matches only what Morse Atlas wrote. Name the files.")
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


def _listed(path: Path) -> Series:
    return Series(path.name, path.parent, indexes.read_index(path, SUFFIXES), is_listed=True)


def _below(folder: Path, depth: int, looks_closer: bool) -> Iterator[Series]:
    """Yield a folder's indexes, or else its files, or else those of the folders in it.

    looks_closer: text and files without a known suffix count too. Beside others they are notes.
    """
    contents = [folder] if folder.suffix.lower() == ".cdb" else _contents(folder)
    kinds = {path: kind_of(path) if looks_closer else suffix_of(path) for path in contents}
    files = [own for own in contents if kinds[own] and "text" not in FORMATS.get(kinds[own], "")]
    files = files or [path for path in contents if kinds[path] and looks_closer]
    files = [path for path in files if kinds[path].startswith(OF_PARTS)] or files
    found = {kinds[path].replace("jpeg", "jpg").replace("tiff", "tif") for path in files}
    if listings := [p for p in contents if p == folder or p.suffix.lower() in indexes.SUFFIXES]:
        # An index of each kind is the same series twice.
        listings = [path for path in listings if path.suffix == ".pvd"] or listings
        yield from map(_listed, natsorted(listings, key=str))
    elif len(found) > 1:
        mixed = listing(sorted(found))
        raise AtlasError(f"{folder}: It holds files of the kinds {mixed}. Give a pattern.")
    elif files:
        files = natsorted(files, key=stem_of, alg=ns.FLOAT | ns.NOEXP)
        yield Series(folder.name, folder, Index([*map(Entry, files)]), is_folder=True)
    elif depth:
        for inner in natsorted(filter(Path.is_dir, contents), key=str, alg=ns.FLOAT | ns.NOEXP):
            yield from _below(inner, depth - 1, looks_closer)


def _one_step_each(found: Sequence[Series]) -> list[Series]:
    """Make series of folders that are named for a time and hold one file, such as 0.5/p.vtk."""
    if len(found) < 2 or any(s.is_listed or s.index.roles or s.index.entries[1:] for s in found):
        return []
    groups: dict[tuple[Path, str], list[Entry]] = {}
    for path in (series.index.entries[0].path for series in found):
        pattern = f"{NUMBER.sub('*', path.parent.name)}/{pattern_of(path)}"
        telling = path.parent.with_name(f"{path.parent.name} {path.name}")
        groups.setdefault((path.parents[1], pattern), []).append(Entry(path, telling=telling))
    for entries in groups.values():
        counts = numbers_in([entry.path.parent.name for entry in entries])
        if not any(count.role == "time" or not count.word for count in counts):
            return []
    return [Series(pattern, home, Index(entries)) for (home, pattern), entries in groups.items()]


def _named_apart(found: list[Series]) -> list[Series]:
    uses = Counter(series.name for series in found)
    homes = [series.folder.parent if series.is_folder else series.folder for series in found]
    shared = os.path.commonpath(homes or [Path()])
    names = [str(home.relative_to(shared) / s.name) for s, home in zip(found, homes, strict=True)]
    named = zip(found, names, strict=True)
    return [replace(own, name=name) if uses[own.name] > 1 else own for own, name in named]
