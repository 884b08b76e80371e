"""Which files the user means, in which order, and which of them belong together."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from natsort import natsorted, ns

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.tables import beside
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.formats.vtk_files import pvd_steps


@dataclass(frozen=True)
class Series:
    """Files with their own columns.

    is_numbered: their names differ only in numbers. is_listed: an index file names them.
    """

    name: str
    path: Path
    files: list[tuple[Path, dict[str, Any]]]
    is_numbered: bool = False
    is_listed: bool = False

    def name_of(self, file: Path) -> str:
        """For a file that counts as a source of its own."""
        name = Path(self.name)
        return str(name / file.name if self.path.is_dir() else name.with_name(file.name))


_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def _pattern(path: Path) -> Path:
    return path.with_name(_NUMBER.sub("*", path.stem) + path.suffix)


def _in_order(paths: Sequence[Path]) -> list[Path]:
    """step_2 before step_10, and t0.25 before t0.5."""
    return natsorted(paths, key=lambda path: path.stem, alg=ns.FLOAT | ns.NOEXP)


def _loose(name: str, path: Path, files: Sequence[Path]) -> Series:
    is_numbered = len({*map(_pattern, files)}) == 1
    return Series(name, path, [(file, {}) for file in _in_order(files)], is_numbered)


def _cinema(folder: Path) -> Series:
    from morse_atlas.readers.text_tables import read_table

    columns = read_table(folder / "data.csv")
    names = next((name for name in columns if name.upper().startswith("FILE")), None)
    if names is None:
        raise AtlasError(f"{folder / 'data.csv'}: A Cinema database needs a FILE column.")
    files = columns.pop(names)
    columns = {"Time" if name.lower() == "time" else name: columns[name] for name in columns}
    columns = beside({}, columns, reserved=("MemberId", "File", "Source"))
    rows = [{name: columns[name][row] for name in columns} for row in range(len(files))]
    listed = [(folder / str(file), row) for file, row in zip(files, rows, strict=True)]
    return Series(folder.name, folder, listed, is_listed=True)


def _pvd(path: Path) -> Series:
    with blaming(path):
        return Series(path.name, path, list(pvd_steps(path)), is_listed=True)


def _folder(folder: Path, suffixes: Sequence[str]) -> Series:
    if folder.suffix == ".cdb":
        return _cinema(folder)
    visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
    if len(indexes := [path for path in visible if path.suffix == ".pvd"]) == 1:
        return _pvd(indexes[0])
    files = [path for path in visible if path.suffix.lower() in suffixes and not path.is_dir()]
    kinds = {path.suffix.lower().replace("jpeg", "jpg").replace("tiff", "tif") for path in files}
    if len(kinds) != 1:
        found = f"files of the kinds {listing(sorted(kinds))}" if kinds else "no file of fields"
        raise AtlasError(f"{folder}: It holds {found}. Name the files, or give a pattern.")
    return _loose(folder.name, folder, files)


def _paths(names: Sequence[str]) -> Iterator[Path]:
    for name in names:
        path = Path(os.path.abspath(Path(name).expanduser()))  # noqa: PTH100 (links keep their names)
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
        if not matches:
            raise AtlasError(f"{name}: There is no such file.")
        yield from matches


def series_in(names: Sequence[str], suffixes: Sequence[str]) -> list[Series]:
    groups: dict[Path, list[Path]] = {}
    for path in _paths(names):
        stands_alone = path.is_dir() or path.suffix == ".pvd"
        groups.setdefault(path if stands_alone else _pattern(path), []).append(path)
    found = []
    for pattern, (first, *others) in groups.items():
        if first.is_dir():
            found.append(_folder(first, suffixes))
        elif first.suffix == ".pvd":
            found.append(_pvd(first))
        else:
            found.append(_loose((pattern if others else first).name, pattern, [first, *others]))
    return _named_apart(found)


def _named_apart(found: list[Series]) -> list[Series]:
    uses = Counter(series.name for series in found)
    shared = Path(os.path.commonpath([series.path.parent for series in found] or [Path()]))
    return [
        replace(series, name=str(series.path.parent.relative_to(shared) / series.name))
        if uses[series.name] > 1
        else series
        for series in found
    ]
