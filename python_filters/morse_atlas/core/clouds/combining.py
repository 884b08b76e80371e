"""One barcode from two tests. Each gives a lower bound on a Betti number, so the higher is kept."""

from dataclasses import dataclass
from functools import cached_property

from morse_atlas.core.clouds.barcode import Bar, Barcode, Diagram
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.frames import LOW_DIMENSION, frame_for
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings
from morse_atlas.core.parameters import AUTO

_ADVICE = (
    "A bar is long, but hole-free data too often make one as long. More points, or less noise,"
    " would settle it."
)


@dataclass(frozen=True)
class RawFindings:
    """diagrams: what the untreated points show, by dimension; none if they are too few."""

    diagrams: list[Diagram]
    walks: Walks
    settings: BarcodeSettings
    is_treated: bool

    @property
    def is_final(self) -> bool:
        """Whether the treated points need no test."""
        return self._decides_alone and not self._prefers_treated

    @cached_property
    def _decides_alone(self) -> bool:
        """Whether the null models of the Monte Carlo test do not apply.

        They do not to a manifold: points that show a hole and do not fill their space, or a curve
        or sheet that bends through many dimensions. Nor do they to the tails of untreated points.
        A series is thinned for the raw test, so it needs the other test unless it shows a hole.
        """
        if not self.diagrams:
            return False
        graph = self.walks.graph
        has_hole = any(diagram.count() for diagram in self.diagrams[1:])
        if has_hole and round(graph.dimension) < self.walks.frame.dimension:
            return True
        axes = frame_for(graph.points, DenoiseSettings()).dimension
        is_bent = graph.dimension < LOW_DIMENSION < axes
        return not self.walks.in_time_order and (is_bent or not self.is_treated)

    def is_complete(self, candidates: list[Bar], unbeaten: list[Bar]) -> bool:
        """Whether these finite bars of the treated points can add nothing to the findings."""
        # Beside holes that are known, only a bar that can still be significant is worth time.
        return all(
            sum(bar.dimension == dimension for bar in (unbeaten if known else candidates)) <= known
            for dimension, known in enumerate(self._known)
        )

    def merge_into(self, barcode: Barcode) -> None:
        """Replace the treated points' bars in each dimension where the raw points show more."""
        kept = []
        for dimension in range(barcode.max_dimension + 1):
            diagrams = self._alternatives(barcode, dimension)
            kept.append(best := max(diagrams, key=lambda diagram: diagram.strength))
            if max(sum(diagram.strength) for diagram in diagrams) > best.count():
                barcode.advice[dimension] = _ADVICE
        barcode.bars = [bar for diagram in kept for bar in diagram.bars]
        barcode.sources = [diagram.source for diagram in kept]
        barcode.null_lengths = [diagram.null_length for diagram in kept]

    def _alternatives(self, barcode: Barcode, dimension: int) -> list[Diagram]:
        """The diagrams to choose from. Of two that show as much, the first is preferred."""
        raw = self.diagrams[dimension : dimension + 1]
        if self.is_final:
            return raw
        source, bars = barcode.sources[dimension], barcode.of_dimension(dimension)
        treated = Diagram(source, bars, barcode.null_lengths[dimension])
        if self._decides_alone:
            return [treated] if treated.strength == raw[0].strength else raw
        return [*raw, treated] if self._known[dimension] else [treated, *raw]

    @property
    def _prefers_treated(self) -> bool:
        """A user who sets up the complex, or asks for restarts, wants the treated points' bars."""
        settings = self.settings
        return settings.complex != "rips" or settings.vertices != AUTO or settings.restarts > 0

    @cached_property
    def _known(self) -> list[int]:
        """By dimension, how many significant finite bars the treated points need not show again."""
        if self._prefers_treated or not self.diagrams:
            return [0] * (self.settings.max_dimension + 1)
        return [diagram.count() - (not d) for d, diagram in enumerate(self.diagrams)]
