"""Fields to arc images: on one core and on all, and beside whichever TTK is at hand."""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import morse_atlas as ma
from benchmarks.measure import print_table, real_data, timed
from benchmarks.peers.ttk import run_ttk, ttk_python
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields
from morse_atlas.core.threads import thread_count

Peer = Callable[[np.ndarray, float], float]

_REPEATS = 3  # For each side. The best counts.
_SYNTH_THRESHOLD = 0.04


def _synth(count: int) -> Collection:
    return synthetic_fields(SyntheticSettings(count, seed=31))


def _scaling() -> Iterator[tuple[Any, ...]]:
    generated = _synth(min(500 * thread_count(), 4000))
    fields = generated.read(slice(None))
    binary = partial(ma.arc_images, threshold=_SYNTH_THRESHOLD)
    works: dict[str, Callable[[], Any]] = {
        "Generating": lambda: [*generated.map(lambda *_: None, "Generating")],
        "Binary images": partial(binary, fields),
        "Probability images": partial(ma.arc_images, fields),
        "Generating, and probability images": partial(ma.arc_images, generated),
    }
    for name, work in works.items():
        several, _ = timed(work, _REPEATS)
        with patch.dict(os.environ, OMP_NUM_THREADS="1"):
            one, _ = timed(work, _REPEATS)
        yield name, 1000 * one / len(fields), 1000 * several / len(fields), one / several


def _old_ttk(fields: np.ndarray, threshold: float) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return run_ttk(fields, threshold, Path(folder))[0]


def _peers() -> dict[str, Peer]:
    peers: dict[str, Peer] = {"TTK 0.9.9": _old_ttk} if ttk_python() else {}
    if find_spec("paraview"):
        from benchmarks.peers.ttk_in_paraview import seconds_of_ttk
        from morse_atlas.views.ttk import load_ttk

        if load_ttk():
            peers["TTK in ParaView"] = seconds_of_ttk
    return peers


def _cases() -> Iterator[tuple[str, np.ndarray, float]]:
    yield "SYNTH, 256 x 256", _synth(160).read(slice(None)), _SYNTH_THRESHOLD
    small = synthetic_fields(SyntheticSettings(500, size=64, seed=31))
    yield "SYNTH, 64 x 64", small.read(slice(None)), _SYNTH_THRESHOLD
    if data := real_data():
        for size, count, threshold in (64, 64, 30), (512, 1, 130):
            crops = ma.read_fields(data / "em_tissue/stack2", crop=size, crop_count=count)
            yield f"Microscopy, {size} x {size}", crops.read(slice(None)), threshold


def _beside(peers: dict[str, Peer]) -> Iterator[tuple[Any, ...]]:
    for name, fields, threshold in _cases():
        for peer, seconds_of in peers.items():
            theirs = min(seconds_of(fields, threshold) for _ in range(_REPEATS))
            ours = [
                timed(partial(ma.arc_images, fields, threshold=t), _REPEATS)[0]
                for t in (threshold, "auto")
            ]
            each = (1000 * seconds / len(fields) for seconds in (theirs, *ours))
            yield name, peer, *each, *(theirs / seconds for seconds in ours)


def main() -> None:
    header = ["SYNTH, 256 x 256", "1 core, ms each", f"{thread_count()} cores", "Times as fast"]
    print_table(header, _scaling())
    if peers := _peers():
        times = ["Its binary arcs, ms each", "Our binary image", "Our probability image"]
        ratios = ["Binary, times as fast", "Probability, times as fast"]
        print_table(["Fields", "Peer", *times, *ratios], _beside(peers))
    else:
        print("There is no TTK to compare with.")
