"""What a model is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from morse_atlas.core.arcs.levels import as_pixels
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.in_memory import collection_in_memory
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.models.inputs import check_range, checked_images
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.tables import Columns


@dataclass(frozen=True)
class Examples:
    """Arc images and what is known of them.

    pixels: (member, channel, *space), in bytes from 0 to CERTAIN. Binary images have one channel.
    drawing: the arc family, the threshold and what they are drawn for, for the model's metadata.
    crop: the side of the crops in samples; 0 if they are no crops, or it is not known.
    other_sizes: more such pixels, an array for each size. None of them is held out.
    """

    pixels: np.ndarray
    columns: Columns
    drawing: dict[str, Any]
    crop: int = 0
    other_sizes: Sequence[np.ndarray] = ()

    @classmethod
    def drawn(cls, collection: Collection, settings: ArcSettings) -> "Examples":
        from morse_atlas.core.arcs.images import rasterize

        arcs = rasterize(collection, settings, with_counts=False)
        crop = int(collection.sizes.max()) if "CropX" in collection.columns else 0
        return cls.of_pixels(arcs.pixels, collection.columns, arcs.provenance.of("arcs"), crop)

    @classmethod
    def of_pixels(cls, pixels: np.ndarray, columns: Columns, used: Any, crop: int) -> "Examples":
        """From `ArcImages.pixels`, and the settings that they were drawn with."""
        drawing = {"arcs": used.get("arcs", "unknown"), "threshold": used.get("threshold")}
        return cls(pixels, columns, drawing | {"drawn_for": used.get("drawn_for", AUTO)}, crop)

    @classmethod
    def of(cls, members: Any, settings: ArcSettings, volumes: bool = False) -> "Examples":
        """Members with two channels, or of only 0 and 1, are arc images. Others are drawn."""
        if isinstance(members, Collection) or not _are_arc_images(members, volumes):
            return cls.drawn(
                collection_in_memory(members, FieldSettings(volumes=volumes)), settings
            )
        images = checked_images(members)
        check_range(images)
        used = settings.as_dict() | {"threshold": None}
        return cls.of_pixels(as_pixels(images, False), {}, used, 0)

    def grouped(self, groups: Any) -> "Examples":
        """With these groups, in place of what the columns say of related members."""
        if np.shape(groups) != (len(self.pixels),):
            raise AtlasError(
                f"groups needs one value for each of the {len(self.pixels):,} members;"
                f" got shape {np.shape(groups)}."
            )
        return replace(self, columns={"Run": np.asarray(groups)}, crop=0)


def _are_arc_images(members: Any, volumes: bool) -> bool:
    if isinstance(members, np.ndarray) and members.ndim >= 4 + volumes:
        return True
    parts = members if isinstance(members, list | tuple) else np.atleast_1d(members)
    return all(((part == 0) | (part == 1)).all() for part in map(np.asarray, parts))
