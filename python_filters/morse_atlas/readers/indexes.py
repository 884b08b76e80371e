"""Files that list other files with their times: .pvd, .series and Cinema databases."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, groupby
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.times import DAYS, days_of
from morse_atlas.core.members import Role
from morse_atlas.core.tables import Columns, beside, is_text, take_rows
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.numbering import is_run_word

SUFFIXES = (".pvd", ".series")

_TIME_COLUMNS = ("time", "timevalue", "t", "timestep", "time_step", "date")
_CAMERA_ANGLES = ("phi", "theta")  # As the Cinema specification names them.
_MAX_PARAMETERS, _MAX_COMBINED = 12, 4


@dataclass(frozen=True)
class Entry:
    """A file, and what an index or a pattern says of it.

    pieces: further files that hold parts of its fields.
    telling: its path as far as that may tell more, if it is not all of it.
    """

    path: Path
    columns: dict[str, Any] = field(default_factory=dict)
    pieces: Sequence[Path] = ()
    telling: Path | None = None


@dataclass(frozen=True)
class Index:
    """roles: those of the entries' columns. time_units: those of Time, if they are known."""

    entries: Sequence[Entry]
    roles: dict[str, Role] = field(default_factory=dict)
    time_units: str = ""


def read_index(path: Path, suffixes: Sequence[str]) -> Index:
    if path.is_dir():
        return _cinema(path, suffixes)
    with errors_naming(path):
        entries = _pvd(path) if path.suffix.lower() == ".pvd" else _series(path)
        if not entries:
            raise AtlasError("It lists no file.")
        return Index(sorted(entries, key=lambda entry: entry.columns.get("Time", 0)))


def _listed(index: Path, name: str) -> Path:
    return index.parent / name.replace("\\", "/")


def _series(path: Path) -> list[Entry]:
    files = json.loads(path.read_bytes())["files"]
    return [Entry(_listed(path, file["name"]), {"Time": float(file["time"])}) for file in files]


def _pvd(path: Path) -> list[Entry]:
    """The parts of a step are one entry. A part that a restart lists again starts another."""
    nodes = list(ElementTree.parse(path).iter("DataSet"))
    times = [float(node.attrib["timestep"]) if node.get("timestep") else None for node in nodes]
    keys = [(t, *map(n.get, ("part", "group", "name"))) for t, n in zip(times, nodes, strict=True)]
    # Some programs give all the pieces of every step the same part.
    lengths = [len([*alike]) for _, alike in groupby(keys)]
    firsts = {*np.cumsum([0, *lengths])} if min(lengths, default=0) > 1 else range(len(keys))
    steps: dict[Any, list[Path]] = {}
    seen = Counter[Any]()
    for number, (time, key, node) in enumerate(zip(times, keys, nodes, strict=True)):
        seen[key] += number in firsts or time is None
        steps.setdefault((time, seen[key]), []).append(_listed(path, node.attrib["file"]))
    return [
        Entry(first, {} if time is None else {"Time": time}, others)
        for (time, _), (first, *others) in steps.items()
    ]


def _cinema(folder: Path, suffixes: Sequence[str]) -> Index:
    from morse_atlas.readers.text_tables import read_table

    columns = read_table(table := folder / "data.csv", has_header=True)
    listings = [n for n in columns if n.upper().startswith("FILE") and is_text(columns[n])]
    known = tuple(suffixes)
    readable = [n for n in listings if any(cell.lower().endswith(known) for cell in columns[n])]
    if not readable:
        raise AtlasError(f"{table}: A Cinema database needs a FILE column that names fields.")
    # Beside the data there are often rendered previews of it.
    chosen = min(readable, key=lambda n: max(columns[n]).lower().endswith(("png", "jpg", "jpeg")))
    columns = take_rows(columns, np.flatnonzero(columns[chosen] != ""))
    files, units = columns.pop(chosen), ""
    spelled = {name.lower(): name for name in columns}
    if time := next((spelled[name] for name in _TIME_COLUMNS if name in spelled), None):
        with suppress(ValueError):
            if is_text(columns[time]):
                columns[time], units = days_of(columns[time]), DAYS
            kept = {time: columns[time]} if time.lower() not in ("time", "date") else {}
            columns = {"Time" if name == time else name: columns[name] for name in columns} | kept
    columns = beside({}, columns, reserved=("MemberId", "File", "Source", "Date"))
    entries = [
        Entry(_listed(table, str(file)), {name: columns[name][row] for name in columns})
        for row, file in enumerate(files)
    ]
    places = _run_parameters(columns)
    return Index(entries, {n: "level" if n in _CAMERA_ANGLES else "run" for n in places}, units)


def _run_parameters(columns: Columns) -> list[str]:
    """Return the columns that split the rows into the fewest runs without repeated times."""
    if "Time" not in columns:
        return []
    codes = {name: np.unique(values, return_inverse=True)[1] for name, values in columns.items()}
    rows = len(codes["Time"])

    def groups(names: Sequence[str]) -> int:
        return len({*zip(*(codes[name].tolist() for name in names), strict=True)})

    named = [name for name in columns if is_run_word(name) and groups([name]) > 1]
    others = [n for n in columns if n not in ("Time", *named) and 1 < groups([n]) < rows]
    others = others[:_MAX_PARAMETERS]
    sets = ([*named, *some] for k in range(_MAX_COMBINED + 1) for some in combinations(others, k))
    fitting = (names for names in sets if groups([*names, "Time"]) == rows)
    return min(fitting, key=groups, default=named)
