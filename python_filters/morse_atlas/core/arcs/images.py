"""Arc images of a whole collection."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morse_atlas.core.arcs.batches import Batch, map_batches, with_shared_range
from morse_atlas.core.arcs.complexes import persistence_curve
from morse_atlas.core.arcs.counting import counts_of
from morse_atlas.core.arcs.domains import domain_of
from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD, draws_for, noise_for
from morse_atlas.core.arcs.grid import draw_binary
from morse_atlas.core.arcs.levels import as_images
from morse_atlas.core.arcs.probability import MAX_IMAGE_PIXELS, draw_probabilities
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import with_size
from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.fields.anomalies import masked_once
from morse_atlas.core.fields.checksums import checksums_of
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.in_memory import collection_in_memory
from morse_atlas.core.fields.means import Means
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.volumes import as_volumes
from morse_atlas.core.members import MemberTable
from morse_atlas.core.morse.counts import COUNTS
from morse_atlas.core.parameters import AUTO, settings_from, takes
from morse_atlas.core.provenance import Provenance, fingerprint_of
from morse_atlas.core.reporting import log, progress_to
from morse_atlas.core.tables import Columns, gathered, rows_with_ids

MAX_PIXELS = 2**33
_SATURATED = 0.5
_WIDE_RATIO = 5
_PIXELS_A_PAIR = 50  # In an image that is neither blank nor saturated.


@dataclass(frozen=True, eq=False)
class ArcImages:
    """The second result of the pipeline: an image of each member's Morse complex.

    pixels: (member, channel, *space) as bytes; see `levels`.
    fields: what they were drawn from, if that is at hand. It may hold more members.
    checksums: of each member's field as it was then.
    subtracted: the means that were taken away from the fields, if any.
    """

    pixels: np.ndarray
    columns: MemberTable
    provenance: Provenance = field(default_factory=Provenance)
    fields: Collection | None = None
    checksums: np.ndarray | None = None
    subtracted: Means | None = None

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def images(self) -> np.ndarray:
        return as_images(self.pixels)

    @property
    def is_binary(self) -> bool:
        return self.pixels.shape[1] == 1

    @property
    def space(self) -> tuple[int, ...]:
        """The size of one image: (y, x), or of a volume (z, y, x)."""
        return self.pixels.shape[2:]

    @property
    def image_shape(self) -> tuple[int, ...]:
        """The shape of one of `images`."""
        return self.space if self.is_binary else self.pixels.shape[1:]

    @property
    def made_from(self) -> Collection | None:
        return self.fields

    def rows_of(self, member_ids: np.ndarray) -> np.ndarray:
        return rows_with_ids(self.columns["MemberId"], member_ids)

    def masked_values(self, member_ids: np.ndarray) -> np.ndarray:
        """For some members, the value that was left out as a fill value, or NaN."""
        if "MaskedValue" in self.columns.named("measure"):
            return self.columns["MaskedValue"][self.rows_of(member_ids)]
        given = self.provenance.of("arcs").get("mask_value", AUTO)
        return np.full(len(member_ids), np.nan if given == AUTO or self.subtracted else given)

    def fields_of(self, member_ids: np.ndarray) -> Collection:
        """Some members' fields. It is an error if they are no longer what was drawn."""
        members = self._members(member_ids)
        if self.checksums is not None:
            with progress_to(None):
                self._check(member_ids, members.fingerprint)
        return members

    def values_of(self, member_ids: np.ndarray) -> Iterator[tuple[np.ndarray, Geometry]]:
        """The same as arrays, each with its geometry, read once."""
        members = self._members(member_ids)
        for batch in members.batches():
            fields = members.read(batch)
            self._check(member_ids[batch], fingerprint_of(checksums_of(fields)))
            yield from zip(fields, map(members.geometry, range(len(members))[batch]), strict=True)

    def _members(self, member_ids: np.ndarray) -> Collection:
        if self.fields is None:
            raise AtlasError("The fields behind these arc images are not at hand.")
        return self.fields.take(rows_with_ids(self.fields.columns["MemberId"], member_ids))

    def _check(self, member_ids: np.ndarray, fingerprint: str) -> None:
        drawn = self.checksums
        if drawn is not None and fingerprint != fingerprint_of(drawn[self.rows_of(member_ids)]):
            raise AtlasError("The input has changed since its arcs were drawn. Map it again.")


