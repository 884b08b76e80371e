"""How well tracks follow real storms, eddies and vortices, beside tobac and linked peaks."""

import tempfile
from pathlib import Path

import numpy as np
import pandas
import xarray
from scipy.ndimage import map_coordinates, maximum_filter
from scipy.spatial import cKDTree

import morse_atlas as ma
from benchmarks.measure import print_table, real_data
from benchmarks.peers.tobac import run_tobac, tobac_python
from morse_atlas.core.features.world import World
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.reporting import muted

_MIN_DAYS, _MIN_AMPLITUDE, _MIN_RADIUS = 30, 0.02, 25  # Days, metres and kilometres.
_NEAR_STORM, _LONG_LINK = 500, 1000  # In kilometres.
_WAKE_FROM = 50  # In samples along x. Before it, the vortices are still forming.
_GLOBE = World(is_spherical=True)


def sea_level(data: Path) -> Collection:
    return ma.read_fields(*(data / "eddies").glob("*.nc"))


def pressure(data: Path) -> Collection:
    return ma.read_fields(data / "storms/era5.nc", array="msl")


def scattered(fields: Collection, count: int = 20_000) -> xarray.DataArray:
    """Interpolate a global grid's fields onto random points of the sphere."""
    random, grid = np.random.default_rng(0), fields.geometry(0)
    east, north = random.uniform(0, 360, count), np.degrees(np.arcsin(random.uniform(-1, 1, count)))
    west, south, _ = grid.points(*np.zeros(2))
    at = np.array([north - south, east - west]) / (grid.x[1] - grid.x[0])
    values = [
        map_coordinates(field, at, mode="grid-wrap", order=1) for field in fields.read(slice(None))
    ]
    places = {"lon": ("ncol", east, {"units": "degrees_east"})}
    places["lat"] = "ncol", north, {"units": "degrees_north"}
    return xarray.DataArray(
        values, places | {"time": fields.columns["Time"]}, ("time", "ncol"), "msl"
    )


def _apart(table: pandas.DataFrame, others: pandas.DataFrame) -> np.ndarray:
    return _GLOBE.distances(*(_GLOBE.to_space(part.to_numpy()) for part in (table, others)))


def _matched(points: pandas.DataFrame, known: pandas.DataFrame) -> tuple[float, pandas.DataFrame]:
    """Return the mean share of a known track's steps that one track covers, and those steps.

    points: with the columns Feature, MemberId, X and Y.
    known: with track, MemberId, longitude, latitude, and how `near` a match must be.
    """
    both = known.merge(points, on="MemberId")
    both = both[_apart(both[["X", "Y"]], both[["longitude", "latitude"]]) <= both["near"]]
    counts = both.groupby(["track", "Feature"]).size().sort_values().groupby("track").tail(1)
    shares = counts.droplevel("Feature") / known.groupby("track").size()
    return float(shares.fillna(0).mean()), both.merge(counts.index.to_frame(index=False))


def eddy_scores(points: pandas.DataFrame, data: Path) -> tuple[float, float]:
    """Return the cover of the atlas's long anticyclones, and the correlation of the radii."""
    atlas = pandas.read_csv(data / "eddies/anticyclones.csv").rename(columns={"day": "MemberId"})
    atlas = atlas.groupby("track").filter(
        lambda eddy: len(eddy) >= _MIN_DAYS and eddy["amplitude_m"].median() >= _MIN_AMPLITUDE
    )
    cover, both = _matched(points, atlas.assign(near=np.maximum(atlas["radius_km"], _MIN_RADIUS)))
    return cover, both["Radius"].corr(both["radius_km"]) if "Radius" in both else np.nan


def storm_scores(points: pandas.DataFrame, data: Path) -> tuple[float, float, float]:
    """Return the cover of the listed storms, the share of long links, and the longest link."""
    storms = pandas.read_csv(data / "storms/storms.csv").assign(near=_NEAR_STORM)
    cover = _matched(points, storms.rename(columns={"storm": "track", "step": "MemberId"}))[0]
    points = points.sort_values(["Feature", "MemberId"])
    lengths = _apart(points[["X", "Y"]][1:], points[["X", "Y"]][:-1])
    lengths = (lengths / np.diff(points["MemberId"]).clip(1))[np.diff(points["Feature"]) == 0]
    return cover, float(np.mean(lengths > _LONG_LINK)), float(np.nanmax(lengths))


def linked_peaks(fields: Collection, reach: float, sign: int = 1) -> pandas.DataFrame:
    """Link each local extremum to its mutually nearest within so many samples."""
    rows, before, names, count = [], np.empty((0, 2)), np.empty(0, int), 0
    for day in range(len(fields)):
        field = np.nan_to_num(sign * fields.field(day), nan=-np.inf)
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


def wake_speeds(fields: np.ndarray, stride: int, **options: object) -> tuple[np.ndarray, int]:
    """Return the mean speeds of the wake's minima in samples a step, and how many break.

    A vortex has a speed if it lies wholly inside the domain in two steps.
    """
    found = ma.track_features(fields[::stride], slices_are_time=True, kind="minima", **options)
    starts = found.points["X"][np.unique(found.points["Feature"], return_index=True)[1]]
    broken = (found.events["X"] > _WAKE_FROM) & (found.events["Event"] != "leaves")
    whole = np.bincount(found.points["Feature"], 1 - found.points["CutByBoundary"])
    speeds = found.features["MeanSpeed"][(starts > _WAKE_FROM) & (whole > 1)]
    return speeds / stride, int(broken.sum())


def _points(fields: object, kind: str) -> pandas.DataFrame:
    return pandas.DataFrame(ma.track_features(fields, kind=kind).points)


def main() -> None:
    if not (data := real_data()):
        return
    with muted(), tempfile.TemporaryDirectory() as folder:
        fields = pressure(data)
        ways = {"Ours": _points(fields, "minima")}
        ways["Ours, on 20,000 scattered points"] = _points(scattered(fields), "minima")
        ways["Nearest peaks within 3 samples"] = linked_peaks(fields, 3, sign=-1)
        if tobac_python():
            ways["tobac"] = run_tobac(data / "storms/era5.nc", Path(folder))[1]
        print_table(
            ["Storms", "Steps covered", "Links over 1,000 km", "Longest, km", "Tracks"],
            (
                [name, *storm_scores(own, data), own["Feature"].nunique()]
                for name, own in ways.items()
            ),
        )
        fields = sea_level(data)
        ways = {"Ours": _points(fields, "maxima")}
        ways |= {f"Nearest peaks within {k} samples": linked_peaks(fields, k) for k in (2, 3, 5)}
        print_table(
            ["Eddies", "Days covered", "Correlation of radii", "Tracks"],
            (
                [name, *eddy_scores(own, data), own["Feature"].nunique()]
                for name, own in ways.items()
            ),
        )
        street = ma.read_fields(data / "vortex_street").read(slice(None))
        speeds = {f"{stride}": wake_speeds(street, stride) for stride in (1, 5, 20)}
        speeds["70, with drift"] = wake_speeds(street, 70, drift=(25, 0))
    print_table(
        ["Vortex street, from every", "Tracks", "Slowest", "Fastest", "Broken"],
        ([name, len(own), own.min(), own.max(), broken] for name, (own, broken) in speeds.items()),
    )
