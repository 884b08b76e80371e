"""Model files. This is the only module that writes, reads or configures TorchScript."""

import copy
import hashlib
import io
import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.files import staged
from morse_atlas.core.migration import has_retired_network, loadable_model
from morse_atlas.core.models.archives import FORMAT, METADATA, WEIGHTS, entry_of, read_archive
from morse_atlas.core.models.blocks import folded
from morse_atlas.core.models.objectives import Network, new_network
from morse_atlas.core.models.settings import PATTERN
from morse_atlas.core.version import FORMAT_VERSION, __version__


@contextmanager
def torchscript() -> Iterator[None]:
    """Load, compile or save TorchScript without its deprecation warnings."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r".*torch\.jit.*deprecated")
        yield


def unprofiled() -> AbstractContextManager[None]:
    """Run TorchScript in this thread without its slow, profiling first calls."""
    return torch.jit.optimized_execution(False)  # type: ignore[attr-defined]


def cause_of(error: Exception) -> str:
    """The cause of a TorchScript error, without its pages of traceback."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[-1].removeprefix("RuntimeError: ")[:200].rstrip(". ")


@dataclass(frozen=True)
class ModelFile:
    """A TorchScript archive that is whole. `metadata` is empty for a third party's encoder."""

    name: str
    content: bytes
    metadata: dict[str, Any]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def version(self) -> int:
        """The format's version; 0 for a third party's encoder."""
        return self.metadata.get("format_version", 0)

    @property
    def channels(self) -> int:
        """Two if the model reads ascending arcs as well as descending ones."""
        return self.metadata.get("channels", 1)

    @property
    def has_decoder(self) -> bool:
        return self.metadata.get("architecture", PATTERN) != PATTERN

    def check_size(self, size: Sequence[int]) -> None:
        """Refuse an image size that the model says it cannot take."""
        own = self.metadata.get("input_size", size)
        if len(own) != len(size):
            kinds = ("volumes", "flat images")[:: len(own) - len(size)]
            raise AtlasError(
                f"The model {self.name} takes {kinds[0]}, not {kinds[1]}. Use the default model."
            )
        if not self.metadata.get("any_size", True) and [*size] != own:
            raise AtlasError(
                f"The model {self.name} takes images of {size_text(own)} pixels, not"
                f" {size_text(size)}. Set that resolution, or use the default model."
            )

    def network(self, device: torch.device) -> Any:
        """The network as it was saved, ready to run."""
        content = loadable_model(self.content, self.metadata)
        try:
            with torchscript():
                return torch.jit.load(io.BytesIO(content), map_location=device).eval()
        except RuntimeError as error:
            raise AtlasError(
                f"torch {torch.__version__} cannot load the model {self.name} ({cause_of(error)})."
                " Use the torch that saved it, or a newer one."
            ) from error

    def check_trainable(self) -> None:
        """Refuse a model whose network cannot be built again from its weights."""
        if not self.metadata:
            raise AtlasError(
                f"The model {self.name} is a bare encoder and cannot be trained. Start from a"
                " shipped model, or one that morse-atlas train wrote."
            )
        if has_retired_network(self.metadata):
            raise AtlasError(
                f"The model {self.name} has the network of an earlier release, which still encodes"
                " and decodes but cannot be trained further. Start from default instead."
            )

    def rebuilt(self) -> Network:
        """The network as plain torch modules, from the weights alone."""
        notes = self.metadata
        shapes = [tuple(shape) for shape in notes.get("sizes", [notes["input_size"]])]
        network = new_network(notes["architecture"], shapes, self.channels, notes["latent_size"])
        with np.load(io.BytesIO(entry_of(self.content, f"extra/{WEIGHTS}") or b"")) as arrays:
            weights = {name: torch.tensor(arrays[name]) for name in arrays}
        network.load_state_dict(network.state_dict() | weights)  # Format 1 has no origins.
        return network


def read_model(name: str) -> ModelFile:
    return ModelFile(name, *read_archive(name))


class ModelWriter:
    """Saves one network's weights again and again; compiling it, the slow part, happens once."""

    def __init__(self, network: Network) -> None:
        self._header = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "architecture": network.architecture,
            "input_size": network.shapes[0],
            "sizes": network.shapes,
            "channels": network.channels,
            "any_size": network.any_size,
            "latent_size": network.latent_size,
            "morse_atlas": __version__,
            "torch": str(torch.__version__),
        }
        # A twin on the CPU, so that the file names no GPU.
        self._twin = copy.deepcopy(network).to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
        with torchscript():
            self._scripted = torch.jit.script(folded(self._twin).requires_grad_(False))

    def write(self, path: Path, weights: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._twin.load_state_dict(weights)
        self._scripted.load_state_dict(folded(self._twin).state_dict())
        arrays = io.BytesIO()
        np.savez(arrays, **{name: value.cpu().numpy() for name, value in weights.items()})
        extras = {
            METADATA: json.dumps(self._header | metadata, indent=2).encode(),
            WEIGHTS: arrays.getvalue(),
        }
        archive = io.BytesIO()
        with torchscript():
            torch.jit.save(self._scripted, archive, _extra_files=extras)
        with staged(path.parent) as scratch:
            (scratch / path.name).write_bytes(archive.getvalue())