def resolved(collection: Collection, settings: ArcSettings) -> ArcSettings:
    """The settings with each choice made that depends on the whole collection. Nothing is read."""
    settings = with_size(settings, collection)
    pixels, size = math.prod(settings.image_shape), size_text(settings.image_shape)
    if not settings.is_binary and pixels > MAX_IMAGE_PIXELS:
        raise AtlasError(
            f"Probability images of {size} are over the limit of {MAX_IMAGE_PIXELS:,}"
            " pixels each. Lower the resolution, or set a threshold for binary images."
        )
    if len(collection) * pixels * (1 if settings.is_binary else 2) > MAX_PIXELS:
        raise AtlasError(
            f"{len(collection):,} images of {size} are over the limit of"
            f" {MAX_PIXELS:,} pixels. Lower the resolution, or use fewer members."
        )
    return settings


def draw_members(collection: Collection, settings: ArcSettings) -> Columns:
    """With resolved settings, each member's "pixels", its "checksums" and its measures.

    A member's rows do not depend on the other members, so parts can be drawn anywhere.
    """
    return gathered(drawn_batches(collection, settings), len(collection))


def drawn_batches(
    collection: Collection, settings: ArcSettings, with_counts: bool = True
) -> Generator[tuple[np.ndarray, Columns], None, None]:
    """What `draw_members` returns, in batches, each with its rows.

    with_counts: False saves a pass over each field where only the pixels are wanted.
    """

    def draw(batch: Batch) -> Columns:
        if settings.is_binary:
            thresholds = batch.scale * settings.set_threshold
            pixels, counts = draw_binary(batch.fields, thresholds, batch.periodic, settings)
        else:
            pixels, has_features = draw_probabilities(batch, settings)
            counts = np.ones((len(pixels), len(COUNTS)), np.int32)
            if with_counts:
                counts = counts_of(batch.fields, MIDDLE_THRESHOLD * batch.span, batch.periodic)
            counts[:, COUNTS.index("NoFeatures")] = ~has_features  # This is said of the image.
        if np.any(lone := counts[:, 0] == 1):
            counts[lone, 0] = np.isfinite(batch.fields[lone].reshape(lone.sum(), -1)).any(axis=1)
        drawn = {"pixels": pixels, "checksums": checksums_of(batch.given)}
        drawn |= dict(zip(COUNTS, counts.T, strict=True))
        if settings.threshold == AUTO:  # The images then hide the members' amplitude.
            drawn["Range"] = batch.ranges
        return drawn | {"MaskedValue": batch.fills, "constants": batch.constants}

    if not settings.is_binary:
        noise_for(settings.image_shape)  # Now, or each thread would make its own.
    yield from map_batches(collection, settings, draw, "Drawing arcs")


def assembled(drawn: Columns, collection: Collection, settings: ArcSettings) -> ArcImages:
    """The result, from what `draw_members` gave for all members. Reports what needs a look."""
    measures = dict(drawn)
    pixels, checksums = measures.pop("pixels"), measures.pop("checksums")
    if empty := np.count_nonzero(measures["Cells"] == 0):
        measures["NoData"] = (measures["Cells"] == 0).astype(np.uint8)
        log.warning(
            f"{empty:,} members hold only NaN. Their images are blank and their NoData is 1."
        )
    _report_constants(measures.pop("constants"))
    _report_optional(measures)
    if "Range" in measures and settings.scale == "member" and collection.is_whole:
        _report_ranges(measures["Range"])
    provenance = Provenance(collection.provenance.steps, fingerprint_of(checksums))
    used = settings.as_dict() | {
        "shape": as_images(pixels[:0]).shape[1:],
        "dimensions": pixels.ndim - 2,
        "domain": domain_of(collection),
    }
    if not settings.is_binary:
        count, each, band, _ = draws_for(settings)
        used |= {"draws": count * each, "band": band}
        log.info(
            f"The probability images are {size_text(settings.image_shape)}, and features fade in"
            f" from {band[0]:.0%} to {band[1]:.0%} of the range."
        )
    columns = collection.columns.with_measures(measures)
    arcs = ArcImages(
        pixels,
        columns,
        provenance.after("arcs", used),
        collection,
        checksums,
        collection.subtracted,
    )
    if settings.is_binary:
        _review(arcs, collection, settings)
    return arcs


