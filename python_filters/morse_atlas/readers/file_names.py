"""Which files the cells of a table name, with or without their folders and suffixes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from morse_atlas.core.tables import Columns, is_text

Spelling = tuple[str, ...]

_SUFFIX = re.compile(r"(?<=.)(\.ome|\.nii)?\.[a-z][a-z0-9]{0,5}$")


def has_suffix(name: str) -> bool:
    return bool(_SUFFIX.search(name.lower()))


def paths_in(members: Columns) -> list[str]:
    """Return each member's path, as far as its Source and File tell it."""
    parts = [members[n] for n in ("Source", "File") if n in members and is_text(members[n])]
    paths = ("/".join(filter(None, member)) for member in zip(*parts, strict=True))
    return [re.sub(r"[^/]*\*[^/]*/", "", path) for path in paths]


class FileNames:
    """Finds the fullest spelling that a file's path and a cell have in common.

    >>> ours, theirs = FileNames(["a/s1.npy", "b/s1.npy"]).matched([r"C:\\data\\b\\S1"])
    >>> [spelling == theirs[0] for spelling in ours]
    [False, True]
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        self._spellings = {path: _spellings(path) for path in {*paths}}
        self._owners = Counter(s for found in self._spellings.values() for s in found)

    def matched(self, cells: Sequence[str]) -> tuple[list[Spelling], list[Spelling]]:
        """Return a spelling for each path and cell, which is empty where nothing matches."""
        of_cell = {cell: self._named_by(cell) for cell in {*cells}}
        named = {*of_cell.values()}
        of_path = {
            path: next((spelling for spelling in found if spelling in named), ())
            for path, found in self._spellings.items()
        }
        return [of_path[path] for path in self.paths], [of_cell[cell] for cell in cells]

    def _named_by(self, cell: str) -> Spelling:
        spellings = _spellings(cell)
        best = next((spelling for spelling in spellings if spelling in self._owners), ())
        # run3/s1 is neither run1/s1 nor run2/s1.
        return () if self._owners[best] > 1 and len(best) < len(spellings[0]) else best


def _spellings(path: str) -> list[Spelling]:
    """Return the ends of a path, the longest first, each exact and then looser."""
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    parts = [part for part in path.split("/") if part.strip(".")]
    if not parts:
        return []
    *folders, name = (part.casefold() for part in parts)
    stem = _SUFFIX.sub("", name)
    # A spreadsheet turns 007 into 7.
    names = parts[-1], name, stem, stem.lstrip("0") or "0" if stem.isdigit() else stem
    return [(*folders[k:], name) for k in range(len(parts)) for name in dict.fromkeys(names)]
