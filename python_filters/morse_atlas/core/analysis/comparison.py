"""Where the arcs of two sides differ, and whether that is more than chance."""

from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from morse_atlas.core.analysis.design import Design, design_of
from morse_atlas.core.analysis.mean_fields import mean_fields
from morse_atlas.core.analysis.permutations import adjusted_p_values, largest_differences
from morse_atlas.core.analysis.settings import USUAL_LEVEL, PermutationSettings
from morse_atlas.core.analysis.sides import Sides, has_value
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.volumes import Pile, piles_of
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, column_named, rows_with_ids
from morse_atlas.core.time.series import numbers_of, runs_of, times_of

_AUTO_LEVEL = 0.02
_CHUNK_VALUES = 2**22


@dataclass(frozen=True, eq=False)
class Comparison:
    """Side A against side B. Whatever is an image is shaped as one arc image.

    Slices at several heights are compared at each, and their images then have z before y.

    names, sizes: of the sides, and how many members they have.
    means: (side, ...), their mean images. By a number, they are a linear fit at one standard
        deviation above and below its mean.
    p_values: for each pixel, adjusted for all the others. They are NaN if there are too few
        independent units for a test, and None if the sides were found from the images.
    level: the p-value up to which a pixel is significant; None if there was no test.
    field_means: (side, *space), the same of the fields, if they were at hand.
    geometry: where the fields lie.
    is_binary: whether the images had no axis of channels. is_regression: it is by a number.
    """

    names: tuple[str, str]
    sizes: tuple[int, int]
    means: np.ndarray
    p_values: np.ndarray | None
    level: float | None
    geometry: Geometry
    is_binary: bool
    is_regression: bool
    field_means: np.ndarray | None = None
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def difference(self) -> np.ndarray:
        """Side A's mean image less side B's."""
        return self.means[0] - self.means[1]

    @property
    def field_difference(self) -> np.ndarray | None:
        return None if self.field_means is None else self.field_means[0] - self.field_means[1]

    @property
    def p_value(self) -> float | None:
        """Of the hypothesis that the sides differ nowhere; NaN or None as in `p_values`."""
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
        """One of its images as (channel, *space)."""
        return image[np.newaxis] if self.is_binary else image

    @property
    def summary(self) -> str:
        count, noun = (
            np.count_nonzero(self.marked),
            "voxel" if self.geometry.z is not None else "pixel",
        )
        if self.level is None:
            cause = (
                "the sides were found from these images"
                if self.p_values is None
                else "there are too few independent units"
            )
            return (
                f"There is no test, as {cause}. The {count:,} {noun}s that differ most are marked."
            )
        few = {0: f"No {noun} differs", 1: f"1 {noun} differs"}
        test = f"p = {self.p_value:.2g}; level {self.level:.2g} for the whole image"
        return f"{few.get(count, f'{count:,} {noun}s differ')} significantly ({test})."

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
        """The same of the fields; none if they were not at hand."""
        if self.field_means is None:
            return {}
        a, b = self.field_means
        return {"FieldDifference": a - b, "FieldA": a, "FieldB": b}


def compare_images(
    images: np.ndarray,
    columns: MemberTable,
    sides: Sides,
    settings: PermutationSettings,
    runs: str = "",
    is_binary: bool = False,
    are_layers: bool = False,
) -> Comparison:
    """images: (member, channel, *space), of members that are all on a side.

    runs: the column that names the independent runs, if the user has named one.
    are_layers: the first axis of space counts slices, which are not blurred into each other.
    """
    p_values = level = None
    used = settings.as_dict() | {"sides": sides.names}
    if not sides.from_images:
        numbers = numbers_of([columns[runs]], len(images)) if runs else runs_of(columns)
        design = design_of(columns, sides.values, numbers)
        names = [n for n in ([runs] if runs else columns.named("run")) if len({*columns[n]}) > 1]
        noun = design.noun + "s" * (len(design) != 1)
        noun += f" ({', '.join(names)})" * (design.noun == "run" and bool(names))
        level, p_values = _level(design, noun, settings, columns), np.full(images.shape[1:], np.nan)
        used |= {"blocks": noun, "units": len(design)}
        if level is not None:
            tested = images.reshape(len(images), -1, *images.shape[2 + are_layers :])
            p_values = adjusted_p_values(tested, design, settings.permutations, settings.seed)
            p_values = p_values.reshape(images.shape[1:])
    means = _weighted_sums(images, sides.weights())
    if is_binary:
        means, p_values = means[:, 0], None if p_values is None else p_values[0]
    geometry = Geometry.plain(*images.shape[2:])
    result = Comparison(
        sides.names,
        sides.sizes,
        means,
        p_values,
        level,
        geometry,
        is_binary,
        sides.numbers is not None,
    )
    for letter, name, size in zip("AB", sides.names, sides.sizes, strict=True):
        if sides.numbers is None:
            log.info(f"Side {letter} is {name}, with {size:,} member{'s' * (size > 1)}.")
    log.info(result.summary)
    used |= {"level": level, "p_value": None if level is None else result.p_value}
    return replace(result, provenance=Provenance().after("comparison", used))


def compared_rows(columns: MemberTable, sides: Sides, runs: str = "") -> np.ndarray:
    """The members that have a side and a run, in order of time."""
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
    """columns: the members that `sides` speaks of, all of which have an image in `arcs`."""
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
    """For slices of volumes that are each on one side: their level, and (volume, height) rows."""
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


def _level(
    design: Design, noun: str, settings: PermutationSettings, columns: MemberTable
) -> float | None:
    least = max(design.least_p_value, 1 / (settings.permutations + 1))
    level = min(max(least, _AUTO_LEVEL), USUAL_LEVEL) if settings.level == AUTO else settings.level
    units = f"{len(design):,} {noun}"
    is_exact = design.relabellings <= settings.permutations + 1
    if least <= level:
        ways = f"all {design.relabellings:,}" if is_exact else f"{settings.permutations:,} random"
        log.info(f"The test relabels {units}, in {ways} ways.")
        return level
    remedy = (
        "A test takes four runs on each side, six runs that are on both, or a label that changes"
        " sides at least six times in a series."
    )
    for name in columns.named("level")[:1]:
        remedy += f" If the values of {name} are independent runs, set runs to {name}."
    log.warning(
        f"With {units}, no p-value can be under {least:.2g}, so there is no test at level"
        f" {level:.2g}. {remedy if is_exact else 'Use more permutations.'}"
    )
    return None