def _report_constants(constants: np.ndarray) -> None:
    if len(constants) > 1 and np.all(constants == constants[0]):
        log.info(
            f"A large region is {constants[0]:g} in every member. If it is a wall or land and not"
            f" data, give --mask-value {constants[0]:g}."
        )


def _report_ranges(ranges: np.ndarray) -> None:
    if (ranges := ranges[ranges > 0]).size and np.divide(
        *np.quantile(ranges, [0.95, 0.05])
    ) > _WIDE_RATIO:
        log.info(
            f"The members' ranges run from {ranges.min():.3g} to {ranges.max():.3g}, and each is"
            " drawn by its own. With --scale shared, amplitude counts."
        )


def _report_optional(measures: Columns) -> None:
    """The columns MaskedValue and NoFeatures stay only if they say something."""
    count, fills = len(measures["Cells"]), measures["MaskedValue"]
    if (fills := fills[np.isfinite(fills)]).size:
        log.warning(
            f"In {fills.size:,} of {count:,} members, {fills[0]:g} lies far outside all other"
            " values, and is left out as a fill value. To keep it, set the mask value to one that"
            " does not occur."
        )
    else:
        del measures["MaskedValue"]
    if not measures["NoFeatures"].any():
        del measures["NoFeatures"]
    elif measures["NoFeatures"].all():
        log.warning(
            "The members have no features: each is a slope or flat, with no peak, pit, ridge or"
            " valley above the threshold. Their map shows noise. Try --subtract mean, or"
            " --model fields."
        )


def _review(arcs: ArcImages, collection: Collection, settings: ArcSettings) -> None:
    """Warn of a threshold that spoils binary images, and offer one from the persistence curve."""
    lit, cells = np.count_nonzero(arcs.pixels) / arcs.pixels.size, arcs.columns["Cells"]
    # The ring around the last cell stays at any threshold.
    is_blank, threshold = cells.max() <= 1, settings.set_threshold
    if not (is_blank or lit > _SATURATED) or not (curve := persistence_curve(collection, settings)):
        return
    fitting = max(arcs.pixels[0].size / _PIXELS_A_PAIR, 1)
    better = curve["Threshold"][np.argmax(curve["Pairs"] <= min(fitting, 0.9 * curve["Pairs"][0]))]
    if better < threshold if is_blank else better > threshold:
        state = "nearly blank" if is_blank else "saturated"
        log.warning(
            f"At threshold {threshold:g} the images are {state}:"
            f" {lit:.1%} of the pixels are lit. Try {better:.3g}, or auto."
        )


def rasterize(collection: Collection, settings: ArcSettings, with_counts: bool = True) -> ArcImages:
    collection, _ = masked_once(collection, settings.mask_value)
    settings = with_shared_range(collection, resolved(collection, settings))
    drawn = gathered(drawn_batches(collection, settings, with_counts), len(collection))
    return assembled(drawn, collection, settings)


@takes(ArcSettings)
def arc_images(
    fields: Any, *, periodic: str = AUTO, volumes: bool = False, **options: Any
) -> np.ndarray:
    """Draw the Morse complex of each field.

    `fields` is an array (member, y, x), a list of 2D arrays of any sizes, or what `read_fields`
    returns. NaN and masked values are holes in the domain. The result is probability images:
    (member, 2, y, x) as float32, with valleys first and ridges second. With a threshold it is
    binary images: (member, y, x) of 0 and 1, as uint8.

    >>> fields = np.random.default_rng(0).random((3, 20, 40))
    >>> arc_images(fields).shape, arc_images(fields, threshold=0.5).shape
    ((3, 2, 40, 80), (3, 64, 64))

    periodic: "x", "y" or "xy": the axes along which arcs cross the domain's seam.
    volumes: an array is (member, z, y, x), and the images have z before y.
    """
    reading = settings_from(FieldSettings, {"periodic": periodic, "volumes": volumes})
    members = collection_in_memory(fields, reading)
    members = as_volumes(members, 0) if volumes else members
    members = members.wrapped(reading.periodic)
    return rasterize(members, ArcSettings(**options), with_counts=False).images
