"""Matches and statistics of tracks: known answers, the test's error rate, and speed."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.cluster import DBSCAN

import morse_atlas as ma
from benchmarks.measure import measured, print_table, real_data, timed
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.reporting import muted
from morse_atlas.core.units import Units
from morse_atlas.figures.rates import Readable
from tests.planted import RADIUS, drifting, ensemble, labelled, planted

_SEEDS, _TRIES = 20, 200
# West, east, south and north, in degrees.
_BASINS = {
    "North Atlantic": (280, 360, 35, 70),
    "North Pacific": (135, 235, 30, 65),
    "Southern Ocean": (0, 360, -70, -40),
    "Tropics": (0, 360, -20, 20),
}


def exact_shares(jitter: float) -> list[float]:
    """How often the matcher gives all twelve counts, and DBSCAN at the best of four reaches."""
    hits = []
    for seed in range(_SEEDS):
        fields, _, counts = planted(seed, jitter)
        tracks = ma.track_features(fields, kind="maxima")
        found = [ma.match_features(tracks).matches["Runs"]]
        for reach in 1, 2, 3, 4:
            scan = DBSCAN(reach * RADIUS, min_samples=1)
            found.append(
                np.bincount(scan.fit_predict(np.c_[tracks.points["X"], tracks.points["Y"]]))
            )
        hits.append([sorted(runs) == sorted(counts) for runs in found])
    ours, *theirs = np.mean(hits, axis=0).tolist()
    return [ours, max(theirs)]


def share_that_differ(runs: int, faster: float, tries: int) -> float:
    """Two groups of so many runs each, drawn anew for each try."""
    random, side, hits = np.random.default_rng(runs), np.arange(2 * runs) % 2, 0
    for _ in range(tries):
        fields = ensemble(drifting(random, 2 * runs, speed=1 + faster * side))
        tracks = labelled(ma.track_features(fields, kind="maxima"), side=side)
        hits += " differ in " in ma.track_statistics(tracks, by="side").summary
    return hits / tries


def crowd(runs: int = 50, count: int = 1000, steps: int = 50, side: int = 256) -> Tracks:
    """Track runs that share features of ten steps each, with a jitter of half a radius."""
    random, fields = np.random.default_rng(0), np.zeros((runs, steps, side, side), np.float32)
    starts, births = (
        random.uniform(10, side - 25, (count, 2)),
        random.integers(steps - 9, size=count),
    )
    for run in fields:
        own = random.normal(starts, 0.9)
        for age in range(10):
            np.add.at(run, (births + age, *np.rint(own + np.array([0, age])).astype(int).T), 1)
        run[:] = gaussian_filter(run, (0, 1.5, 1.5))
    return ma.track_features(ensemble(fields), kind="maxima")


def speed() -> None:
    tracks = crowd(count=1300)  # Some lie on top of each other.
    print(
        f"{len(tracks.features['Feature']):,} tracks of 50 runs, {len(tracks.points['X']):,} points"
    )
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = tracks.save(Path(scratch, "tracks"))
        for command, function in ("match", ma.match_features), ("statistics", ma.track_statistics):
            seconds = timed(lambda f=function: f(tracks), 2)[0]  # type: ignore[misc]
            whole = measured(
                sys.executable, "-m", "morse_atlas", command, folder, "-o", Path(scratch, command)
            )
            rows.append([command, seconds, whole.seconds, whole.peak_megabytes])
    print_table(["", "Function, s", "Command, s", "Its peak, MB"], rows)


def real(data: Path) -> None:
    matches = ma.match_features(ma.track_features(data / "heated_cylinder.cdb", kind="maxima"))
    last = matches.points["Match"] == 0
    head = {name: float(values[0]) for name, values in matches.matches.items() if name != "Kind"}
    row = [
        int(head["Runs"]),
        head["SpreadX"],
        float(matches.points["SpreadX"][last][-1]),
        head["SpreadY"],
    ]
    print_table(["Runs with the plume's head", "Across", "At the last time", "Along"], [row])

    lows = ma.track_features(data / "storms/era5.nc", array="msl", kind="minima")
    life, day = (
        lows.features,
        Readable.of(Units.of(lows.provenance), np.ptp(lows.points["Time"])).time,
    )
    storms = lows.select(
        (life["Steps"] >= 8) & (life["Displacement"] > 1000) & (life["MaxPersistence"] > 1000)
    )
    rows = []
    for name, tracks in ("All lows", lows), ("Two days, 1,000 km, 10 hPa", storms):
        found = ma.track_statistics(tracks, composite="vo")
        east, north = np.meshgrid(found.geometry.x % 360, found.geometry.y)
        density, peak = found.density * 1e6 * day, found.density.argmax()
        means = [
            float(density[(east >= a) & (east <= b) & (north >= c) & (north <= d)].mean())
            for a, b, c, d in _BASINS.values()
        ]
        signs = [float(found.images[f"composite_{half}"][15, 15]) for half in ("north", "south")]
        rows.append(
            [name, found.count, f"{east.flat[peak]:g}, {north.flat[peak]:g}", *means, *signs]
        )
    fields = ma.read_fields(data / "storms/era5.nc", array="msl")
    weeks = fields.with_columns({"Run": 4 * np.arange(len(fields)) // len(fields)})
    runs = ma.match_features(ma.track_features(weeks, kind="minima"), elapsed_time=True).matches[
        "Runs"
    ]
    print("Taken as unrelated runs, the month's four quarters share some lows by chance.")
    print_table(["Matches in 1", "2", "3", "4"], [np.bincount(runs, minlength=5)[1:].tolist()])
    print("Mean densities are tracks per million km² and day.")
    print_table(["", "Tracks", "Peak", *_BASINS, "vo, north", "vo, south"], rows)


def main() -> None:
    with muted():
        if data := real_data():
            real(data)
        rows = ([jitter, *exact_shares(jitter)] for jitter in (0.5, 0.67, 1.0))
        print_table(["Jitter in radii", "All counts exact", "DBSCAN"], rows)
        rows = (
            [n, share_that_differ(n, 0, _TRIES), share_that_differ(n, 0.5, _SEEDS)] for n in (4, 8)
        )
        print_table(["Runs a side", "Differ by chance", "If one is 50% faster"], rows)
        speed()


if __name__ == "__main__":
    main()
