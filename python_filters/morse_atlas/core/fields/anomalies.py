"""Anomalies: fields less their mean, or less their mean cycle."""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg.blas import dger

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.fields.collection import MAX_SAMPLES, Collection, Stack, StandIn
from morse_atlas.core.fields.cycles import Clocks, Encoding, cycles_of, phases_in
from morse_atlas.core.fields.fill_values import with_holes
from morse_atlas.core.fields.means import Means
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.time.series import rows_by

_CHUNK_VALUES = 2**22
_RIDGE = 1e-7  # Keeps a harmonic at 0 if a sample's known phases cannot tell it from the others.


class _Anomalies(StandIn):
    """The fields of a stack less their means.

    places: each field's part and its three phases. is_own: the means are of these very fields.
    """

    def __init__(
        self, stack: Stack, means: Means, places: np.ndarray, mask_value: float | Auto, is_own: bool
    ) -> None:
        super().__init__(stack)
        self.is_own = is_own
        self.path, self.linked, self.threadsafe = stack.path, stack.linked, stack.threadsafe
        self.source, self._means, self._places, self._mask_value = stack, means, places, mask_value

    def read(self, indices: np.ndarray) -> np.ndarray:
        fields = with_holes(self.source.read(indices), self._mask_value)
        anomalies = np.empty_like(fields)
        for anomaly, field, place in zip(anomalies, fields, self._places[indices], strict=True):
            mean = self._means.at(int(place[0]), place[1:])
            np.subtract(field, mean, out=anomaly, casting="same_kind")
        return anomalies


def anomalies_of(
    collection: Collection,
    means: Means | str,
    mask_value: float | Auto,
    encode: Encoding | None = None,
    period: float = np.nan,
) -> Collection:
    """Subtract stored means, or with "mean" or "cycle" those of the collection itself.

    encode: helps to find a cycle's period, unless that `period` is known.
    """
    whole, _ = collection.uncropped()
    whole = replace(whole, columns=whole.columns.without(*whole.columns.named("crop")))
    shape = whole.sizes[0] if isinstance(means, str) else means.fields.shape[2:]
    is_other = (whole.sizes.shape[1] != len(shape)) or (whole.sizes != shape).any(axis=1)
    if len(other := whole.sizes[is_other]):
        raise AtlasError(
            f"Mean fields of {size_text(shape)} cannot be subtracted from one of"
            f" {size_text(other.ravel()[: whole.dimensions])}. Bring the fields to one grid."
        )
    clocks = Clocks(whole, mask_value)
    is_own = isinstance(means, str)
    if isinstance(means, str):
        means = _means_of(clocks, means, encode, period)
    # The places follow from the means alone, so that a saved map finds the same ones again.
    places = _places_among(means, clocks)
    stacks = [*collection.stacks]
    for own, number in enumerate(np.unique(collection.windows["stack"])):
        rows = slice(*np.searchsorted(whole.windows["stack"], [own, own + 1]))
        by_index = np.zeros((stacks[number].shape[0], places.shape[1]))
        by_index[whole.windows["index"][rows]] = places[rows]
        stacks[number] = _Anomalies(stacks[number], means, by_index, mask_value, is_own)
    used = {
        "subtract": "mean" if means.kind == "mean" else "cycle",
        "subtracted": means.fingerprint,
    }
    provenance = collection.provenance.after("fields", used | {"mask_value": mask_value})
    return replace(collection, stacks=stacks, provenance=provenance, subtracted=means)


def masked_once(
    collection: Collection, mask_value: float | Auto
) -> tuple[Collection, float | Auto]:
    """Return the fields, and the mask value that is still to be applied to what they read.

    A mask value means the values as they are stored. So anomalies get it before the subtraction,
    and none after it: NaN masks nothing.
    """
    if collection.subtracted is None:
        return collection, mask_value
    used = collection.provenance.reading
    if mask_value not in (AUTO, used.get("mask_value")) and not math.isnan(mask_value):
        if not any(isinstance(stack, _Anomalies) for stack in collection.stacks):
            raise AtlasError(
                "These anomalies cannot take a mask value. Subtract after making volumes."
            )
        stacks = [s.source if isinstance(s, _Anomalies) else s for s in collection.stacks]
        is_own = any(isinstance(s, _Anomalies) and s.is_own for s in collection.stacks)
        means = used["subtract"] if is_own else collection.subtracted
        stored, period = replace(collection, stacks=stacks), collection.subtracted.period
        collection = anomalies_of(stored, means, mask_value, period=period)
    return collection, math.nan


def _part_names(columns: MemberTable) -> np.ndarray:
    names = [
        np.char.add(f"{n} ", columns[n].astype(str)) for n in columns.named("level", "channel")
    ]
    return np.array([*map(", ".join, zip(*names, strict=True))] or [""] * len(columns["MemberId"]))


