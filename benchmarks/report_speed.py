"""The size of reports, and how long they take to write and to open in Chromium without a GPU."""

import math
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import morse_atlas as ma
from benchmarks.measure import measured, print_table, real_data, timed
from morse_atlas.core.members import MemberTable
from tests.report.browser import NEEDS, Page, chromium

HEADER = "Map|Members|With pictures|MB|Write, s|Its CPU, s|Open, s|Hover, s|Recolour, s"
TRACK_HEADER = "Tracks of|Tracks|Points|MB|Write, s|Open, s|A step, s"


def in_runs(count: int) -> Any:
    """Return fields that pass for runs of 100 steps, so that the report has all its parts."""
    fields, ids = ma.read_fields(f"synth:{count}"), np.arange(count)
    columns = MemberTable({"MemberId": ids, "Run": ids // 100, "Time": ids % 100})
    return replace(fields, columns=columns)


def many_tracks(count: int = 5000, steps: int = 24) -> Any:
    """Return the tracks of a drifting lattice of so many peaks, each with a height of its own."""
    side = math.ceil(math.sqrt(count))
    heights = np.kron(np.random.default_rng(0).uniform(1, 2, (side, side)), np.ones((7, 7)))
    wave = np.sin(np.pi * (np.arange(7 * side) + 0.5) / 7) ** 2
    first = np.pad(heights * np.outer(wave, wave), ((2, 2), (2, steps + 2))).astype(np.float32)
    fields = np.stack([np.roll(first, step, axis=1) for step in range(steps)])
    return ma.track_features(fields, slices_are_time=True, kind="maxima", threshold=0.5)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _row(name: str, fields: Any, options: dict[str, Any], folder: Path, driver: Any) -> list[Any]:
    quick: dict[str, Any] = {"method": "pca", "reconstruction_error": False}
    atlas = ma.embed(fields, output=folder / "map", **quick, **options)
    path, before = folder / "report.html", _children_cpu()
    writing = measured(sys.executable, "-m", "morse_atlas", "report", folder / "map", "-o", path)
    cpu = _children_cpu() - before
    page = Page(driver, path).ready()
    opening = page.value("performance.now()") / 1000
    start = time.perf_counter()
    page.hover(atlas.positions[atlas.positions[:, 0].argmax()])
    page.until("shown !== kept")
    hovering = time.perf_counter() - start
    recolouring, _ = timed(lambda: page.until("!recolour('Novelty')"))
    sizes = len(atlas), page.value("tileOf.size"), path.stat().st_size / 1e6
    return [name, *sizes, writing.seconds, cpu, opening, hovering, recolouring]


def _track_row(name: str, tracks: Any, folder: Path, driver: Any) -> list[Any]:
    path = folder / "tracks.html"
    writing, report = timed(lambda: ma.make_report(path, tracks))
    page = Page(driver, path).ready()
    opening = page.value("performance.now()") / 1000
    stepping, _ = timed(lambda: page.until("!explorers[0].player.goTo(12)"))
    sizes = len(tracks.features["Feature"]), len(tracks.points["Feature"]), len(report.html) / 1e6
    return [name, *sizes, writing, opening, stepping]


def main() -> None:
    cases: list[tuple[str, Any, dict[str, Any]]] = [
        ("Synthetic", "synth:10000", {}),
        ("The same in 100 runs, grouped", in_runs(10_000), {"group_by": "Run"}),
        ("Synthetic", "synth:100000", {}),
    ]
    tracked = {"A drifting lattice": many_tracks()}
    if data := real_data():
        tracked["Storms"] = ma.track_features(data / "storms/era5.nc", array="msl")
        stacks = sorted((data / "em_tissue").iterdir())
        cases.insert(2, ("Crops of tissue", stacks, {"crop": 64, "crop_count": 625}))
    with chromium() or sys.exit(f"This {NEEDS}") as driver, tempfile.TemporaryDirectory() as folder:
        print_table(HEADER.split("|"), (_row(*case, Path(folder), driver) for case in cases))
        rows = (_track_row(*case, Path(folder), driver) for case in tracked.items())
        print_table(TRACK_HEADER.split("|"), rows)
