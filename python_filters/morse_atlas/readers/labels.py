"""The user's own columns for members, from a CSV file."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.members import PLACE, MemberTable, Role
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, beside, is_text, take_rows
from morse_atlas.readers.cells import (
    are_numbers,
    check_numbers,
    is_number,
    numeric_columns,
    stray_among_numbers,
    typed,
    unguarded,
)
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.file_names import FileNames, has_suffix, paths_in
from morse_atlas.readers.text_tables import read_cells

_FILE_HEADERS = ("file", "filename", "filepath", "path")

_Values = tuple[Hashable, ...]


@dataclass(frozen=True)
class _Key:
    """A column of the file that says whom each row is for, with comparable values on both sides."""

    name: str
    ours: Sequence[Hashable]
    theirs: Sequence[Hashable]


def labelled(
    members: Columns, path: Path, files: Sequence[Path | str] | None = None
) -> MemberTable:
    """Return the members' columns and the file's. `files` holds their paths, if known.

    Rows are matched by file names and by the columns that members have, or else by order.
    """
    members = MemberTable(members)
    names = FileNames([*map(str, files)] if files is not None else paths_in(members))
    cells = read_cells(path, has_header=True)
    if any(names.matched([name for name in cells if has_suffix(name)])[1]):
        cells = read_cells(path, has_header=False)  # What seemed a header is a member's row.
    with errors_naming(path):
        keys = _keys(members, cells, names)
        rows = _by_keys(keys, cells) if keys else _by_order(members, cells)
        # Rows that no member uses, such as units or totals, have no say in a column's type.
        used, places = np.unique(rows[rows >= 0], return_inverse=True)
        spent = [*(key.name for key in keys), *_repeated(members, cells, rows)]
        kept = {name: column for name, column in cells.items() if name not in spent}
        labels = take_rows(typed(kept := take_rows(kept, used)), places)
        for name in (name for name in kept.keys() - numeric_columns(kept)):
            check_numbers(name, kept[name])
            if stray := stray_among_numbers(kept[name]):
                log.warning(f"The label {name!r} is text, since {stray!r:.40} is no plain number.")
        if not labels:
            raise AtlasError("It adds no column. It needs a header, and a column of labels.")
    how = listing(key.name for key in keys) if keys else "order, as no column names members"
    log.info(f"The labels {listing(labels)} of {path.name} are matched by {how}.")
    if missing := np.count_nonzero(rows < 0):
        log.warning(f"{path.name} has no row for {missing:,} members; their labels are empty.")
        labels = {name: _spread(column, rows >= 0) for name, column in labels.items()}
    return _with_labels(members, labels)


def _repeated(members: Columns, cells: Columns, rows: np.ndarray) -> Iterator[str]:
    """Yield the columns that only repeat the members' own, as those of a scatter.csv do."""
    for name in cells.keys() & members.keys():
        ours, theirs = _comparable(members[name][rows >= 0], cells[name][rows[rows >= 0]])
        if ours == theirs:
            yield name


def _with_labels(members: MemberTable, labels: Columns) -> MemberTable:
    """Labels change no role. Members that have no times, or no runs, may get them here."""
    added = {n: c for n, c in beside(members, labels).items() if n not in members}
    roles: dict[str, Role] = {n: "label" for n in added if n != "Time" or is_text(added[n])}
    if not members.named("run"):
        roles |= {name: "run" for name in added if name.lower() == "run"}
    return members | MemberTable(added, roles)


def _spread(column: np.ndarray, known: np.ndarray) -> np.ndarray:
    whole = np.zeros(len(known), column.dtype) if is_text(column) else np.full(len(known), np.nan)
    whole[known] = column
    return whole


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _keys(members: MemberTable, cells: Columns, names: FileNames) -> list[_Key]:
    """Return the file names, and each shared column that says more exactly whom a row is for."""
    shared = [*_shared(members, cells)]
    counters = [key.name for key in shared if not isinstance(key.ours[0], str)]
    candidates = {name: cells[name] for name in cells if name not in counters}
    # A lone column is the label itself.
    keys = [key] if len(cells) > 1 and (key := _file_key(candidates, names, not shared)) else []
    if not keys:
        _check_no_other_files(cells, names.paths)
    for key in shared:
        ours, theirs = _joined(keys)
        are_rows_apart = keys and len({*theirs}) == len(theirs)
        if key.name in [known.name for known in keys]:
            continue
        # Beside keys that suffice, a column such as `time` is the file's own unless it fits.
        narrows = len({*_joined([*keys, key])[0]}) > len({*ours})
        if not are_rows_apart or (narrows and {*key.theirs} <= {*key.ours}):
            keys.append(key)
    return keys


def _joined(keys: Sequence[_Key]) -> tuple[list[_Values], list[_Values]]:
    """Return all keys' values for each member, and for each row that may be a member's."""
    ours = [*zip(*(key.ours for key in keys), strict=True)]
    known = {*ours}
    return ours, [row for row in zip(*(key.theirs for key in keys), strict=True) if row in known]


