"""Where the arcs of two sides differ, and whether that is more than chance."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import ClassVar

import numpy as np

from morse_atlas.core.analysis.mean_fields import mean_fields
from morse_atlas.core.analysis.permutations import largest_differences
from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings
from morse_atlas.core.analysis.sides import Sides, has_value, sides_by
from morse_atlas.core.analysis.significance import CIRCULAR, TOO_FEW, permutation_test
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.volumes import Pile, piles_of
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, column_named, rows_with_ids
from morse_atlas.core.time.series import times_of

_CHUNK_VALUES = 2**22
_FIELDS = "FieldDifference", "FieldA", "FieldB"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Side A against side B. Whatever is an image is shaped as one arc image.

    Slices at several heights are compared at each, and their images then have z before y.

    names, sizes: of the sides, and how many members they have.
    means: (side, ...), their mean images. By a number, they are a linear fit at one standard
        deviation above and below its mean.
    p_values: for each pixel, adjusted for all the others. They are None if the sides were found
        from the images, and NaN if there is no test for another reason.
    level: the p-value up to which a pixel is significant; None if there was no test.
    field_means: (side, *space), the same of the fields, if they were at hand.
    geometry: where the fields lie.
    is_binary: whether the images had no axis of channels. is_regression: it is by a number.
    caveat: what undermines the p-value, or why there is none. The summary includes it.
    """

    step = "comparison"
    dimensions: ClassVar = {"X": "x", "Y": "y", "Z": "z"} | dict.fromkeys(_FIELDS, "field")

    names: tuple[str, str]
    sizes: tuple[int, int]
    means: np.ndarray
    p_values: np.ndarray | None
    level: float | None
    geometry: Geometry
    is_binary: bool
    is_regression: bool
    field_means: np.ndarray | None = None
    caveat: str = ""

    @property
    def difference(self) -> np.ndarray:
        """Side A's mean image less side B's."""
        return self.means[0] - self.means[1]

    @property
    def field_difference(self) -> np.ndarray | None:
        return self.fields.get("FieldDifference")

    @property
    def p_value(self) -> float | None:
        """That of the hypothesis that the sides differ nowhere. It may be NaN or None too."""
        return None if self.p_values is None else float(self.p_values.min())

    @property
    def significant(self) -> np.ndarray:
        """True where the sides differ significantly."""
        if self.p_values is None or self.level is None:
            return np.zeros(self.means.shape[1:], bool)
        return self.p_values <= self.level + 1e-12

    @property
    def marked(self) -> np.ndarray:
        """The significant pixels, or without a test, those of the largest differences."""
        if self.level is not None:
            return self.significant
        return largest_differences(self.by_channel(self.difference)).reshape(self.difference.shape)

    def by_channel(self, image: np.ndarray) -> np.ndarray:
        """Return one of its images as (channel, *space)."""
        return image[np.newaxis] if self.is_binary else image

    @property
    def summary(self) -> str:
        count = np.count_nonzero(self.marked)
        noun = "pixel" if self.geometry.z is None else "voxel"
        if self.level is None:
            cause = self.caveat or (CIRCULAR if self.p_values is None else TOO_FEW)
            marks = f" The {count:,} {noun}s that differ most are marked." * bool(count)
            return f"There is no test, as {cause}.{marks}"
        few = {0: f"No {noun} differs", 1: f"1 {noun} differs"}
        test = f"p = {self.p_value:.2g}; level {self.level:.2g} for the whole image"
        caveat = f", {self.caveat}" * bool(self.caveat)
        return f"{few.get(count, f'{count:,} {noun}s differ')} significantly ({test}){caveat}."

    @property
    def tables(self) -> dict[str, Columns]:
        """The table comparison has a row for each pixel of each channel, at its place."""
        shape = self.difference.shape
        centres = self.geometry.pixel_centres(shape[not self.is_binary :], self.is_binary)
        places = np.moveaxis(self.geometry.points(*np.ix_(*centres)), -1, 0)
        table = dict(zip("XYZ", places, strict=True))
        if not self.is_binary:
            table["Arcs"] = np.array(["descending", "ascending"]).reshape(2, *[1] * len(centres))
        pixels = {n: np.broadcast_to(v, shape).ravel() for n, v in (table | self.images).items()}
        return {"comparison": pixels, "summary": self.findings}

    @property
    def arrays(self) -> Columns:
        return self.images | self.fields

    @property
    def findings(self) -> Columns:
        """A table of one row."""
        found = {
            "SideA": self.names[0],
            "SideB": self.names[1],
            "MembersA": self.sizes[0],
            "MembersB": self.sizes[1],
            "Marked": np.count_nonzero(self.marked),
            **({} if self.level is None else {"PValue": self.p_value, "Level": self.level}),
            "Finding": self.summary,
        }
        return {name: np.array([value]) for name, value in found.items()}

    @property
    def images(self) -> Columns:
        """All the images, by the names that they have in ParaView and in files."""
        found = {"Difference": self.difference, "MeanA": self.means[0], "MeanB": self.means[1]}
        if self.level is None or self.p_values is None:
            return found | {"Largest": self.marked.astype(np.uint8)}
        return found | {"Significant": self.marked.astype(np.uint8), "PValue": self.p_values}

    @property
    def fields(self) -> Columns:
        """The mean fields and their difference, if the fields were at hand."""
        if self.field_means is None:
            return {}
        a, b = self.field_means
        return dict(zip(_FIELDS, (a - b, a, b), strict=True))


