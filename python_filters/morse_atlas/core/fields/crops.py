"""Square or cubic windows into a collection's members: tiles, or seeded random crops."""

from dataclasses import replace

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, check_member_count
from morse_atlas.core.fields.settings import CropSettings
from morse_atlas.core.reporting import log


def cropped(collection: Collection, settings: CropSettings) -> Collection:
    """Cut crops, with the columns Field (the member cut), CropX, CropY, CropZ and Crop."""
    size, sides = settings.crop, collection.sizes[:, ::-1]  # Along x, y and z.
    if not size:
        if settings.crop_count:
            raise AtlasError("A crop count needs a crop size. Set crop too.")
        return collection
    if not (dimensions := collection.dimensions) <= size <= sides.min():
        raise AtlasError(
            f"Crops of {size} do not fit the fields. Choose {dimensions} to {sides.min()} samples."
        )

    tiles = sides // size
    counts = np.full(len(sides), settings.crop_count) if settings.crop_count else tiles.prod(axis=1)
    check_member_count(counts.sum())
    fields, position = np.repeat(np.arange(len(sides)), counts), {}
    if settings.crop_count:
        rng = np.random.default_rng(settings.seed)
        corners = rng.integers(0, (sides[fields] - size).astype(np.int32), endpoint=True)
    else:
        tile = np.arange(len(fields)) - (np.cumsum(counts) - counts)[fields]
        places = tile[:, np.newaxis] // (tiles.cumprod(axis=1) // tiles)[fields] % tiles[fields]
        corners = places * size
        position = {"Crop": np.ravel_multi_index(places.T, tiles.max(axis=0), order="F")}
        if np.any(sides % size):
            log.info(f"Tiles of {size} leave out a strip at the fields' right or top edge.")

    windows = collection.windows[fields]
    windows["corner"][:, -dimensions:] += corners[:, ::-1]
    windows["size"][:, -dimensions:] = size
    columns = collection.columns.take(fields) | {"MemberId": np.arange(len(fields))}
    at = {
        f"Crop{axis}": windows["corner"][:, 2 - k].copy()
        for k, axis in enumerate("XYZ"[:dimensions])
    }
    columns |= {"Field": fields, **position, **at}
    return replace(collection, windows=windows, columns=columns)
