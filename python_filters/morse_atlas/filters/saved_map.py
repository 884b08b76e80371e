"""Saved Map."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.filters.base import Filter
from morse_atlas.filters.latent_projector import LatentProjector, map_outputs
from morse_atlas.outputs.settings import FolderSettings, StoredSettings


class SavedMap(Filter):
    """A map that morse-atlas embed made, without computing it again.

    The view.pvsm of an output folder holds its map inside, so it opens wherever it is moved.
    """

    label = "Saved Map"
    outputs = LatentProjector.outputs
    settings = FolderSettings, StoredSettings
    explorer = "map"

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.outputs.saved_maps import from_stored, read_folder, with_fields

        folder = self.settings_of(FolderSettings).folder
        stored = self.settings_of(StoredSettings).stored
        scatter = with_fields(from_stored(stored) if stored and not folder else read_folder(folder))
        self.attach(scatter)
        return map_outputs(scatter)
