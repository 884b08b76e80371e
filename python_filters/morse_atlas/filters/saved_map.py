"""Saved Map."""

from typing import TYPE_CHECKING

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.filters.latent_projector import MapFilter
from morse_atlas.outputs.settings import FolderSettings, StoredSettings

if TYPE_CHECKING:
    from morse_atlas.core.maps.projection import Map


class SavedMap(MapFilter):
    """A map that morse-atlas embed made, without computing it again.

    The view.pvsm of an output folder holds its map inside, so it opens wherever it is moved.
    """

    label = "Saved Map"
    settings = FolderSettings, StoredSettings
    extra_xml = (
        '<Property name="Recompute"><Documentation>Build the filters that made this map, with its'
        " settings, so that you can change them.</Documentation></Property>"
    )

    def map(self) -> "Map":
        from morse_atlas.outputs.saved_maps import from_stored, read_folder, with_fields

        folder = self.settings_of(FolderSettings).folder
        stored = self.settings_of(StoredSettings).stored
        if folder or not stored:
            try:
                return with_fields(read_folder(folder))
            except AtlasError as error:
                if not stored:
                    raise
                log.warning(f"{error} The map inside this state is shown instead.")
        return with_fields(from_stored(stored))
