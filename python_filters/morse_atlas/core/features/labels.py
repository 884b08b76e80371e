"""Label images of one member. They are not stored, but found again from its field."""

import numpy as np

from morse_atlas.core.features.detection import Thresholds, cells_in, features_in
from morse_atlas.core.features.domains import domain_of
from morse_atlas.core.features.tables import KIND_NAMES
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.morse.persistence import NONE
from morse_atlas.core.tables import Columns, take_rows


def labels_of(
    field: np.ndarray, geometry: Geometry, thresholds: Thresholds, kinds: list[int], points: Columns
) -> Columns:
    """Return each sample's Feature, or -1: by Region, and by MaximumCell and MinimumCell.

    points: those of this member. Where one region lies within another, the smaller is shown.
    """
    from scipy.spatial import KDTree

    domain, labels = domain_of(geometry), {}
    regions: list[tuple[int, np.ndarray]] = []
    for kind in kinds:
        found = features_in(domain.closed(field), domain, np.array([kind]), thresholds)
        own, features = take_rows(points, points["Kind"] == KIND_NAMES[kind]), found.features
        numbers = np.full(len(features) + 1, NONE, np.int32)
        if len(features):
            # Releases without regions gave the extremum's place as X, Y and Z.
            peaks = np.column_stack([own.get(f"Peak{a}", own[a]) for a in "XYZ" if a in own])
            rows = KDTree(domain.coordinates(features["peak"])[:, : peaks.shape[1]]).query(peaks)[1]
            is_same = features["value"][rows] == own["Value"]
            numbers[rows[is_same]] = own["Feature"][is_same]
        labels[f"{KIND_NAMES[kind].title()}Cell"] = numbers[cells_in(found, domain)]
        regions += zip(numbers, np.split(found.regions, np.cumsum(features["count"])), strict=True)
    image = np.full(np.prod(domain.shape), NONE, np.int32)
    for number, samples in sorted(regions, key=lambda region: -len(region[1])):
        if number != NONE:
            image[samples] = number
    return {"Region": np.where(np.isfinite(field), domain.opened(image), np.int32(NONE))} | labels
