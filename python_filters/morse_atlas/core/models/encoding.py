"""Arc images to latent vectors and back. torch is imported only once a model is opened."""

from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.inputs import checked_images, checked_latents
from morse_atlas.core.models.library import require_torch
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.parameters import takes
from morse_atlas.core.tables import Columns


class Encoder:
    """One model, loaded on one device."""

    def __init__(self, settings: EncoderSettings) -> None:
        require_torch("Encoding")
        from morse_atlas.core.models.inference import Runner

        self._runner = Runner(settings)
        self._metadata = self._runner.file.metadata
        path = Path(settings.model).expanduser()
        self._name = str(path.absolute()) if path.is_file() else settings.model

    @property
    def can_decode(self) -> bool:
        """False for a third party's bare encoder."""
        return bool(self._metadata)

    @property
    def description(self) -> dict[str, Any]:
        """What a methods section needs. The precision is that of the latest encoding."""
        return {
            "model": self._name,
            "sha256": self._runner.file.sha256,
            "device": self._runner.device.type,
            "precision": str(self._runner.precision).removeprefix("torch."),
            "metadata": self._metadata,
        }

    def encode(self, images: Any) -> np.ndarray:
        """(member, y, x) of 0 and 1 to (member, latent size) float32."""
        return self._runner.latents(self._taken(images))

    def encode_with_error(self, images: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """The latents, and each member's binary cross-entropy if the model has a decoder."""
        if not self.can_decode:
            return self.encode(images), None
        return self._runner.latents_and_errors(self._taken(images))

    def encode_pixels(self, pixels: np.ndarray, with_errors: bool) -> Columns:
        """For `ArcImages.pixels`: "vectors", and if asked and possible, ReconstructionError."""
        self._runner.file.check_size(*pixels.shape[-2:])
        pixels, top = (pixels[:, 0], CERTAIN) if pixels.ndim == 4 else (pixels, 1)
        if not (with_errors and self.can_decode):
            return {"vectors": self._runner.latents(pixels, top)}
        vectors, errors = self._runner.latents_and_errors(pixels, top)
        return {"vectors": vectors, "ReconstructionError": errors}

    def decode(self, latents: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """Latents to (member, y, x) probabilities; `shape` is that of the images encoded."""
        if not self.can_decode:
            raise AtlasError(
                f"The model {self._name} is a bare encoder and cannot decode. Use a shipped model,"
                " or one that morse-atlas train wrote."
            )
        if shape is not None and len(shape) == 3:
            descending = self.decode(latents, shape[1:])
            return np.stack([descending, np.zeros_like(descending)], axis=1)
        sides = np.asarray(self._metadata["input_size"] if shape is None else shape)
        if sides.shape != (2,) or sides.dtype.kind not in "iu" or sides.min() < 1:
            raise AtlasError(f"shape must be (height, width) in whole pixels; got {shape!r:.60}.")
        height, width = sides.tolist()
        self._runner.file.check_size(height, width)
        latents = checked_latents(latents, self._metadata["latent_size"])
        return self._runner.probabilities(latents, height, width)

    def _taken(self, images: Any) -> np.ndarray:
        stack = checked_images(images)
        self._runner.file.check_size(*stack.shape[-2:])
        return stack[:, 0] if stack.ndim == 4 else stack


@takes(EncoderSettings)
def encode(images: Any, **options: Any) -> np.ndarray:
    """Turn arc images, (member, y, x) of 0 and 1, into latent vectors, (member, size) float32."""
    return Encoder(EncoderSettings(**options)).encode(images)


@takes(EncoderSettings)
def encode_with_error(images: Any, **options: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """The latents, and each member's ReconstructionError; None if the model has no decoder."""
    return Encoder(EncoderSettings(**options)).encode_with_error(images)


@takes(EncoderSettings)
def decode(latents: Any, shape: tuple[int, int] | None = None, **options: Any) -> np.ndarray:
    """Redraw latent vectors as (member, y, x) probabilities that a pixel is on an arc.

    shape: (height, width) of the images that were encoded; by default the model's own.
    """
    return Encoder(EncoderSettings(**options)).decode(latents, shape)
