"""How well tracks follow real eddies and vortices, beside nearest-neighbour linking of peaks."""

from pathlib import Path

import numpy as np
import pandas
from scipy.ndimage import maximum_filter
from scipy.spatial import cKDTree

import morse_atlas as ma
from benchmarks.measure import print_table, real_data
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.reporting import muted

_MIN_DAYS, _MIN_AMPLITUDE, _MIN_RADIUS = 30, 0.02, 25  # Days, metres and kilometres.
_KILOMETRES_A_DEGREE = 111.2
_WAKE_FROM = 50  # In samples along x. Before it, the vortices are still forming.


def sea_level(data: Path) -> Collection:
    return ma.read_fields(*(data / "eddies").glob("*.nc"))


def coverage(points: pandas.DataFrame, data: Path) -> float:
    """The share of a long anticyclone's days that its best track covers, as a mean over the atlas.

    points: with the columns Feature, MemberId (the day), X and Y.
    """
    shares = []
    for _, eddy in pandas.read_csv(data / "eddies/anticyclones.csv").groupby("track"):
        if len(eddy) >= _MIN_DAYS and eddy["amplitude_m"].median() >= _MIN_AMPLITUDE:
            both = eddy.merge(points, left_on="day", right_on="MemberId")
            east = ((both["X"] - both["longitude"] + 180) % 360 - 180) * np.cos(
                np.radians(both["Y"])
            )
            apart = _KILOMETRES_A_DEGREE * np.hypot(east, both["Y"] - both["latitude"])
            near = both[apart <= np.maximum(both["radius_km"], _MIN_RADIUS)]
            shares.append(max(near["Feature"].value_counts(), default=0) / len(eddy))
    return float(np.mean(shares))


def linked_peaks(fields: Collection, reach: float) -> pandas.DataFrame:
    """All local maxima, each linked to its mutually nearest within so many samples."""
    rows, before, names, count = [], np.empty((0, 2)), np.empty(0, int), 0
    for day in range(len(fields)):
        field = np.nan_to_num(fields.field(day), nan=-np.inf)
        peaks = np.argwhere((field == maximum_filter(field, 3)) & np.isfinite(field))
        own, count = count + np.arange(len(peaks)), count + len(peaks)
        if len(before):
            apart, nearest = cKDTree(before).query(peaks)
            is_mutual = cKDTree(peaks).query(before)[1][nearest] == np.arange(len(peaks))
            own = np.where(is_mutual & (apart <= reach), names[nearest], own)
        x, y, _ = fields.geometry(day).points(*peaks.T).T
        rows.append(pandas.DataFrame({"Feature": own, "MemberId": day, "X": x, "Y": y}))
        before, names = peaks.astype(float), own
    return pandas.concat(rows)


def wake_speeds(fields: np.ndarray, stride: int) -> tuple[np.ndarray, int]:
    """The mean speeds of the wake's minima in samples a step, and how many of them begin or end."""
    found = ma.track_features(fields[::stride], slices_are_time=True, kind="minima")
    starts = found.points["X"][np.unique(found.points["Feature"], return_index=True)[1]]
    broken = np.count_nonzero(found.events["X"] > _WAKE_FROM)
    return found.features["MeanSpeed"][starts > _WAKE_FROM] / stride, int(broken)


def main() -> None:
    if not (data := real_data()):
        return
    with muted():
        fields, street = sea_level(data), ma.read_fields(data / "vortex_street").read(slice(None))
        ours = pandas.DataFrame(ma.track_features(fields, kind="maxima").points)
        ways = {"Ours": ours} | {
            f"Nearest peaks within {k} samples": linked_peaks(fields, k) for k in (2, 3, 5)
        }
        print_table(
            ["Eddies", "Days covered", "Tracks"],
            (
                [name, coverage(points, data), points["Feature"].nunique()]
                for name, points in ways.items()
            ),
        )
        speeds = {stride: wake_speeds(street, stride) for stride in (1, 5)}
    print_table(
        ["Vortex street, from every", "Tracks", "Slowest", "Fastest", "Broken"],
        (
            [stride, len(own), own.min(), own.max(), broken]
            for stride, (own, broken) in speeds.items()
        ),
    )
