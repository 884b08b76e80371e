"""Drawing and encoding side by side, in one process."""

from collections.abc import Iterable, Iterator

import numpy as np

from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.reporting import progress, progress_to
from morse_atlas.core.tables import Columns, fill_rows, gathered

# Members are encoded in fixed parts, so that their latents do not depend on the threads' timing.
_PART_MEMBERS = 2048


def encode_as_drawn(
    batches: Iterable[tuple[np.ndarray, Columns]], count: int, encoder: Encoder, with_errors: bool
) -> tuple[Columns, Columns]:
    """What `draw_members` and then `Encoder.encode_pixels` would give, from `drawn_batches`."""
    drawn: Columns = {}

    def encoded_parts() -> Iterator[tuple[slice, Columns]]:
        is_drawn, done = np.zeros(count, bool), 0
        for rows, batch in batches:
            fill_rows(drawn, rows, batch, count)
            is_drawn[rows] = True
            while done < count and is_drawn[part := slice(done, done + _PART_MEMBERS)].all():
                with progress_to(None):
                    encoded = encoder.encode_pixels(drawn["pixels"][part], with_errors)
                yield part, encoded
                done = min(part.stop, count)
            progress("Drawing and encoding", (np.count_nonzero(is_drawn) + done) // 2, count)

    return drawn, gathered(encoded_parts(), count)