def _means_of(clocks: Clocks, wanted: str, encode: Encoding | None, period: float) -> Means:
    parts, sizes = np.unique(_part_names(clocks.whole.columns), return_counts=True)
    if sizes.min() == 1:  # The slices of one stack, say. Each would be its own mean.
        parts = np.array([""])
    means = Means(np.empty(0), "mean", parts, period)
    if wanted == "cycle":
        means = cycles_of(clocks, replace(means, kind="dated"), encode)
    means = replace(means, fields=_fitted(clocks, means, _places_among(means, clocks)))
    names = (
        "the year",
        "the day",
        f"the period {means.period:.4g}" + " days" * (means.kind != "timed"),
    )
    cycles = zip(names, means.harmonics, strict=True)
    what = " and of ".join(f"{name} ({n} harmonic{'s' * (n > 1)})" for name, n in cycles if n)
    each = ", for each level and channel" * (len(parts) > 1)
    log.info(f"The mean {f'cycle of {what}' if what else 'field'} is subtracted{each}.")
    return means


def _fitted(clocks: Clocks, means: Means, places: np.ndarray) -> np.ndarray:
    """Return the least-squares terms of each part and sample, from the members that have it."""
    whole, parts, factors = clocks.whole, places[:, 0].astype(int), means.terms(places[:, 1:])
    shape = (len(means.parts), factors.shape[1], *whole.sizes[0].tolist())
    if math.prod(shape) > MAX_SAMPLES:
        raise AtlasError(
            f"{math.prod(shape[:2]):,} mean fields of {size_text(shape[2:])} are over the limit of"
            f" {MAX_SAMPLES:,} samples. Use fewer levels or a coarser grid."
        )
    moments, dtype = np.zeros((*shape[:2], math.prod(shape[2:]))), np.dtype(np.float32)
    masks: dict[bytes, int] = {}  # The distinct sets of known samples, as bits, with their numbers.
    numbers = []
    for rows, fields in whole.map(
        lambda _, given: with_holes(given, clocks.mask_value), "Averaging fields"
    ):
        dtype, fields = np.promote_types(dtype, fields.dtype), fields.reshape(len(fields), -1)
        # One by one, so that the sums do not depend on the batches.
        for field, part, own in zip(fields, parts[rows], factors[rows], strict=True):
            is_known = np.isfinite(field)
            values = (field if is_known.all() else np.where(is_known, field, 0)).astype(np.float64)
            dger(1.0, values, own, a=moments[part].T, overwrite_a=True)
            numbers.append(masks.setdefault(np.packbits(is_known).tobytes(), len(masks)))
    bits, known = np.array([np.frombuffer(mask, np.uint8) for mask in masks]), np.array(numbers)
    for part, members in enumerate(rows_by(parts)):
        alike = [factors[members[same]] for same in rows_by(known[members])]
        grams = np.array([own.T @ own for own in alike])
        _solve(moments[part], grams, bits[np.unique(known[members])])
    return moments.reshape(shape).astype(dtype)


def _solve(moments: np.ndarray, grams: np.ndarray, bits: np.ndarray) -> None:
    """Turn (term, sample) moments into terms. Each Gram matrix counts where its bits are set."""
    size = len(moments)
    step = max(_CHUNK_VALUES // max(len(bits), size**2) // 8, 1)
    for start in range(0, bits.shape[1], step):
        chunk = moments[:, 8 * start : 8 * (start + step)]
        is_known = np.unpackbits(bits[:, start : start + step], axis=1)[:, : chunk.shape[1]]
        own = np.tensordot(is_known.T.astype(float), grams, 1)
        counts = own[:, :1, :1]
        own = own + counts * _RIDGE * np.diag(np.arange(size) > 0) + (counts == 0) * np.eye(size)
        terms = np.linalg.solve(own, chunk.T[..., np.newaxis])
        chunk[:] = np.where(counts > 0, terms, np.nan)[..., 0].T


def _places_among(means: Means, clocks: Clocks) -> np.ndarray:
    names, places = _part_names(clocks.whole.columns), np.zeros((len(clocks.whole), 4))
    if len(means.parts) > 1:
        if len(unknown := names[~np.isin(names, means.parts)]):
            raise AtlasError(
                f"No mean field is stored for {unknown[0] or 'members without a level'}."
            )
        places[:, 0] = np.searchsorted(means.parts, names)
    if means.kind != "mean":
        places[:, 1:] = phases_in(clocks, means, places[:, 0].astype(int))
    if means.kind == "months":
        for part, month in np.unique(places[:, [0, 3]].astype(int), axis=0):
            if np.isnan(means.fields[part, month]).all():
                raise AtlasError(f"No mean field is stored for month {month + 1}.")
    return places
