"""Which members are related, so that none is judged after its relatives were trained on."""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

MOST_HELD_OUT = 2000


class Split(NamedTuple):
    training: np.ndarray
    held_out: np.ndarray


def _grouped(columns: Columns, names: list[str], count: int) -> np.ndarray:
    """One number for the rows that agree in those of the columns that exist."""
    codes = [np.unique(columns[name], return_inverse=True)[1] for name in names if name in columns]
    keys = np.column_stack([np.zeros(count, int), *codes])
    return np.unique(keys, axis=0, return_inverse=True)[1].reshape(count)


def _origins(columns: Columns, count: int) -> np.ndarray:
    """The field that each member stems from: its Base, else the Field it was cut from."""
    origins = np.arange(count)
    if "Field" in columns:
        origins = _grouped(columns, ["Field"], count)
    if "Base" in columns:
        known = columns["Base"] == columns["Base"]  # NaN where another input has no such column.
        origins = np.where(known, count + _grouped(columns, ["Base"], count), origins)
    return origins


def _some_groups(groups: np.ndarray, members: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of whole groups, drawn at random: at least one, and about so many members."""
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    taken = max(np.searchsorted(np.cumsum(sizes[order]), members, side="right"), 1)
    return np.isin(numbers, order[:taken])


def split(columns: Columns, count: int, share: float, crop: int, rng: np.random.Generator) -> Split:
    """Rows to train on and rows to judge by. `crop` is the side of the crops, or 0 if unknown."""
    origins, wanted = _origins(columns, count), min(share * count, MOST_HELD_OUT)
    if np.ptp(origins) == 0 and {"CropX", "CropY"} <= columns.keys():
        training, held_out = _split_by_place(columns, wanted, crop)
    else:
        held_out = _some_groups(origins, wanted, rng)
        training = ~held_out
    if training.sum() < 2:
        raise AtlasError(
            f"Of {count:,} members, fewer than 2 are left to train on once some are held out with"
            " their variants and overlapping crops. Give more fields, or smaller crops."
        )
    return Split(np.flatnonzero(training), np.flatnonzero(held_out))


def _split_by_place(columns: Columns, wanted: float, crop: int) -> tuple[np.ndarray, np.ndarray]:
    """Crops of one field: a strip at its end is held out, and those that reach it are dropped."""
    places = max(columns["CropX"], columns["CropY"], key=np.ptp)
    border = np.sort(places)[-max(int(wanted), 1)]
    if not crop and "Crop" not in columns:
        log.warning("The crops' size is not known, so some may overlap the held-out ones.")
    return places + max(crop, 1) <= border, places >= border
