"""Morse complexes as geometry and as persistence curves, masked and scaled as their images are."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.arcs.batches import Batch, map_batches
from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD, draws_for
from morse_atlas.core.arcs.probability import working_fields
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import with_size
from morse_atlas.core.arcs.simplified import simplified
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.ranges import full_ranges
from morse_atlas.core.morse.volume_gradient import MOVES
from morse_atlas.core.reporting import progress_to
from morse_atlas.core.tables import Columns

_SMOOTHING_PASSES = 4
_CURVE_MEMBERS = 32
_CURVE_SAMPLES = 2**21


@dataclass(frozen=True, eq=False)
class MorseComplex:
    """One member's simplified complex. Positions are in samples along its axes, fractions too.

    arcs: polylines from the saddles. One ends where it joins another, and is cut at a seam.
    families: per arc, 0 if it descends and 1 if it ascends.
    points, types: the critical points, and their index: from 0, a minimum, to the dimension.
    persistence: theirs. One that no threshold removes has the member's range.
    threshold: what was simplified. Like the persistence, it is in the field's units.
    """

    arcs: list[np.ndarray]
    families: np.ndarray
    points: np.ndarray
    types: np.ndarray
    persistence: np.ndarray
    threshold: float


def _polylines(edges: np.ndarray, shape: tuple[int, ...], passes: int) -> list[np.ndarray]:
    """Runs of edges that follow on from each other. An edge across a seam is two halves."""
    moves = MOVES[edges[:, 1], -len(shape) :]
    starts, moves = _samples(edges[moves.any(axis=1), 0], shape), moves[moves.any(axis=1)]
    starts, ends = starts % shape, (starts + moves) % shape
    crosses = (starts + moves != ends).any(axis=1)
    halves = np.stack([starts, starts + moves / 2, ends - moves / 2, ends], axis=1)
    halves[~crosses, 1] = ends[~crosses]
    segments = halves.reshape(-1, 2, 2, len(shape))[np.c_[np.ones_like(crosses), crosses]]
    breaks = np.flatnonzero((segments[1:, 0] != segments[:-1, 1]).any(axis=1)) + 1
    segments = _smoothed(segments, passes) if passes and len(segments) else segments
    return [np.r_[run[:1, 0], run[:, 1]] for run in np.split(segments, breaks) if len(run)]


def _samples(vertices: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.column_stack(np.unravel_index(vertices, np.add(shape, 2))) - 1


def _smoothed(segments: np.ndarray, passes: int) -> np.ndarray:
    """Laplacian smoothing, which takes the grid's steps out of lines and keeps them joined."""
    points, ends = np.unique(segments.reshape(-1, segments.shape[-1]), axis=0, return_inverse=True)
    own, other = ends.ravel(), ends.reshape(-1, 2)[:, ::-1].ravel()
    degrees = np.bincount(own)[:, np.newaxis]
    for _ in range(passes):
        around = np.column_stack([np.bincount(own, along) for along in points[other].T]) / degrees
        points = np.where(degrees > 1, (points + around) / 2, points)
    return points[own].reshape(segments.shape)


def _complex(batch: Batch, settings: ArcSettings) -> MorseComplex:
    """The Morse complex of a batch's only member."""
    geometry, scale = batch.geometries[0], float(batch.scale[0])
    if settings.is_binary:
        field, unit, threshold = batch.fields[0], 1.0, scale * settings.set_threshold
        axes = [np.arange(side) for side in field.shape]
    else:
        field, unit = working_fields(batch, settings)[0][0], scale
        threshold, axes = MIDDLE_THRESHOLD, [*geometry.pixel_centres(field.shape)]

    def in_samples(positions: np.ndarray) -> np.ndarray:
        along = (
            np.interp(at, np.r_[-0.5, : len(axis), len(axis) - 0.5], np.r_[-0.5, axis, side - 0.5])
            for at, axis, side in zip(positions.T, axes, geometry.shape, strict=True)
        )
        return np.column_stack([*along])

    edges, points = simplified(field, batch.periodic[0], threshold, settings)
    relief = float(np.nan_to_num(full_ranges(field[np.newaxis])[0]))
    types = np.repeat(np.arange(len(points)), [len(vertices) for vertices, _ in points])
    vertices, persistence = map(np.concatenate, zip(*points, strict=True))
    vertices, types, persistence = (
        v[persistence >= threshold] for v in (vertices, types, persistence)
    )
    passes = _SMOOTHING_PASSES * (field.ndim == 3 and not settings.is_binary)
    lines = [_polylines(family, field.shape, passes) for family in edges]
    if not settings.is_binary and relief < threshold:  # Flat ground, as in its image.
        lines, vertices, types, persistence = [[], []], vertices[:0], types[:0], persistence[:0]
    return MorseComplex(
        [in_samples(line) for family in lines for line in family],
        np.repeat([0, 1], [*map(len, lines)]),
        in_samples(_samples(vertices, field.shape)),
        types,
        unit * np.minimum(persistence, relief),
        unit * threshold,
    )


def morse_complex(collection: Collection, row: int, settings: ArcSettings) -> MorseComplex:
    """The complex that a member's image shows, with both families of arcs.

    For a probability image, that is the smoothed field's at the MIDDLE_THRESHOLD.

    >>> ridge = np.outer([1, 2, 1], [0, 3, 2, 5, 0])
    >>> found = morse_complex(Collection.from_arrays(ridge), 0, ArcSettings(threshold=1))
    >>> found.persistence[found.types == 2].tolist()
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
    size = collection.sizes.prod(axis=1).mean()
    count = min(max(int(_CURVE_SAMPLES / size), 2), _CURVE_MEMBERS, len(collection))
    sample = collection.take(np.sort(np.random.default_rng(0).permutation(len(collection))[:count]))

    def lifetimes(batch: Batch) -> np.ndarray:
        fields = batch.fields if settings.is_binary else working_fields(batch, settings)[0]
        parts = []
        for field, periodic, scale in zip(fields, batch.periodic, batch.scale, strict=True):
            minima, *_, maxima = simplified(field, periodic, np.inf, settings).points
            both = np.r_[minima[1], maxima[1]]
            parts.append(both[(both > 0) & (both < np.inf)] / (scale if settings.is_binary else 1))
        return np.concatenate(parts)

    batches = map_batches(sample, settings, lifetimes, "Counting pairs")
    found = np.sort(np.concatenate([part for _, part in batches]))
    if not found.size:
        return {}
    low, high = (settings.set_threshold,) * 2 if settings.is_binary else draws_for(settings).band
    thresholds = np.geomspace(found[-1] / 1e4, 1.1 * found[-1], 97)
    thresholds = np.union1d(thresholds, [low, high] if low else [])
    pairs = (found.size - np.searchsorted(found, thresholds)) / count
    in_use = np.where((low <= thresholds) & (thresholds <= high), pairs, np.nan)
    return {"Threshold": thresholds, "Pairs": pairs, "InUse": in_use}
