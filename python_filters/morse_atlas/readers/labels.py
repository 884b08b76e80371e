"""The user's own columns for members, from a CSV file."""

from pathlib import Path

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, beside, is_text, take_rows
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.text_tables import read_table

_KEYS = ("MemberId", "File", "Source", "Field", "Time", "Slice", "Block", "Crop")


def labelled(members: Columns, path: Path) -> Columns:
    """The members' columns and the file's, matched by the columns that they share, or by order."""
    labels = read_table(path, has_header=True)
    spelled = {name.lower().replace("_", "").replace(" ", ""): name for name in labels}
    keys = {
        key: labels.pop(spelled[key.lower()])
        for key in _KEYS
        if key in members and key.lower() in spelled
    }
    with blaming(path):
        if not labels:
            raise AtlasError("It adds no column. It needs a header, and a column of labels.")
        count = len(next(iter(labels.values())))
        rows = _by_keys(members, keys) if keys else _by_order(members, count)
    if keys and (missing := np.count_nonzero(rows < 0)):
        log.warning(f"{path.name} has no row for {missing:,} members; their labels are empty.")
        labels = {name: np.append(c, "" if is_text(c) else np.nan) for name, c in labels.items()}
    return beside(members, take_rows(labels, rows))


def _by_keys(members: Columns, keys: Columns) -> np.ndarray:
    if "MemberId" in keys:
        keys = {"MemberId": keys["MemberId"]}
    theirs = [*zip(*(column.tolist() for column in keys.values()), strict=True)]
    row_of = {key: row for row, key in enumerate(theirs)}
    names = " and ".join(keys)
    if len(row_of) < len(theirs):
        twice = next(key for row, key in enumerate(theirs) if row_of[key] != row)
        raise AtlasError(f"{names} {twice[0]!r} has more than one row. Keep one.")
    ours = [*zip(*(members[name].tolist() for name in keys), strict=True)]
    rows = np.array([row_of.get(key, -1) for key in ours])
    if rows.max() < 0:
        raise AtlasError(f"Its {names} matches no member's, such as {ours[0][0]!r}.")
    if "MemberId" in keys and (strangers := row_of.keys() - set(ours)):
        raise AtlasError(f"There is no member {strangers.pop()[0]!r}. MemberId counts from 0.")
    return rows


def _by_order(members: Columns, count: int) -> np.ndarray:
    fields = members.get("Field", members["MemberId"])
    if count == len(fields):
        return np.arange(count)
    if count == fields.max() + 1:
        return fields
    raise AtlasError(
        f"It has {count:,} rows below its header, for {len(fields):,} members. Give it a header and"
        " a row for each member or field, or a column MemberId or File."
    )
