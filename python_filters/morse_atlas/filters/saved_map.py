"""Saved Map."""

from typing import Any

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.settings import FolderSettings, StoredSettings
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Filter
from morse_atlas.filters.latent_projector import LatentProjector, map_outputs


class SavedMap(Filter):
    """A map that morse-atlas embed made, without computing it again.

    The view.pvsm of an output folder holds its map inside, so it opens wherever it is moved.
    """

    label = "Saved Map"
    outputs = LatentProjector.outputs
    settings = FolderSettings, StoredSettings
    explorer = "map"

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.readers.saved_maps import from_stored, read_folder

        folder, stored = (
            self.settings_of(FolderSettings).folder,
            self.settings_of(StoredSettings).stored,
        )
        saved = from_stored(stored) if stored and not folder else read_folder(folder)
        self.steps |= saved.steps
        self.attachments |= {"map": saved.map, "images": (saved.images, saved.map.columns)}
        sought = {"fields": saved.fields, "encoder": lambda: _encoder(saved.steps)}
        for name, find in sought.items() if "Latent Encoder" in saved.steps else ():
            try:
                self.attachments[name] = find()
            except AtlasError as error:
                log.info(f"The gallery goes without the {name}. {error}")
        return map_outputs(saved.map)


def _encoder(steps: dict[str, Any]) -> Any:
    from morse_atlas.core.models.encoding import Encoder

    used = steps["Latent Encoder"]
    encoder = Encoder(EncoderSettings(model=used["model"], device="cpu"))
    if encoder.description["sha256"] != used["sha256"]:
        raise AtlasError(f"The model {used['model']} has changed since this map was made.")
    return encoder
