"""Arc images of a whole collection."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from morse_atlas.core.arcs.grid import draw_fields
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import takes


@dataclass(frozen=True)
class ArcImages:
    images: np.ndarray
    cells: np.ndarray
    threshold: float


def rasterize(collection: Collection, settings: ArcSettings) -> ArcImages:
    thresholds = np.array([settings.threshold], np.float64)
    images = np.empty((len(collection), *settings.image_shape), np.uint8)
    cells = np.empty(len(collection), np.int32)

    def draw(fields: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return draw_fields(fields, thresholds, settings.image_shape, settings.arcs)

    for batch, (drawn, counted) in collection.map(draw, "Drawing arcs"):
        images[batch], cells[batch] = drawn[:, 0], counted[:, 0]
    return ArcImages(images, cells, thresholds[0])


@takes(ArcSettings)
def arc_images(fields: Any, **options: Any) -> np.ndarray:
    """Draw the Morse complex of each field: (member, y, x) in, 0 or 1 as uint8 out."""
    return rasterize(Collection.from_arrays(fields), ArcSettings(**options)).images
