"""A model file at work: in batches, on a device, always in float32."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.models import devices
from morse_atlas.core.models.autoencoder import reconstruction_errors, with_channels
from morse_atlas.core.models.blocks import laid_out
from morse_atlas.core.models.files import cause_of, read_model, unprofiled
from morse_atlas.core.models.inputs import check_range
from morse_atlas.core.models.settings import PATTERN, EncoderSettings

Form = tuple[int, ...]  # The channels, and then the size.


class Runner:
    def __init__(self, settings: EncoderSettings) -> None:
        self.file = read_model(settings.model)
        self.device = devices.choose_device(settings.device)
        self._batch_size = settings.batch_size
        self._network = self.file.network(self.device)
        if self.file.metadata:  # Other networks may rely on the usual layout.
            laid_out(self._network)

    def encoded(self, images: np.ndarray, top: int, with_errors: bool) -> list[np.ndarray]:
        """The latents, and if asked the errors, of (member, channel, *space) from 0 to `top`."""

        def encode(batch: Tensor) -> list[Tensor]:
            batch = batch / top if top > 1 else batch
            latents = self._encode(batch)
            # Checked here, where the numbers already are: on the host it takes longer than a GPU.
            least, most = batch.aminmax()
            is_sound = (least >= 0) & (most <= 1) & latents.sum(dim=1).isfinite()
            if not with_errors:
                return [is_sound, latents]
            logits = self._logits(latents, batch.shape[1:])
            return [is_sound, latents, reconstruction_errors(logits, batch)]

        read = images[:, : self.file.channels]
        is_sound, *results = self._mapped(encode, read, read[0, 0].size, "Encoding")
        if not is_sound.all():
            check_range(images, top)
            raise AtlasError(f"The model {self.file.name} gives NaN or infinity. Use another one.")
        return results

    def decoded(self, latents: np.ndarray, form: Form) -> np.ndarray:
        def decode(batch: Tensor) -> list[Tensor]:
            return [with_channels(self._logits(batch, form).sigmoid(), form[0])]

        return self._mapped(decode, latents, math.prod(form[1:]), "Decoding")[0]

    def form_of(self, latents: np.ndarray) -> Form:
        """That of the images behind these latents, if the model was trained on their size."""
        if self.file.version == 1:
            height, width = self.file.metadata["input_size"]
            return 1, height, width
        centre = latents.mean(axis=0, keepdims=True, dtype=np.float64)
        return tuple(self._network.form_of(torch.from_numpy(centre).float().to(self.device)))

    def _mapped(
        self, function: devices.BatchFunction, rows: np.ndarray, pixels: int, task: str
    ) -> list[np.ndarray]:
        batch_size = self._batch_size
        if isinstance(batch_size, str):
            # A network of patterns has few features for each pixel.
            is_light = self.file.metadata.get("architecture") == PATTERN
            batch_size = devices.good_batch_size(self.device, pixels // 4 if is_light else pixels)

        def in_any_thread(batch: Tensor) -> Any:
            with unprofiled(), devices.computing_in(torch.float32, self.device):
                return function(batch)

        return devices.map_batches(in_any_thread, rows, self.device, batch_size, task)

    def _logits(self, latents: Tensor, form: Form) -> Tensor:
        if self.file.version == 1:
            return self._network.decoder(latents, *form[1:])
        if self.file.version == 2:
            return self._network.logits(latents, *form)
        return self._network.logits(latents, [*form])

    def _encode(self, batch: Tensor) -> Tensor:
        count, size = len(batch), size_text(batch.shape[2:])
        try:
            output: Any = self._network(batch)
        except (RuntimeError, torch.jit.Error, AttributeError) as error:
            if devices.is_out_of_memory(error):
                raise
            raise AtlasError(
                f"The model {self.file.name} cannot take images of {size} pixels, as"
                f" float32 shaped (n, {', '.join(map(str, batch.shape[1:]))})"
                f" ({cause_of(error)}). Set the resolution that it was made for, or use the"
                " default model."
            ) from error
        if not isinstance(output, Tensor) or output.shape[:1] != (count,) or not output.numel():
            got = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
            raise AtlasError(
                f"The model {self.file.name} turned {count} images of {size} pixels"
                f" into {got}. An encoder must give one tensor, with a row for each image."
            )
        return output.reshape(count, -1).float()
