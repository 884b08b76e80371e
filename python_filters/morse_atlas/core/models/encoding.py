"""Arc images to latent vectors and back. torch is imported only once a model is opened."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.inputs import checked_images, checked_latents, checked_shape
from morse_atlas.core.models.library import require_torch
from morse_atlas.core.models.settings import FIELDS, EncoderSettings, model_for
from morse_atlas.core.parameters import takes
from morse_atlas.core.tables import Columns


class Encoder:
    """One model, loaded on one device. The images' dimensions decide which is the default."""

    def __init__(self, settings: EncoderSettings, dimensions: int = 2) -> None:
        if settings.model == FIELDS:
            raise AtlasError("The model fields needs the fields, not their arcs. Give it to embed.")
        settings = replace(settings, model=model_for(settings.model, dimensions))
        require_torch("Encoding")
        from morse_atlas.core.models.inference import Runner

        self._runner = Runner(settings)
        self._metadata = self._runner.file.metadata
        path = Path(settings.model).expanduser()
        self._name = str(path.absolute()) if path.is_file() else settings.model

    @property
    def can_decode(self) -> bool:
        """False for a model of patterns, and for a third party's bare encoder."""
        return self._runner.file.has_decoder

    @property
    def latent_size(self) -> int:
        """0 for a third party's bare encoder, which does not state it."""
        return int(self._metadata.get("latent_size", 0))

    @property
    def description(self) -> dict[str, Any]:
        """What a methods section needs."""
        return {
            "model": self._name,
            "sha256": self._runner.file.sha256,
            "device": self._runner.device.type,
            "precision": "float32",
            "tf32": False,
            "metadata": self._metadata,
        }

    def encode(self, images: Any) -> np.ndarray:
        """Binary or probability images to (member, latent size) float32."""
        return self._encoded(checked_images(images), 1, with_errors=False)["vectors"]

    def encode_with_error(self, images: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """The latents, and each member's reconstruction error if the model has a decoder."""
        encoded = self._encoded(checked_images(images), 1, with_errors=True)
        return encoded["vectors"], encoded.get("ReconstructionError")

    def encode_pixels(self, pixels: np.ndarray, with_errors: bool) -> Columns:
        """For `ArcImages.pixels`: "vectors", and if asked and possible, ReconstructionError."""
        return self._encoded(pixels, CERTAIN, with_errors)

    def decode(self, latents: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """Latents to probabilities, shaped (member, *shape).

        shape: that of one encoded image, or its size alone; by default `shape_of(latents)`.
        """
        latents = self._checked(latents)
        form, count = self._runner.form_of(latents), len(self._metadata["input_size"])
        if shape is not None:
            shape = checked_shape(shape, count)
            form = shape if len(shape) > count else (form[0], *shape)
        self._runner.file.check_size(form[1:])
        redrawn = self._runner.decoded(latents, form)
        return redrawn if form[0] == 2 else redrawn[:, 0]

    def shape_of(self, latents: Any) -> tuple[int, ...]:
        """The shape of one image behind these latents, if the model was trained on that size."""
        form = self._runner.form_of(self._checked(latents))
        return form if form[0] == 2 else form[1:]

    def _checked(self, latents: Any) -> np.ndarray:
        if not self.can_decode:
            raise AtlasError(
                f"The model {self._name} has no decoder. Use an autoencoder, such as default."
            )
        return checked_latents(latents, self.latent_size)

    def _encoded(self, images: np.ndarray, top: int, with_errors: bool) -> Columns:
        self._runner.file.check_size(images.shape[2:])
        results = self._runner.encoded(images, top, with_errors and self.can_decode)
        return dict(zip(("vectors", "ReconstructionError"), results, strict=False))


def _encoder_for(images: Any, options: dict[str, Any]) -> Encoder:
    return Encoder(EncoderSettings(**options), checked_images(images).ndim - 2)


@takes(EncoderSettings)
def encode(images: Any, **options: Any) -> np.ndarray:
    """Turn arc images into latent vectors, (member, latent size) float32.

    images: probability images, (member, 2, y, x), or binary ones, (member, y, x). Volumes have z
        before y.

    >>> import morse_atlas as ma
    >>> ma.encode(ma.arc_images(ma.read_fields("synth:3"))).shape
    (3, 576)
    """
    return _encoder_for(images, options).encode(images)


@takes(EncoderSettings)
def encode_with_error(images: Any, **options: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """The latents, and each member's ReconstructionError; None if the model has no decoder.

    The error is the binary cross-entropy of the decoded image less that of a perfect copy, which
    is 0 for a binary image.

    >>> import morse_atlas as ma
    >>> latents, errors = ma.encode_with_error(ma.arc_images(ma.read_fields("synth:3")))
    >>> bool(errors.max() < 0.1)
    True
    """
    return _encoder_for(images, options).encode_with_error(images)


@takes(EncoderSettings)
def decode(latents: Any, shape: tuple[int, ...] | None = None, **options: Any) -> np.ndarray:
    """Redraw latent vectors as the probability that a pixel is on an arc.

    The result is shaped like the images that were encoded: (member, 2, y, x) or (member, y, x).

    shape: their (height, width), or (depth, height, width). It is needed only for a size that the
    model was not trained on; the shipped models know every automatic size.

    >>> import morse_atlas as ma
    >>> binary = ma.arc_images(ma.read_fields("synth:3"), threshold=0.04)
    >>> ma.decode(ma.encode(binary)).shape
    (3, 64, 64)
    """
    settings = EncoderSettings(**options)
    encoder = Encoder(settings)
    # The two default models differ in their latent size.
    if settings.model == "default" and encoder.latent_size not in np.shape(latents)[-1:]:
        other = Encoder(settings, dimensions=3)
        encoder = other if other.latent_size in np.shape(latents)[-1:] else encoder
    return encoder.decode(latents, shape)
