"""Storm Ensemble."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from morse_atlas.core.fields.settings import BlockSettings
from morse_atlas.core.parameters import Settings, parameter
from morse_atlas.filters.field_collections import CollectionFilter

if TYPE_CHECKING:
    from morse_atlas.core.fields.collection import Collection


@dataclass(frozen=True)
class StormSettings(Settings):
    runs: int = parameter(12, "How many runs, of 48 steps each.", minimum=1, maximum=1000)


class StormEnsemble(CollectionFilter):
    """Generated forecasts of storms on a globe, as pressure. The runs start alike and drift apart.

    Every second run has the Climate warm, and its storms lie nearer to the poles.
    """

    label = "Storm Ensemble"
    settings = StormSettings, BlockSettings
    side_by_side = True

    def collect(self) -> "Collection":
        from morse_atlas.readers.fields import read_fields

        return read_fields(f"storms:{self.settings_of(StormSettings).runs}")