def compare_images(
    images: np.ndarray,
    columns: MemberTable,
    sides: Sides,
    settings: PermutationSettings,
    runs: str = "",
    is_binary: bool = False,
    are_layers: bool = False,
) -> Comparison:
    """Compare the (member, channel, *space) images of members that are all on a side.

    runs: the column that names the independent runs, if the user has named one.
    are_layers: the first axis of space counts slices, which are not blurred into each other.
    """
    tested = images.reshape(len(images), -1, *images.shape[2 + are_layers :])
    test = permutation_test(tested, columns, sides, settings, runs)
    shape = images.shape[1 + is_binary :]
    found = Comparison(
        sides.names,
        sides.sizes,
        _weighted_sums(images, sides.weights()).reshape(2, *shape),
        None if test.p_values is None else test.p_values.reshape(shape),
        test.level,
        Geometry.plain(*images.shape[2:]),
        is_binary,
        sides.numbers is not None,
        caveat=test.caveat,
    )
    for letter, name, size in zip("AB", sides.names, sides.sizes, strict=True):
        if sides.numbers is None:
            log.info(f"Side {letter} is {name}, with {size:,} member{'s' * (size > 1)}.")
    (log.warning if sides.caveat and test.level else log.info)(found.summary)
    used = settings.as_dict() | test.used | {"sides": sides.names, "level": test.level}
    used["p_value"] = None if test.level is None else found.p_value
    return replace(found, provenance=Provenance().after("comparison", used))


def compare_by(latents: Latents, choice: SideSettings, settings: PermutationSettings) -> Comparison:
    """Compare the arc images behind some latents, on the sides that a column gives."""
    if latents.arcs is None:
        raise AtlasError("No arc images lie behind the input. Connect Arc Rasterizer's Images.")
    sides = sides_by(latents.columns, choice)
    found = compare_members(latents.arcs, latents.columns, sides, settings, choice.runs)
    used = {**found.provenance.of("comparison"), **choice.as_dict()}
    provenance = latents.provenance.after("comparison", used)
    return replace(found, provenance=provenance, made_from=latents)


def compared_rows(columns: MemberTable, sides: Sides, runs: str = "") -> np.ndarray:
    """Return the members that have a side and a run, in order of time."""
    times, is_used = times_of(columns), sides.signs != 0
    is_used &= has_value(column_named(columns, runs)) if runs else True
    rows = np.arange(len(is_used)) if times is None else times.argsort(kind="stable")
    return rows[is_used[rows]]


def compare_members(
    arcs: ArcImages,
    columns: MemberTable,
    sides: Sides,
    settings: PermutationSettings,
    runs: str = "",
) -> Comparison:
    """Compare the members in `columns`, all of which have an image in `arcs`."""
    rows = compared_rows(columns, sides, runs)
    columns, sides = columns.take(rows), sides.take(rows)
    level, piles = ("", None) if settings.average_levels else _heights(arcs, columns, sides, runs)
    ids = columns["MemberId"] if piles is None else columns["MemberId"][piles]
    pixels = arcs.pixels[arcs.rows_of(ids.ravel())]
    if piles is not None:
        pixels = pixels.reshape(*ids.shape, *pixels.shape[1:]).swapaxes(1, 2).copy()
        columns, sides = columns.take(piles[:, 0]), sides.take(piles[:, 0])
    found = compare_images(pixels, columns, sides, settings, runs, arcs.is_binary, bool(level))
    geometry, fields = mean_fields(arcs, ids, sides, level) or (found.geometry, None)
    provenance = arcs.provenance.after("comparison", found.provenance.of("comparison"))
    means = found.means / CERTAIN
    return replace(found, means=means, geometry=geometry, field_means=fields, provenance=provenance)


def _heights(
    arcs: ArcImages, columns: MemberTable, sides: Sides, runs: str
) -> tuple[str, np.ndarray | None]:
    """If whole volumes of slices are on the sides, return their level and (volume, height) rows."""
    level, piles = piles_of(MemberTable(columns, {runs: "run"}))
    if len(arcs.space) > 2 or not level or any(np.ptp(sides.values[rows]) for rows in piles):
        return "", None
    shared = reduce(np.intersect1d, (columns[level][rows] for rows in piles))
    if len(shared) < 2:
        log.warning(f"The members have no values of {level} in common, so it is averaged over.")
        return "", None
    log.info(
        f"The sides are compared at each of the {len(shared):,} values of {level} that all have."
        " To average over them, set average_levels."
    )
    rows = np.array([r[np.searchsorted(columns[level][r], shared)] for r in piles])
    if arcs.fields is not None:
        first = rows_with_ids(arcs.fields.columns["MemberId"], columns["MemberId"][rows[0]])
        rows = rows[:, Pile(arcs.fields.take(first), level, 0).order]
    return level, rows


def _weighted_sums(images: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals, step = np.zeros((2, *images.shape[1:])), max(_CHUNK_VALUES // images[0].size, 1)
    for total, own in zip(totals, weights, strict=True):
        for rows in np.split(used := np.flatnonzero(own), range(step, len(used), step)):
            total += np.tensordot(own[rows], images[rows], 1)
    return totals
