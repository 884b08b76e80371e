"""Morse complexes as geometry and as persistence curves, masked and scaled as their images are."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.arcs.batches import Batch, map_batches
from morse_atlas.core.arcs.gradient import Gradient, Saddles, framed, gradient_of, saddles_of
from morse_atlas.core.arcs.links import DX, DY, NOWHERE
from morse_atlas.core.arcs.persistence import Pairs, pairs_of
from morse_atlas.core.arcs.probability import BAND, MIDDLE_THRESHOLD, working_fields
from morse_atlas.core.arcs.seams import join_seams
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import with_size
from morse_atlas.core.arcs.tracing import arc_edges
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.kernels import kernel
from morse_atlas.core.reporting import progress_to
from morse_atlas.core.tables import Columns

MINIMUM, SADDLE, MAXIMUM = range(3)  # The index of a critical point, as TTK numbers it.

_CURVE_MEMBERS = 32
_CURVE_SAMPLES = 2**21


@dataclass(frozen=True, eq=False)
class MorseComplex:
    """One member's simplified complex. Positions are (row, column) in its samples, fractions too.

    arcs: polylines from the saddles. One ends where it joins another, and is cut at a seam.
    families: per arc, 0 if it descends and 1 if it ascends.
    points, types: the critical points, each a MINIMUM, SADDLE or MAXIMUM.
    persistence: theirs. One that no threshold removes has the member's range.
    threshold: what was simplified. Like the persistence, it is in the field's units.
    """

    arcs: list[np.ndarray]
    families: np.ndarray
    points: np.ndarray
    types: np.ndarray
    persistence: np.ndarray
    threshold: float


@kernel
def analysed(
    field: np.ndarray, periodic: tuple[bool, bool], threshold: float, from_boundary: bool
) -> tuple[Gradient, Saddles, Pairs, tuple[np.ndarray, np.ndarray]]:
    """Every step's result for one field. The last holds the `arc_edges` of both families."""
    gradient = gradient_of(framed(field))
    join_seams(gradient, periodic)
    saddles = saddles_of(gradient)
    pairs = pairs_of(gradient, saddles)
    down = arc_edges(gradient, saddles, pairs, threshold, np.bool_(False), from_boundary)
    return (
        gradient,
        saddles,
        pairs,
        (down, arc_edges(gradient, saddles, pairs, threshold, np.bool_(True), from_boundary)),
    )


def _polylines(edges: np.ndarray, height: int, width: int) -> list[np.ndarray]:
    """Runs of edges that follow on from each other. An edge across a seam is two halves."""
    starts = np.c_[np.divmod(edges[:, 0], width + 2)] - 1
    moves, size = np.c_[DY[edges[:, 1]], DX[edges[:, 1]]], (height, width)
    starts, ends = starts % size, (starts + moves) % size
    crosses = (starts + moves != ends).any(axis=1)
    halves = np.stack([starts, starts + moves / 2, ends - moves / 2, ends], axis=1)
    halves[~crosses, 1] = ends[~crosses]
    segments = halves.reshape(-1, 2, 2, 2)[np.c_[np.ones_like(crosses), crosses]]
    breaks = np.flatnonzero((segments[1:, 0] != segments[:-1, 1]).any(axis=1)) + 1
    return [np.r_[run[:1, 0], run[:, 1]] for run in np.split(segments, breaks) if len(run)]