def _file_key(cells: Columns, names: FileNames, is_needed: bool) -> _Key | None:
    """Return the column that names files: by its header, else its suffixes, else a complete fit.

    is_needed: no other column says whom the rows are for, so a partial fit is refused.
    """
    headed, spelled, fitting, partial = kinds = [], [], [], []  # type: ignore[var-annotated]
    files = len({*names.paths})
    for name, column in cells.items():
        ours, theirs = names.matched([*map(unguarded, column)])
        key = _Key(name, [spelling or None for spelling in ours], theirs)
        found = [text for text, spelling in zip(column, theirs, strict=True) if spelling]
        if found and (_plain(name) in _FILE_HEADERS or any(map(has_suffix, found))):
            (headed if _plain(name) in _FILE_HEADERS else spelled).append(key)
        elif found and files > 1 and not are_numbers(column):
            (fitting if all(ours) or len(found) == sum(column != "") else partial).append(key)
        # The classes 1 and 2 are not 1.npy and 2.npy, and neither are the first of 1, 2, 3, 4.
        elif all(ours) and len(found) == files > 1 and not files < len(column) == len(ours):
            fitting.append(key)
    keys = next(filter(None, kinds[: 3 + is_needed]), [])
    if keys and (keys is partial or len({*map(_pairs, keys)}) > 1):
        raise AtlasError(
            f"Does its column {listing(key.name for key in keys)} name the members' files? Call"
            " the one that does File, or else add a column MemberId."
        )
    return keys[0] if keys else None


def _pairs(key: _Key) -> tuple[int | None, ...]:
    row_of = {value: row for row, value in enumerate(key.theirs) if value}
    return tuple(map(row_of.get, key.ours))


def _check_no_other_files(cells: Columns, paths: Sequence[str]) -> None:
    """File names that match nothing are a mistake, which matching by order would hide."""
    suffixes = {Path(path).suffix for path in {*paths} if has_suffix(path)}
    for name, column in cells.items() if len({*paths}) > 1 else ():
        if _plain(name) in _FILE_HEADERS or any(suffix in column[0] for suffix in suffixes):
            raise AtlasError(
                f"Its column {name!r}, with {column[0]!r:.60}, matches no member's file, such as"
                f" {Path(paths[0]).name!r}. Give it their names, beside a column of labels."
            )


def _shared(members: MemberTable, cells: Columns) -> Iterator[_Key]:
    """Yield the columns that say who, where or when, and that both tables have."""
    spelled = {_plain(name): name for name in reversed(cells)}
    for ours in members.named("identity", "time", "label", *PLACE):
        if theirs := ours if ours in cells else spelled.get(_plain(ours)):
            yield _Key(theirs, *_comparable(members[ours], cells[theirs]))


def _comparable(ours: np.ndarray, texts: np.ndarray) -> tuple[list[Hashable], list[Hashable]]:
    if ours.dtype.kind not in "iuf":
        return [*map(_as_name, ours.astype(str))], [*map(_as_name, texts)]
    numbers = np.array([text if is_number(text) else "" for text in texts], object)
    theirs = numeric_columns({"key": numbers}).get("key", np.full(len(texts), np.nan))
    # A time of 0.1 may have been stored in single precision, or summed from steps.
    is_enough = ours.dtype.kind == "f" and len({*ours.astype(np.float32)}) == len({*ours})
    kind = np.float32 if is_enough else np.float64
    return ours.astype(kind).tolist(), theirs.astype(kind).tolist()


def _as_name(text: str) -> str:
    """A date is the same with a T or a space before its time, and with or without zero seconds."""
    date = re.fullmatch(r"(\d{4}-\d\d-\d\d)(?:[T ]([\d:]+))?", text)
    return f"{date[1]} {date[2] or ''}".rstrip("0:") if date else unguarded(str(text))


def _by_keys(keys: Sequence[_Key], cells: Columns) -> np.ndarray:
    """Return each member's row, or -1."""
    rows_of = defaultdict(list)
    for row, value in enumerate(zip(*(key.theirs for key in keys), strict=True)):
        rows_of[value].append(row)
    ours = _joined(keys)[0]
    counts, seen = Counter(ours), Counter[Hashable]()
    rows = np.full(len(ours), -1)
    for member, value in enumerate(ours):
        found = rows_of.get(value, [-1])
        if len(found) not in (1, counts[value]):
            named = " and ".join(f"{key.name} {cells[key.name][found[0]]!r}" for key in keys)
            raise AtlasError(f"{named} has more than one row. Keep one.")
        rows[member] = found[seen[value] % len(found)]  # A row for each crop or step, in order.
        seen[value] += 1
    for key in keys:
        _check_fit(key, cells[key.name], is_complete=rows.min() >= 0)
    if rows.max() < 0:
        raise AtlasError(f"No row's {listing(key.name for key in keys)} are those of one member.")
    return rows


def _check_fit(key: _Key, texts: np.ndarray, is_complete: bool) -> None:
    """Ids that count from 1, or times of the file's own, would match some members by accident."""
    known = {*key.ours}
    pairs = zip(texts, key.theirs, strict=True)
    strangers = [text for text, value in pairs if text and value not in known]
    if is_complete or not strangers:
        return
    if _plain(key.name) == "memberid":
        raise AtlasError(f"There is no member {strangers[0]}. MemberId counts from 0.")
    if isinstance(key.theirs[0], tuple):
        log.warning(f"No member is from the file {strangers[0]!r}.")
    elif not known <= {*key.theirs}:
        raise AtlasError(
            f"Its {key.name} {strangers[0]!r} matches no member's, such as {key.ours[0]!r}. Add a"
            " column of file names, or rename this one to match rows by order."
        )


def _by_order(members: Columns, cells: Columns) -> np.ndarray:
    count, fields = len(next(iter(cells.values()))), members.get("Field", members["MemberId"])
    if count == len(fields):
        return np.arange(count)
    if count == fields.max() + 1:
        return fields
    raise AtlasError(
        f"It has {count:,} rows below its header, for {len(fields):,} members. Give it a header and"
        " a row for each member or field, or a column of file names or MemberId."
    )
