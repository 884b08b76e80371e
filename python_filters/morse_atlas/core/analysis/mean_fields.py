"""The mean field of each side of a comparison."""

from functools import reduce

import numpy as np

from morse_atlas.core.analysis.sides import Sides
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.fill_values import masked
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.volumes import Pile
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import rows_with_ids
from morse_atlas.core.vectors.neighbours import sample_rows

_MAX_SAMPLES = 2**25  # To read for each side: 512 fields of 256 squared.
_MIN_MEMBERS = 16


def mean_fields(
    arcs: ArcImages, member_ids: np.ndarray, sides: Sides, level: str = ""
) -> tuple[Geometry, np.ndarray] | None:
    """Return the first member's grid, and the (side, *space) means on it. Holes are left out.

    The result is None if the fields are not at hand.
    level: if given, the members are volumes, and their ids are (volume, slice).
    """
    if arcs.fields is None:
        return None
    sizes = arcs.fields.sizes[rows_with_ids(arcs.fields.columns["MemberId"], member_ids.ravel())]
    most = max(int(_MAX_SAMPLES * len(member_ids) / sizes.prod(axis=1).sum()), _MIN_MEMBERS)
    halves = [np.flatnonzero(sides.signs == sign) for sign in (1, -1)]
    if max(map(len, halves)) > most:
        log.info(
            f"A side's mean field is that of at most {most:,} of its members, taken at random."
        )
    rows = np.concatenate([side[sample_rows(len(side), most)] for side in halves])
    ids = member_ids.reshape(len(member_ids), -1)
    rows = rows[np.argsort(ids[rows, 0])]
    try:
        fields = arcs.fields_of(ids[rows].ravel())
    except AtlasError as error:
        log.warning(f"The sides are compared without their fields. {error}")
        return None
    if level:
        piles = np.arange(len(fields)).reshape(len(rows), -1)
        rising = np.argsort(fields.columns[level][piles[0]])
        fields = Collection.of([Pile(fields.take(pile[rising]), level, 0) for pile in piles])
        fields = fields.with_columns({"MemberId": ids[rows, 0]})
    geometry, weights = fields.geometry(0), sides.take(rows).weights()
    _report_places(fields)
    fills = arcs.masked_values(ids[rows, 0]).reshape(-1, *[1] * fields.dimensions)

    def summed(batch: slice, values: np.ndarray) -> np.ndarray:
        values = masked(_on_grid(values, geometry.shape), fills[batch])
        is_known = np.isfinite(values)
        parts = np.where(is_known, values, 0), is_known
        return np.array([np.tensordot(weights[:, batch], part, 1) for part in parts])

    totals, known = reduce(np.add, (part for _, part in fields.map(summed, "Averaging fields")))
    return geometry, np.divide(totals, known, out=np.full_like(totals, np.nan), where=known > 0)


def _on_grid(fields: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Fields of another size are stretched over the same domain, as their arc images are."""
    if fields.shape[1:] == shape:
        return fields
    along = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(fields.shape[1:], shape, strict=True)
    )
    return fields[(slice(None), *np.ix_(*along))]


def _report_places(fields: Collection) -> None:
    def corners(row: int) -> np.ndarray:
        geometry = fields.geometry(row)
        return geometry.points(*(np.array([-0.5, size - 0.5]) for size in geometry.shape))

    first = corners(0)
    tolerance = 0.01 * np.ptp(first, axis=0).max()
    if any(np.abs(corners(row) - first).max() > tolerance for row in sample_rows(len(fields), 64)):
        member = fields.columns["MemberId"][0]
        log.info(f"The members lie in different places. The result lies on member {member}.")
