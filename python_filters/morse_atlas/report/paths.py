"""Takes the folders of the user's machine out of whatever a report shows."""

import re
from typing import Any

import numpy as np

from morse_atlas.core.fields.settings import READING, FileSettings
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.parameters import parameters_in
from morse_atlas.core.tables import Columns, is_text

_FILE_COLUMNS = ("File", "Source", "Run")  # Readers fill these with paths, relative ones too.
_FILE_SETTINGS = {
    declared.name
    for declared in parameters_in(FileSettings, *READING, EncoderSettings)
    if declared.picks == "file"
}
_ROOT = r"(?:(?:~|file:)?/+|[A-Za-z]:[/\\]+|\\{2,})"
_ABSOLUTE = re.compile(rf"{_ROOT}[^/\\]+[/\\]")
_FOLDERS_IN_TEXT = re.compile(rf"(?<![^\s'\"(=]){_ROOT}(?:[^\s/\\'\"]+[/\\]+)+(?=\S)")
_PART = re.compile(r"[^/\\]+")


class Redactor:
    """Shortens paths, and remembers the folders that it cut off, to cut them from sentences too.

    >>> redactor = Redactor()
    >>> redactor.names(["/my data/run1/a.vti", "/my data/run2/a.vti"])
    ['run1/a.vti', 'run2/a.vti']
    >>> redactor.text("/my data/run1/a.vti and /opt/b.csv are in m/s.")
    'run1/a.vti and b.csv are in m/s.'
    """

    def __init__(self) -> None:
        self._folders: set[str] = set()

    def names(self, paths: list[str]) -> list[str]:
        """The last parts of each path: as few as tell them all apart."""
        starts = [[part.start() for part in _PART.finditer(path)] or [0] for path in paths]
        cuts = [0] * len(paths)
        for depth in range(1, max(map(len, starts), default=0) + 1):
            cuts = [own[-min(depth, len(own))] for own in starts]
            if len({path[cut:] for path, cut in zip(paths, cuts, strict=True)}) == len({*paths}):
                break
        self._folders |= {path[:cut] for path, cut in zip(paths, cuts, strict=True) if cut > 1}
        return [path[cut:] for path, cut in zip(paths, cuts, strict=True)]

    def text(self, text: str) -> str:
        for folder in sorted(filter(text.__contains__, self._folders), key=len, reverse=True):
            text = re.sub(rf"(?<![\w/\\]){re.escape(folder)}", "", text)
        return _FOLDERS_IN_TEXT.sub("", text)

    def table(self, columns: Columns) -> MemberTable:
        texts = [name for name, column in columns.items() if is_text(column) and column.ndim == 1]
        return MemberTable(columns) | {name: self._column(name, columns[name]) for name in texts}

    def setting(self, name: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.setting(name, part) for part in value]
        if not isinstance(value, str):
            return value
        return self.names([value])[0] if name in _FILE_SETTINGS else self.text(value)

    def _column(self, name: str, column: np.ndarray) -> np.ndarray:
        values, codes = np.unique(column.astype(str), return_inverse=True)
        is_path = [name in _FILE_COLUMNS or bool(_ABSOLUTE.match(value)) for value in values]
        values[is_path] = self.names(values[is_path].tolist())
        return np.array([_FOLDERS_IN_TEXT.sub("", value) for value in values], str)[codes]
