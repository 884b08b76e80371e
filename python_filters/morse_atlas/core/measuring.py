"""Arcs and latents of a collection, in this process or spread over a Dask cluster."""

from typing import Any

import numpy as np

from morse_atlas.core.arcs.images import draw_collection
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.reporting import log, progress

# Images, cells, latents, and reconstruction errors if the model has a decoder.
Measures = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]

_TASK_MEMBERS = 512
_WAIT_SECONDS = 10


def measure(
    collection: Collection, arcs: ArcSettings, threshold: float, encoder: Encoder
) -> Measures:
    images, cells = draw_collection(collection, arcs, threshold)
    return images, cells, *encoder.encode_with_error(images)


def _task(
    part: Collection, arcs: ArcSettings, threshold: float, settings: EncoderSettings, sha256: str
) -> Measures:
    encoder = Encoder(settings)
    if encoder.description["sha256"] != sha256:
        raise AtlasError(
            f"A worker has another model as {settings.model}. Install the same on all."
        )
    return measure(part, arcs, threshold, encoder)


def measure_on_cluster(
    address: str,
    collection: Collection,
    arcs: ArcSettings,
    threshold: float,
    settings: EncoderSettings,
    sha256: str,
) -> Measures:
    """Workers read their own members. Dask runs a lost worker's tasks again elsewhere."""
    distributed = require("distributed", "A scheduler")
    starts = range(0, len(collection), _TASK_MEMBERS)
    whole: list[Any] = [None] * 4
    with distributed.Client(address, timeout=_WAIT_SECONDS) as client:
        if not client.nthreads():
            log.warning(f"{address} has no workers yet; waiting for one.")
        tasks = {}
        for start in starts:
            rows = np.arange(start, min(start + _TASK_MEMBERS, len(collection)))
            part = collection.take(rows)
            tasks[client.submit(_task, part, arcs, threshold, settings, sha256, pure=False)] = rows
        for done, task in enumerate(distributed.as_completed(list(tasks)), 1):
            for k, values in enumerate(task.result()):
                if values is not None:
                    if whole[k] is None:
                        whole[k] = np.empty((len(collection), *values.shape[1:]), values.dtype)
                    whole[k][tasks[task]] = values
            task.release()
            progress("Drawing and encoding", done, len(starts))
    return tuple(whole)
