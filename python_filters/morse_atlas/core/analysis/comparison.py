"""Where the arcs of two sides differ, and whether that is more than chance."""

from dataclasses import dataclass, field, replace

import numpy as np

from morse_atlas.core.analysis.blocks import USUAL_LEVEL, Blocks, blocks_of, order_in_time
from morse_atlas.core.analysis.design import Design
from morse_atlas.core.analysis.mean_fields import mean_fields
from morse_atlas.core.analysis.permutations import adjusted_p_values, largest_differences
from morse_atlas.core.analysis.settings import PermutationSettings
from morse_atlas.core.analysis.sides import Sides
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

_AUTO_LEVEL = 0.02
_CHUNK_VALUES = 2**22


@dataclass(frozen=True, eq=False)
class Comparison:
    """Side A against side B. Whatever is an image is shaped as one arc image.

    names, sizes: of the sides, and how many members they have.
    means: (side, ...), their mean images.
    p_values: for each pixel, adjusted for all the others; None if there was no test.
    level: the p-value up to which a pixel is significant; None if the runs allow no such test.
    field_means: (side, y, x), their mean fields, if the fields were at hand.
    geometry: where the fields lie.
    """

    names: tuple[str, str]
    sizes: tuple[int, int]
    means: np.ndarray
    p_values: np.ndarray | None
    level: float | None
    geometry: Geometry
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
        """Of the hypothesis that the sides differ nowhere."""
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
        return largest_differences(self.difference) if self.level is None else self.significant

    @property
    def summary(self) -> str:
        count = np.count_nonzero(self.marked)
        if self.level is None:
            cause = (
                "the sides were found from these images"
                if self.p_values is None
                else "there are too few independent runs"
            )
            return (
                f"There is no test, as {cause}. The {count:,} pixels that differ most are marked."
            )
        few = {0: "No pixel differs", 1: "1 pixel differs"}
        test = f"p = {self.p_value:.2g}; level {self.level:.2g} for the whole image"
        return f"{few.get(count, f'{count:,} pixels differ')} significantly ({test})."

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

    @property
    def is_binary(self) -> bool:
        """Whether the images had one channel, whose pixels go by sample numbers."""
        return self.means.ndim == 3


def compare_images(
    images: np.ndarray,
    sides: Sides,
    blocks: Blocks,
    settings: PermutationSettings,
    scale: float = 1,
) -> Comparison:
    """images: (member, ..., y, x), whose values are to be divided by `scale`."""
    design, sizes = Design(sides.signs, blocks.numbers), sides.sizes
    means = np.array([_mean(images, np.flatnonzero(sides.signs == sign)) for sign in (1, -1)])
    p_values = level = None
    if not sides.from_images:
        level = _level(design, blocks.noun, settings)
        p_values = adjusted_p_values(images, design, settings.permutations, settings.seed)
    geometry = Geometry.plain(*images.shape[-2:])
    result = Comparison(sides.names, sizes, means / scale, p_values, level, geometry)
    for letter, name, size in zip("AB", sides.names, sizes, strict=True):
        log.info(f"Side {letter} is {name}, with {size:,} member{'s' * (size > 1)}.")
    log.info(result.summary)
    used = settings.as_dict() | {"sides": sides.names, "blocks": blocks.noun, "level": level}
    used["p_value"] = None if level is None else result.p_value
    return replace(result, provenance=Provenance().after("comparison", used))


def compare_members(
    arcs: ArcImages,
    columns: MemberTable,
    sides: Sides,
    settings: PermutationSettings,
    runs: str = "",
) -> Comparison:
    """columns: the members that `sides` speaks of, all of which have an image in `arcs`."""
    rows = order_in_time(columns)
    rows = rows[sides.signs[rows] != 0]
    columns, sides = columns.take(rows), replace(sides, signs=sides.signs[rows])
    pixels = arcs.pixels[arcs.rows_of(columns["MemberId"])]
    blocks = blocks_of(columns, sides.signs, pixels.reshape(len(pixels), -1), runs)
    found = compare_images(pixels, sides, blocks, settings, CERTAIN if pixels.ndim > 3 else 1)
    geometry, fields = mean_fields(arcs, columns["MemberId"], sides.signs) or (found.geometry, None)
    provenance = arcs.provenance.after("comparison", found.provenance.of("comparison"))
    return replace(found, geometry=geometry, field_means=fields, provenance=provenance)


def _mean(images: np.ndarray, rows: np.ndarray) -> np.ndarray:
    total, step = np.zeros(images.shape[1:]), max(_CHUNK_VALUES // images[0].size, 1)
    for start in range(0, len(rows), step):
        total += images[rows[start : start + step]].sum(axis=0, dtype=np.float64)
    return total / len(rows)


def _level(design: Design, noun: str, settings: PermutationSettings) -> float | None:
    least = max(design.least_p_value(), 1 / (settings.permutations + 1))
    count = np.count_nonzero(design.sizes.any(axis=0))
    level = min(max(least, _AUTO_LEVEL), USUAL_LEVEL) if settings.level == AUTO else settings.level
    if least > level:
        remedy = (
            "Use more permutations."
            if design.relabellings > settings.permutations + 1
            else "Four runs on each side are enough, or six that are on both."
        )
        log.warning(
            f"With {count:,} {noun}, no p-value can be under {least:.2g}, so no pixel can be"
            f" significant at level {level:.2g}. {remedy}"
        )
        return None
    tried = min(design.relabellings, settings.permutations + 1)
    ways = f"all {tried:,}" if tried == design.relabellings else f"{tried - 1:,} random"
    log.info(f"The test relabels {count:,} {noun}, in {ways} ways.")
    return level
