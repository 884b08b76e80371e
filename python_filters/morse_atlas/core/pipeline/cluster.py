"""Drawing and encoding, spread over a Dask cluster."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morse_atlas.core.arcs.images import draw_members
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.tables import Columns, gathered

_TASK_MEMBERS = {2: 512, 3: 32}  # By the dimension.
_WAIT_SECONDS = 10
_ENCODED = ("vectors", "ReconstructionError")


def draw_and_encode_on(
    address: str,
    collection: Collection,
    drawing: ArcSettings,
    encoding: EncoderSettings,
    sha256: str,
    with_errors: bool,
) -> tuple[Columns, Columns]:
    """What `draw_members` and `Encoder.encode_pixels` would give in one process.

    Workers read their own members. Dask runs a lost worker's tasks again elsewhere.
    """
    distributed = require("distributed", "A scheduler")
    step = _TASK_MEMBERS[collection.dimensions]
    parts = [slice(at, at + step) for at in range(0, len(collection), step)]
    rows, common = np.arange(len(collection)), (drawing, encoding, sha256, with_errors)

    def results(client: Any) -> Iterator[tuple[slice, Columns]]:
        tasks = {
            client.submit(_task, collection.take(rows[part]), *common, pure=False): part
            for part in parts
        }
        for done, task in enumerate(distributed.as_completed(list(tasks)), 1):
            yield tasks[task], task.result()
            task.release()
            progress("Drawing and encoding", done, len(parts))

    with distributed.Client(address, timeout=_WAIT_SECONDS) as client:
        if not client.nthreads():
            log.warning(f"{address} has no workers yet; waiting for one.")
        drawn = gathered(results(client), len(collection))
    encoded = {name: drawn.pop(name) for name in _ENCODED if name in drawn}
    return drawn, encoded


def _task(
    part: Collection, drawing: ArcSettings, encoding: EncoderSettings, sha256: str, errors: bool
) -> Columns:
    encoder = Encoder(encoding, part.dimensions)
    if encoder.description["sha256"] != sha256:
        raise AtlasError(
            f"A worker has another model as {encoding.model}. Install the same on all."
        )
    drawn = draw_members(part, drawing)
    return drawn | encoder.encode_pixels(drawn["pixels"], errors)