def _critical_points(
    gradient: Gradient, saddles: Saddles, pairs: Pairs, threshold: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vertices, types and persistence of those that stay."""
    has_arcs = saddles.down[:, 1] != NOWHERE
    found = {SADDLE: (saddles.vertex[has_arcs], pairs.persistence[has_arcs])}
    for kind, family in (MINIMUM, pairs.descending), (MAXIMUM, pairs.ascending):
        # An extremum that no saddle leads to is the only one of its region.
        vertices = np.flatnonzero((family.flow == NOWHERE) & np.isfinite(gradient.values))
        found[kind] = vertices, np.full(vertices.size, np.inf)
        found[kind][1][np.searchsorted(vertices, family.extrema)] = family.persistence
    types = np.repeat([*found], [len(vertices) for vertices, _ in found.values()])
    vertices, persistence = map(np.concatenate, zip(*found.values(), strict=True))
    stays = persistence >= threshold
    return vertices[stays], types[stays], persistence[stays]


def _complex(batch: Batch, settings: ArcSettings) -> MorseComplex:
    """Of a batch of one member."""
    geometry, scale = batch.geometries[0], float(batch.scale[0])
    if settings.is_binary:
        field, unit, threshold = batch.fields[0], 1.0, scale * settings.set_threshold
        axes = [np.arange(side) for side in field.shape]
    else:
        field, unit = working_fields(batch, settings.image_shape)[0][0], scale
        threshold, axes = MIDDLE_THRESHOLD, [*geometry.pixel_centres(field.shape)]

    def in_samples(positions: np.ndarray) -> np.ndarray:
        along = (
            np.interp(at, np.r_[-0.5, : len(axis), len(axis) - 0.5], np.r_[-0.5, axis, side - 0.5])
            for at, axis, side in zip(positions.T, axes, geometry.shape, strict=True)
        )
        return np.column_stack([*along])

    gradient, saddles, pairs, edges = analysed(
        field,
        tuple(batch.periodic[0]),
        threshold,
        settings.boundary_arcs and not settings.is_binary,
    )
    values = field[np.isfinite(field)]
    relief = float(values.max()) - float(values.min()) if values.size else 0.0
    vertices, types, persistence = _critical_points(gradient, saddles, pairs, threshold)
    lines = [_polylines(family, *field.shape) for family in edges]
    if not settings.is_binary and relief < threshold:  # Flat ground, as in its image.
        lines, vertices, types, persistence = [[], []], vertices[:0], types[:0], persistence[:0]
    return MorseComplex(
        [in_samples(line) for family in lines for line in family],
        np.repeat([0, 1], [*map(len, lines)]),
        in_samples(np.c_[np.divmod(vertices, field.shape[1] + 2)] - 1),
        types,
        unit * np.minimum(persistence, relief),
        unit * threshold,
    )


def morse_complex(collection: Collection, row: int, settings: ArcSettings) -> MorseComplex:
    """The complex that a member's image shows, with both families of arcs.

    For a probability image, that is the smoothed field's at the middle of the band of thresholds.

    >>> ridge = np.outer([1, 2, 1], [0, 3, 2, 5, 0])
    >>> found = morse_complex(Collection.from_arrays(ridge), 0, ArcSettings(threshold=1))
    >>> found.persistence[found.types == MAXIMUM].tolist()
    [2.0, 10.0]
    """
    settings, member = with_size(settings, collection), collection.take(np.array([row]))
    with progress_to(None):
        [(_, found)] = map_batches(member, settings, lambda batch: _complex(batch, settings), "")
    return found


def persistence_curve(collection: Collection, settings: ArcSettings) -> Columns:
    """How many persistence pairs a member keeps at each threshold, as the mean of a sample.

    Threshold: in the field's units if the set threshold is, and else a share of the range.
    Pairs: of minima and of maxima. InUse: the same where the images take them, and else NaN.
    """
    settings = with_size(settings, collection)
    size = np.mean(collection.windows["height"].astype(float) * collection.windows["width"])
    count = min(max(int(_CURVE_SAMPLES / size), 2), _CURVE_MEMBERS, len(collection))
    sample = collection.take(np.sort(np.random.default_rng(0).permutation(len(collection))[:count]))

    def lifetimes(batch: Batch) -> np.ndarray:
        fields = (
            batch.fields if settings.is_binary else working_fields(batch, settings.image_shape)[0]
        )
        parts = []
        for field, periodic, scale in zip(fields, batch.periodic, batch.scale, strict=True):
            pairs = analysed(field, tuple(periodic), np.inf, False)[2]
            both = np.r_[pairs.descending.lifetime, pairs.ascending.lifetime]
            parts.append(both[(both > 0) & (both < np.inf)] / (scale if settings.is_binary else 1))
        return np.concatenate(parts)

    batches = map_batches(sample, settings, lifetimes, "Counting pairs")
    found = np.sort(np.concatenate([part for _, part in batches]))
    if not found.size:
        return {}
    low, high = (settings.set_threshold,) * 2 if settings.is_binary else BAND
    thresholds = np.geomspace(found[-1] / 1e4, 1.1 * found[-1], 97)
    thresholds = np.union1d(thresholds, [low, high] if low else [])
    pairs = (found.size - np.searchsorted(found, thresholds)) / count
    in_use = np.where((low <= thresholds) & (thresholds <= high), pairs, np.nan)
    return {"Threshold": thresholds, "Pairs": pairs, "InUse": in_use}
