"""Square windows into a collection's members: tiles, or seeded random crops."""

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, check_member_count
from morse_atlas.core.fields.settings import CropSettings
from morse_atlas.core.reporting import log


def cropped(collection: Collection, settings: CropSettings) -> Collection:
    """Adds the columns Field (the member cut), CropX, CropY and, for tiles, Crop (the position)."""
    size, whole = settings.crop, collection.windows
    if not size:
        if settings.crop_count:
            raise AtlasError("A crop count needs a crop size. Set crop too.")
        return collection
    smallest = min(whole["height"].min(), whole["width"].min())
    if not 2 <= size <= smallest:
        raise AtlasError(f"Crops of {size} do not fit the fields. Choose 2 to {smallest} samples.")

    across, down = whole["width"] // size, whole["height"] // size
    if settings.crop_count:
        check_member_count(settings.crop_count * len(whole))
        fields = np.repeat(np.arange(len(whole)), settings.crop_count)
        room = np.stack([whole["width"], whole["height"]], axis=1)[fields] - size
        x, y = np.random.default_rng(settings.seed).integers(0, room, endpoint=True).T
        position = {}
    else:
        counts = across.astype(np.int64) * down
        check_member_count(counts.sum())
        fields = np.repeat(np.arange(len(whole)), counts)
        tile = np.arange(len(fields)) - (np.cumsum(counts) - counts)[fields]
        row, column = np.divmod(tile, across[fields])
        x, y, position = column * size, row * size, {"Crop": row * across.max() + column}
        if np.any(whole["width"] % size) or np.any(whole["height"] % size):
            log.info(f"Tiles of {size} leave out a strip at the fields' right or top edge.")

    windows = whole[fields]
    windows["x"] += x
    windows["y"] += y
    windows["height"] = windows["width"] = size
    columns = collection.columns.take(fields) | {"MemberId": np.arange(len(fields))}
    columns |= {"Field": fields, **position, "CropX": windows["x"], "CropY": windows["y"]}
    return Collection(collection.stacks, windows, columns, collection.provenance)
