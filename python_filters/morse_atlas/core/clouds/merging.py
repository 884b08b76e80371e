"""One barcode from two tests. Each gives a lower bound on a Betti number, so the higher is kept."""

from dataclasses import dataclass, replace
from functools import cached_property

from morse_atlas.core.clouds.barcode import Bar, Barcode, Diagram
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.settings import BarcodeSettings
from morse_atlas.core.parameters import AUTO

_SUGGESTIVE = (
    "A bar is long, but hole-free data too often make one as long. More points, or less noise,"
    " would settle it."
)


@dataclass(frozen=True)
class RawFindings:
    """diagrams: what the untreated points show, by dimension; none if they are too few."""

    diagrams: list[Diagram]
    walks: Walks
    settings: BarcodeSettings

    def settle(self, standing: list[Bar], unbeaten: list[Bar]) -> bool:
        """Whether these finite bars of the treated points can add nothing to the findings."""
        for dimension, known in enumerate(self._known):
            # Beside holes that are known, only a bar that can still be significant is worth time.
            rivals = [
                bar for bar in (unbeaten if known else standing) if bar.dimension == dimension
            ]
            if not self._is_final(dimension) and (len(rivals) > known or self._elsewhere(rivals)):
                return False
        return True

    def merge_into(self, barcode: Barcode) -> None:
        """Replace the treated points' bars in each dimension where the raw points show more."""
        kept = []
        for dimension, source in enumerate(barcode.sources):
            treated = Diagram(
                source, barcode.of_dimension(dimension), barcode.null_lengths[dimension]
            )
            rivals = [treated, *self.diagrams[dimension : dimension + 1]]
            if self._known[dimension]:
                more = [replace(bar, source=source) for bar in self._elsewhere(treated.bars)]
                rivals = [rivals[1].with_bars([bar for bar in more if bar.significant]), treated]
            if self._is_final(dimension):
                rivals = [self.diagrams[dimension]]
            kept.append(best := max(rivals, key=lambda diagram: diagram.strength))
            if max(sum(diagram.strength) for diagram in rivals) > best.count():
                barcode.advice[dimension] = _SUGGESTIVE
        barcode.bars = [bar for diagram in kept for bar in diagram.bars]
        barcode.sources = [diagram.source for diagram in kept]
        barcode.null_lengths = [diagram.null_length for diagram in kept]

    @cached_property
    def _known(self) -> list[int]:
        """By dimension, how many significant finite bars the treated points need not show again."""
        settings = self.settings
        # Whoever describes a complex, or follows its bars through restarts, wants to see its bars.
        described = settings.complex != "rips" or settings.vertices != AUTO or settings.restarts
        if described or not self.diagrams:
            return [0] * (settings.max_dimension + 1)
        return [diagram.count() - (not d) for d, diagram in enumerate(self.diagrams)]

    def _is_final(self, dimension: int) -> bool:
        """Blobs are no null for what de-noising makes of sheets, whose raw points show it all."""
        return bool(dimension and any(self._known[1:]) and self.walks.graph.is_thin)

    def _elsewhere(self, bars: list[Bar]) -> list[Bar]:
        """The loops among these that lie in a component where the raw points show none."""
        loops = [(bar, bar.loop.cycle[0]) for bar in bars if bar.loop]
        if not loops or not self._known[1] or self.walks.in_time_order:
            return []
        labels, raw = self.walks.graph.labels, self.diagrams[1].bars
        taken = {labels[bar.loop.cycle[0]] for bar in raw if bar.loop and bar.significant}
        return [bar for bar, row in loops if labels[row] not in taken]
