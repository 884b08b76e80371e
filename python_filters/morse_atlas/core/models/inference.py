"""A model file at work: in batches, on a device, in the fastest precision that keeps the map."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models import devices
from morse_atlas.core.models.autoencoder import reconstruction_errors
from morse_atlas.core.models.files import complaint, read_model, unprofiled
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.reporting import log, progress_to

# 16-bit arithmetic is tried on a sample first, which pays only for many members.
MANY_MEMBERS = 4096
SAMPLE_SIZE = 512
TOLERANCE = 0.01


def same_neighbours(exact: np.ndarray, rough: np.ndarray) -> bool:
    """Whether rough latents are within tolerance and give each member its nearest neighbour.

    Another neighbour will do only in a tie: when it is as near, to within that tolerance.
    """
    if not np.linalg.norm(rough - exact) <= TOLERANCE * np.linalg.norm(exact):
        return False
    true, seen = (
        torch.cdist(rows, rows).fill_diagonal_(torch.inf)
        for rows in torch.from_numpy(np.stack([exact, rough])).double()
    )
    chosen = true.gather(1, seen.argmin(dim=1, keepdim=True))[:, 0]
    return bool((chosen <= (1 + TOLERANCE) * true.amin(dim=1) + 1e-6).all())


class Runner:
    def __init__(self, settings: EncoderSettings) -> None:
        self.file = read_model(settings.model)
        self.device = devices.choose_device(settings.device)
        self.precision = torch.float32
        self._batch_size = settings.batch_size
        self._network = self.file.network(self.device)
        if self.file.metadata:  # Other networks may rely on the usual layout.
            self._network.to(memory_format=torch.channels_last)

    def latents(self, images: np.ndarray, top: int = 1) -> np.ndarray:
        return self._encoded(lambda batch: self._encode(batch / top), images)

    def latents_and_errors(self, images: np.ndarray, top: int = 1) -> tuple[np.ndarray, np.ndarray]:
        def with_error(batch: Tensor) -> Tensor:
            batch = batch / top
            latents = self._encode(batch)
            logits = self._network.decoder(latents, *batch.shape[1:])
            return torch.column_stack([latents, reconstruction_errors(logits[:, 0], batch)])

        both = self._encoded(with_error, images)
        return np.ascontiguousarray(both[:, :-1]), both[:, -1].copy()

    def probabilities(self, latents: np.ndarray, height: int, width: int) -> np.ndarray:
        def decode(batch: Tensor) -> Tensor:
            return self._network.decode(batch, height, width)[:, 0]

        return self._mapped(decode, latents, height * width, torch.float32, "Decoding")

    def _encoded(self, function: Callable[[Tensor], Tensor], images: np.ndarray) -> np.ndarray:
        self.precision = self._precision_for(images)
        results = self._mapped(function, images, images[0].size, self.precision, "Encoding")
        if not np.isfinite(results).all():
            raise AtlasError(f"The model {self.file.name} gives NaN or infinity. Use another one.")
        return results

    def _precision_for(self, images: np.ndarray) -> torch.dtype:
        fast = devices.fast_precision(self.device)
        # On a CPU bfloat16 gains little, and its rounding changes neighbours.
        if self.device.type == "cpu" or len(images) < MANY_MEMBERS or not self.file.metadata:
            return torch.float32
        # Runs of successive members: they are often the closest, so the hardest to keep in order.
        starts = np.linspace(0, len(images) - 16, SAMPLE_SIZE // 16, dtype=int)
        sample = images[(starts[:, None] + np.arange(16)).ravel()]
        with progress_to(None):
            exact, rough = (
                self._mapped(self._encode, sample, images[0].size, precision, "")
                for precision in (torch.float32, fast)
            )
        kept = same_neighbours(exact, rough)
        verdict = "keeps the neighbours, and is used" if kept else "changes neighbours; not used"
        log.info("Precision: on a sample, %s %s.", str(fast).removeprefix("torch."), verdict)
        return fast if kept else torch.float32

    def _mapped(
        self,
        function: Callable[[Tensor], Tensor],
        rows: np.ndarray,
        pixels: int,
        precision: torch.dtype,
        task: str,
    ) -> np.ndarray:
        batch_size = self._batch_size
        if isinstance(batch_size, str):
            batch_size = devices.good_batch_size(self.device, pixels)

        def in_any_thread(batch: Tensor) -> Tensor:
            with unprofiled(), devices.computing_in(precision, self.device):
                return function(batch)

        return devices.map_batches(in_any_thread, rows, self.device, batch_size, task)

    def _encode(self, batch: Tensor) -> Tensor:
        count, height, width = batch.shape
        try:
            output: Any = self._network(batch.unsqueeze(1))
        except (RuntimeError, torch.jit.Error, AttributeError) as error:
            if devices.is_out_of_memory(error):
                raise
            raise AtlasError(
                f"The model {self.file.name} cannot take images of {width} x {height} pixels, as"
                f" float32 shaped (n, 1, {height}, {width}) ({complaint(error)}). Set the"
                " resolution that it was made for, or use the default model."
            ) from error
        if not isinstance(output, Tensor) or output.shape[:1] != (count,) or not output.numel():
            got = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
            raise AtlasError(
                f"The model {self.file.name} turned {count} images of {width} x {height} pixels"
                f" into {got}. An encoder must give one tensor, with a row for each image."
            )
        return output.reshape(count, -1)
