"""Which members are on each side of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from morse_atlas.core.analysis.settings import SideSettings
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.members import MemberTable
from morse_atlas.core.names import listed
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import column_named, is_text

_MAX_NAMED = 4
_MISSING = ("", "NA", "<NA>", "NaN", "nan", "NaT")  # As R, pandas and NumPy write a missing value.


@dataclass(frozen=True, eq=False)
class Sides:
    """signs: for each member, 1 on side A, -1 on side B, and 0 if it is left out.

    from_images: the sides were found from the images, so a test of these would be circular.
    numbers: each member's value, if the comparison is by a number. The sides are then the images
        that a linear fit gives one standard deviation above and below its mean.
    caveat: a clause that must stand beside any p-value of these sides.
    """

    signs: np.ndarray
    names: tuple[str, str]
    from_images: bool = False
    numbers: np.ndarray | None = None
    caveat: str = ""

    def __post_init__(self) -> None:
        for sign, name in zip((1, -1), self.names, strict=True):
            if sign not in self.signs:
                raise AtlasError(f"No member is on the side '{name}'. Each side needs one.")

    @property
    def sizes(self) -> tuple[int, int]:
        return int(np.sum(self.signs == 1)), int(np.sum(self.signs == -1))

    @property
    def values(self) -> np.ndarray:
        return self.signs.astype(float) if self.numbers is None else self.numbers

    def take(self, rows: np.ndarray) -> "Sides":
        numbers = None if self.numbers is None else self.numbers[rows]
        return replace(self, signs=self.signs[rows], numbers=numbers)

    def weights(self) -> np.ndarray:
        """Return the (side, member) weights of each side's image. All members must be used."""
        if self.numbers is None:
            return (self.signs == [[1], [-1]]) / np.c_[list(self.sizes)]
        scores = (self.numbers - self.numbers.mean()) / self.numbers.std()
        return np.array([1 + scores, 1 - scores]) / len(scores)


def has_value(column: np.ndarray) -> np.ndarray:
    return ~np.isin(column, _MISSING) if is_text(column) else np.isfinite(column)


def is_usable(columns: MemberTable) -> np.ndarray:
    """Return False for the members that hold no data."""
    has_gaps = "NoData" in columns.named("measure")
    return columns["NoData"] == 0 if has_gaps else np.ones(len(columns["MemberId"]), bool)


def sides_by(columns: MemberTable, settings: SideSettings) -> Sides:
    if not (by := settings.by):
        raise AtlasError(f"Say which column to compare by, with --by: {listing(columns)}.")
    column = column_named(columns, by)
    is_known = has_value(column) & is_usable(columns)
    if is_cluster := by == "Cluster" and columns.roles[by] == "measure":
        is_known &= column >= 0  # The others are in no group.
    values = np.unique(column[is_known])
    if len(values) < 2:
        cause = "no clusters were found" if by == "Cluster" else "it is the same for all members"
        raise AtlasError(f"The column {by!r} gives no two sides: {cause}. Choose another.")
    side, against = (_chosen(values, texts, by) for texts in (settings.side, settings.against))
    if (side & against).any():
        raise AtlasError(f"{by} {values[side & against][0]} cannot be on both sides.")
    if not (side | against).any():
        if len(values) > 2 and not is_text(column) and not is_cluster:
            return _by_number(
                np.where(is_known, column, np.nan), by, columns.roles[by] == "measure"
            )
        side[-1] = True
        if len(values) > 2:
            log.info(f"{by} {values[-1]} is compared with the rest. Choose other values with side.")
    side, against = (side if side.any() else ~against), (against if against.any() else ~side)
    signs = np.isin(column, values[side]).astype(np.int8) - np.isin(column, values[against])
    names = _name(by, values[side]), _name(by, values[against])
    sides = Sides(signs * is_known, names, columns.roles[by] == "measure")
    if min(side.sum(), against.sum()) > 1 and _are_clusters(columns, sides):
        caveat = (
            "but these sides are the map's clusters, so if you took them from it that is no test"
        )
        return replace(sides, caveat=caveat)
    return sides


def _by_number(numbers: np.ndarray, by: str, from_images: bool) -> Sides:
    mean, deviation = np.nanmean(numbers, dtype=float), np.nanstd(numbers, dtype=float)
    signs = (numbers > mean).astype(np.int8) - (numbers <= mean)
    names = f"{by} {mean + deviation:.4g}", f"{by} {mean - deviation:.4g}"
    log.info(
        f"{by} is taken as a number: the sides are a linear fit at one standard deviation above and"
        " below its mean. To compare some of its values, name them with side."
    )
    return Sides(signs, names, from_images, numbers.astype(float))


def _are_clusters(columns: MemberTable, sides: Sides) -> bool:
    if "Cluster" not in columns.named("measure"):
        return False
    return not np.isin(*(columns["Cluster"][sides.signs == sign] for sign in (1, -1))).any()


def sides_of_selection(columns: MemberTable, is_selected: np.ndarray) -> Sides:
    signs = np.where(is_selected, 1, -1) * is_usable(columns)
    return Sides(signs, ("the selection", "the rest"), from_images=True)


def _chosen(values: np.ndarray, texts: Sequence[str], by: str) -> np.ndarray:
    is_chosen = np.zeros(len(values), bool)
    for text in texts:
        is_this = values.astype(str) == text
        if not is_this.any() and not is_text(values):
            is_this = np.isclose(values, _number(text), rtol=1e-6, atol=0)
        if not is_this.any():
            raise AtlasError(f"No member has {by} {text!r}. Choose from {listing(values)}.")
        is_chosen |= is_this
    return is_chosen


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _name(by: str, values: np.ndarray) -> str:
    more = f" and {len(values) - _MAX_NAMED} more" * (len(values) > _MAX_NAMED)
    return f"{by} {listed(values[:_MAX_NAMED])}{more}" if len(values) else "the rest"
