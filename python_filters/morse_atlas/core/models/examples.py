"""What a model is trained on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.models.inputs import checked_images
from morse_atlas.core.tables import Columns


@dataclass(frozen=True)
class Examples:
    """Arc images and what is known of them.

    drawing: the arc family and the threshold, for the model's metadata.
    crop: the side of the crops in samples; 0 if they are no crops, or it is not known.
    """

    images: np.ndarray
    columns: Columns
    drawing: dict[str, Any]
    crop: int = 0

    @classmethod
    def drawn(cls, collection: Collection, settings: ArcSettings) -> "Examples":
        from morse_atlas.core.arcs.images import rasterize

        arcs = rasterize(collection, settings)
        drawing = {name: arcs.provenance.of("arcs")[name] for name in ("arcs", "threshold")}
        crop = int(collection.windows["width"].max()) if "CropX" in collection.columns else 0
        images = arcs.images
        return cls(images[:, 0] if images.ndim == 4 else images, collection.columns, drawing, crop)

    @classmethod
    def of(cls, members: Any, settings: ArcSettings) -> "Examples":
        """Members that hold only 0 and 1 are arc images; all others are fields, and are drawn."""
        if not isinstance(members, Collection):
            parts = members if isinstance(members, list | tuple) else np.atleast_1d(members)
            if all(((part == 0) | (part == 1)).all() for part in map(np.asarray, parts)):
                return cls(checked_images(members), {}, {"arcs": settings.arcs, "threshold": None})
        return cls.drawn(Collection.from_arrays(members), settings)

    def grouped(self, groups: Any) -> "Examples":
        """With these groups, in place of what the columns say of related members."""
        if np.shape(groups) != (len(self.images),):
            raise AtlasError(
                f"groups needs one value for each of the {len(self.images):,} members;"
                f" got shape {np.shape(groups)}."
            )
        return Examples(self.images, {"Field": np.asarray(groups)}, self.drawing)
