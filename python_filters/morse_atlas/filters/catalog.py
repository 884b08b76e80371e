"""Every filter and source, in the order of the reference page."""

from morse_atlas.filters.arc_rasterizer import ArcRasterizer
from morse_atlas.filters.base import Filter
from morse_atlas.filters.field_collections import (
    CylinderFlow,
    FieldCollection,
    FieldCollectionReader,
    SyntheticFields,
)
from morse_atlas.filters.latent_encoder import LatentEncoder
from morse_atlas.filters.latent_inspector import LatentInspector
from morse_atlas.filters.latent_projector import LatentProjector
from morse_atlas.filters.saved_map import SavedMap

FILTERS: tuple[type[Filter], ...] = (
    FieldCollection,
    FieldCollectionReader,
    SyntheticFields,
    CylinderFlow,
    ArcRasterizer,
    LatentEncoder,
    LatentProjector,
    LatentInspector,
    SavedMap,
)
