"""The one kind of result that every analysis returns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from morse_atlas.core.provenance import Provenance
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.tables import Columns
from morse_atlas.core.units import MEMBER_DIMENSIONS, Units

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Tables and arrays, with a summary and the story of their making.

    provenance: the settings of every step from the input on, and the input's fingerprint.
    messages: the automatic choices and the warnings.
    made_from: the fields, latents or tracks that it was computed from, if they are at hand.
    """

    # The name of its analysis, which is also its step in the provenance.
    step: ClassVar[str]
    # The dimension of each column that has a unit; see `core.units`.
    dimensions: ClassVar[Mapping[str, str]] = {}

    provenance: Provenance = field(default_factory=Provenance)
    messages: Sequence[str] = ()
    made_from: Any = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}. {self.summary}>"

    @property
    def summary(self) -> str:
        """What was found, in a sentence or two."""
        raise NotImplementedError

    @property
    def tables(self) -> dict[str, Columns]:
        """The tables by name. Each is a dictionary of equally long arrays."""
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        return {name: part for name, part in parts.items() if isinstance(part, dict)}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The images and other arrays that are no tables, by name."""
        return {}

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column and array that has one."""
        names = [name for table in (*self.tables.values(), self.arrays) for name in table]
        return Units.of(self.provenance).by_column(names, {**MEMBER_DIMENSIONS, **self.dimensions})

    @property
    def pictured(self) -> np.ndarray:
        """The ids of the members that its figure shows. Their arc images are saved with it."""
        return np.empty(0, int)

    def plot(self, path: str | os.PathLike[str] | None = None, **options: Any) -> "Figure":
        """Return its Matplotlib figure. With a path, it is saved too: PDF, SVG or PNG.

        The options are `width` and `height` in inches, `dpi`, `title`, and the figure's own.
        """
        return ANALYSES[self.step].plot(self, path, **options)

    def save(self, folder: str | os.PathLike[str], **options: Any) -> Path:
        """Write the output folder of its command, which `load` opens.

        The options are the figure's `format`, `width`, `height`, `dpi` and `title`.
        """
        return Path(ANALYSES[self.step].save(self, folder, **options))
