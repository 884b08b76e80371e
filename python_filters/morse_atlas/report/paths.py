"""Takes the folders of the user's machine out of whatever a report shows."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from morse_atlas.core.fields.settings import READING
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.parameters import parameters_in
from morse_atlas.core.tables import Columns, is_text

_FILE_COLUMNS = ("File", "Source")  # Readers fill these with paths. All others are users' text.
_FILE_SETTINGS = {p.name for p in parameters_in(*READING, EncoderSettings) if p.picks == "file"}
_ROOT = r"(?:(?:~|file:)?/+|[A-Za-z]:[/\\]+|\\{2,})"
_FOLDERS_IN_TEXT = re.compile(rf"(?<![^\s'\"(=]){_ROOT}(?:[^\s/\\'\"]+[/\\]+)+(?=\S)")
_PART = re.compile(r"[^/\\]+")
_WILDCARD = re.compile(r"[*?{\[]")


class Redactor:
    """Shortens paths, and remembers the folders that it cut off, to cut them from sentences too.

    >>> redactor = Redactor()
    >>> redactor.names(["/my data/run1/a.vti", "/my data/run2/a.vti"])
    ['run1/a.vti', 'run2/a.vti']
    >>> redactor.inputs(["/my data/run_{run}/t_{time}.vti"])
    ['run_{run}/t_{time}.vti']
    >>> redactor.text("/my data/run1/a.vti and /opt/b.csv are in m/s.")
    'run1/a.vti and b.csv are in m/s.'
    """

    def __init__(self) -> None:
        self._folders: set[str] = set()
        self._labels: set[str] = set()

    def names(self, paths: Sequence[str], least: int = 1) -> list[str]:
        """Return the last parts of each path: as few as tell them all apart, from `least` on."""
        starts = [[part.start() for part in _PART.finditer(path)] or [0] for path in paths]
        cuts = [0] * len(paths)
        for depth in range(least, max(map(len, starts), default=0) + 1):
            cuts = [own[-min(depth, len(own))] for own in starts]
            if len({path[cut:] for path, cut in zip(paths, cuts, strict=True)}) == len({*paths}):
                break
        self._folders |= {path[:cut] for path, cut in zip(paths, cuts, strict=True) if cut > 1}
        return [path[cut:] for path, cut in zip(paths, cuts, strict=True)]

    def inputs(self, paths: Sequence[str]) -> list[str]:
        """The same for a command, which also needs whole patterns, and folders that differ."""
        parts = [_PART.findall(path) for path in paths]
        wild = [len(own) - k for own in parts for k, p in enumerate(own) if _WILDCARD.search(p)]
        least = max(wild, default=1)
        # The folders of files tell their runs apart. An input with no suffix is itself a folder.
        folders = [(*own[:-1], "" if "." in own[-1] else own[-1]) for own in parts]
        while len({folder[-least:] for folder in folders}) < len({*folders}):
            least += 1
        return self.names(paths, least)

    def text(self, text: str) -> str:
        for folder in sorted(filter(text.__contains__, self._folders), key=len, reverse=True):
            text = re.sub(rf"(?<![\w/\\]){re.escape(folder)}", "", text)
        return _FOLDERS_IN_TEXT.sub(lambda folder: folder[0] * (folder[0] in self._labels), text)

    def table(self, columns: Columns) -> MemberTable:
        shortened = {}
        for name in (name for name, column in columns.items() if is_text(column)):
            values, codes = np.unique(columns[name].astype(str), return_inverse=True)
            if name in _FILE_COLUMNS:
                shortened[name] = np.array(self.names(values.tolist()), str)[codes]
            else:
                self._labels.update(_FOLDERS_IN_TEXT.findall(" ".join(values)))
        return MemberTable(columns) | shortened

    def setting(self, name: str, value: Any) -> Any:
        if name == "file_names":
            return self.inputs(value)
        if isinstance(value, list | tuple):
            return [self.setting(name, part) for part in value]
        if not isinstance(value, str):
            return value
        if name not in (*_FILE_SETTINGS, "file_name"):
            return self.text(value)
        # A file in a folder of the inputs keeps its place among them.
        beside = (value[len(folder) :] for folder in self._folders if value.startswith(folder))
        return min(beside, key=len, default=None) or self.names([value])[0]
