"""From a saved map back to the filters that made it, with the settings that it recorded."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paraview import simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.provenance import Provenance
from morse_atlas.filters.arc_rasterizer import ArcRasterizer
from morse_atlas.filters.base import Filter
from morse_atlas.filters.field_collections import FieldCollectionReader
from morse_atlas.filters.latent_encoder import LatentEncoder
from morse_atlas.filters.latent_projector import LatentProjector
from morse_atlas.views.explorer import explore_map
from morse_atlas.views.saved import provenance_in, provenance_of

_STEPS = FieldCollectionReader, ArcRasterizer, LatentEncoder, LatentProjector
_OF_THE_MACHINE = ("device", "precision")  # What was chosen there need not suit this one.


def recompute(saved_map: Any) -> None:
    _explore_anew(provenance_of(saved_map))


def recompute_folder(folder: str) -> None:
    _explore_anew(provenance_in(Path(folder)))


def _explore_anew(provenance: Provenance) -> None:
    if "file_names" not in provenance.of("fields"):
        raise AtlasError("This map was not made from files. Run embed again to change a setting.")
    inputs: dict[str, Any] = {}
    for declared in _STEPS:
        properties = _properties(declared, provenance.of(declared.step))
        last = getattr(simple, declared.__name__)(**inputs, **properties)
        inputs = {"Input": last}
    explore_map(last)
    simple.SetActiveSource(last)


def _properties(declared: type[Filter], used: Mapping[str, Any]) -> dict[str, Any]:
    shown = {parameter.name: parameter for parameter in declared.properties()}
    properties = {}
    for name, value in used.items():
        if name not in shown or name in _OF_THE_MACHINE or value in (AUTO, None, "", [], ()):
            continue
        properties[shown[name].camel_name] = list(value) if shown[name].several else value
        menu, entry = shown[name].only_if or ("", "")
        if menu.endswith("_mode"):
            properties[shown[menu].camel_name] = entry
    return properties
