"""From fields of 200 x 200 to latents: `pattern` beside DINOv2-small, which needs transformers."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np

import morse_atlas as ma
from benchmarks.measure import print_table, timed
from benchmarks.pattern_quality import dinov2, latents
from morse_atlas.core.generators.training_mix import TwinStack
from morse_atlas.core.reporting import muted
from morse_atlas.core.threads import thread_count

COUNT, PEER_COUNT = 1000, 128


def main() -> None:
    fields = np.nan_to_num(TwinStack(COUNT // 2, (200, 200), (1,)).read(np.arange(COUNT)))
    routes: dict[str, tuple[Callable[..., object], int]] = {
        "`arc_images` and `encode`": (latents, COUNT),
        "`embed`, with a map by PCA": (partial(ma.embed, model="pattern", method="pca"), COUNT),
    }
    if find_spec("transformers"):
        routes["DINOv2-small at 112 x 112"] = dinov2, PEER_COUNT
    with muted():
        each = {
            name: 1000 * timed(partial(route, fields[:count]), repeats=3)[0] / count
            for name, (route, count) in routes.items()
        }
    rows = ([name, time, max(each.values()) / time] for name, time in each.items())
    print_table(
        [f"On {thread_count()} threads", "ms a field", "Times as fast as the slowest"], rows
    )
