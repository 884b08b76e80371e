"""Patterns that say what the parts of a path are, such as run{run}/flow_{time}.vti."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.times import DATE, DAYS, days_in
from morse_atlas.readers.cells import typed
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.indexes import Entry, Index
from morse_atlas.readers.numbering import numbers_of

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")

PATTERN_COLUMNS = {"run": "Run", "time": "Time", "level": "Level", "channel": "Channel"}
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*?", "?": "[^/]"}
# A date with marks in it, or else any number.
_TIME = r"(1[89]|2[01])\d\d(-\d\d|[_.]\d\d[_.]|\d{4}[T_])[-_.:T\d]*|-?\d+([.,p]\d+)?([eE][-+]?\d+)?"


def index_by(pattern: str, paths: Sequence[Path]) -> Index:
    """List the files with what the pattern says of each. Other placeholders become labels."""
    expression = _expression(pattern)
    matches: list[Any] = [expression.fullmatch(path.as_posix()) for path in paths]
    if None in matches:
        raise AtlasError(f"{paths[matches.index(None)]}: It does not fit the pattern. Narrow that.")
    texts = {name: [match[name] for match in matches] for name in expression.groupindex}
    columns, days = typed({name: np.array(texts[name]) for name in texts}), []
    if times := texts.get("time"):
        days = days_in(times) if all(len(t) > 6 and DATE.fullmatch(t) for t in times) else []
        with errors_naming(paths[0].parent):
            columns["time"] = np.array(days or numbers_of(times))
    entries = []
    for row, (path, match) in enumerate(zip(paths, matches, strict=True)):
        rest = match.string
        for start, end in sorted(map(match.span, texts), reverse=True):
            rest = f"{rest[:start]}#{rest[end:]}"
        said = {PATTERN_COLUMNS.get(name, name): column[row] for name, column in columns.items()}
        entries.append(Entry(path, said, telling=Path(rest)))
    order = [name for name in PATTERN_COLUMNS.values() if name in said]
    entries = natsorted(entries, lambda entry: [entry.columns[name] for name in order])
    return Index(entries, {"Level": "level"}, DAYS if days else "")


def _expression(pattern: str) -> re.Pattern[str]:
    expression = ""
    for part in re.split(r"(\{[A-Za-z_]\w*\}|\*\*/|[*?]|\[[^]]+\])", pattern):
        if PLACEHOLDER.fullmatch(part):
            name, own = part[1:-1], _TIME if part == "{time}" else "[^/]+?"
            expression += f"(?P={name})" if f"<{name}>" in expression else f"(?P<{name}>{own})"
        elif part[:1] + part[-1:] == "[]":
            expression += part.replace("[!", "[^")
        else:
            expression += _WILDCARDS.get(part, re.escape(part))
    return re.compile(expression)
