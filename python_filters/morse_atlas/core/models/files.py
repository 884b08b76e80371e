"""Model files. This is the only module that writes, reads or configures TorchScript.

A model is a TorchScript archive, which is a zip file. Beside the network it holds
`extra/metadata.json` and `extra/weights.npz`, so the weights outlive TorchScript itself.
"""

import copy
import hashlib
import io
import json
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.files import shipped_models, staged
from morse_atlas.core.models.autoencoder import ARCHITECTURES, Autoencoder
from morse_atlas.core.models.blocks import folded
from morse_atlas.core.version import __version__

FORMAT = "morse-atlas-autoencoder"
FORMAT_VERSION = 3
METADATA = "metadata.json"
WEIGHTS = "weights.npz"

_NOT_SCRIPTED = (
    "is a state dict or another pickle, not TorchScript. Load it into its network and save that"
    " with torch.jit.script(network).save(path)"
)
_DAMAGED = "is truncated or damaged. Copy or download it again"


@contextmanager
def torchscript() -> Iterator[None]:
    """Load, compile or save TorchScript without its deprecation warnings."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r".*torch\.jit.*deprecated")
        yield


def unprofiled() -> AbstractContextManager[None]:
    """Run TorchScript in this thread without its slow, profiling first calls."""
    return torch.jit.optimized_execution(False)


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
        content = _portable(self.content) if self.version == 1 else self.content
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
        if self.version == 1 and self.metadata["any_size"]:
            raise AtlasError(
                f"The model {self.name} has the network of an earlier release, which still encodes"
                " and decodes but cannot be trained further. Start from default instead."
            )

    def rebuilt(self) -> Autoencoder:
        """The network as plain torch modules, from the weights alone."""
        notes = self.metadata
        shapes = [tuple(shape) for shape in notes.get("sizes", [notes["input_size"]])]
        network = Autoencoder(notes["architecture"], shapes, self.channels, notes["latent_size"])
        with np.load(io.BytesIO(_entry(self.content, f"extra/{WEIGHTS}") or b"")) as arrays:
            weights = {name: torch.tensor(arrays[name]) for name in arrays}
        network.load_state_dict({"origins": network.origins} | weights)  # Format 1 has none.
        return network


def _portable(content: bytes) -> bytes:
    """A format 1 file without the Lanczos operator, which it never calls and older torch lacks."""
    mended = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(mended, "w") as new:
        for name in old.namelist():
            entry = old.read(name)
            if name.endswith(".py"):
                entry = entry.replace(b"_upsample_lanczos2d_aa", b"_upsample_bicubic2d_aa")
            new.writestr(name, entry)
    return mended.getvalue()


def read_model(name: str) -> ModelFile:
    """A shipped model by its name, or any TorchScript file by its path."""
    known = shipped_models()
    path = known.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise AtlasError(
            f"There is no model file {name!r}. Give the path of a TorchScript file, or a shipped"
            f" model: {', '.join(known) or 'none is installed'}."
        )
    content = path.read_bytes()
    if fault := _fault(content):
        raise AtlasError(f"The model file {path} {fault}.")
    return ModelFile(name, content, _metadata(content, path))


def _fault(content: bytes) -> str | None:
    """What is wrong with a file, told from its structure: nothing is unpickled."""
    if content.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the model. Fetch the model with: git lfs pull"
    if content.startswith(b"\x80"):
        return _NOT_SCRIPTED
    if not b"PK".startswith(content[:2]):
        return "is not TorchScript. Give a file from morse-atlas train or torch.jit.save"
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if archive.testzip():
                return _DAMAGED
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        return _DAMAGED
    if _entry(content, "constants.pkl") is not None:
        return None
    if _entry(content, "data.pkl") is not None:
        return _NOT_SCRIPTED
    return "is a zip archive, but not TorchScript. Unpack it, or save the model with torch.jit.save"


def _entry(content: bytes, name: str) -> bytes | None:
    """One file of an archive, whose top folder may have any name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        found = [entry for entry in archive.namelist() if entry.partition("/")[2] == name]
        return archive.read(found[0]) if found else None


def _metadata(content: bytes, path: Path) -> dict[str, Any]:
    try:
        metadata = json.loads(_entry(content, f"extra/{METADATA}") or b"{}")
    except ValueError:  # A third party's own notes, under the same name.
        return {}
    if not isinstance(metadata, dict) or metadata.get("format") != FORMAT:
        return {}
    if metadata["format_version"] > FORMAT_VERSION:
        raise AtlasError(
            f"The model file {path} has format {metadata['format_version']}, and this Morse Atlas"
            f" reads up to {FORMAT_VERSION}. Update Morse Atlas."
        )
    return metadata


class ModelWriter:
    """Saves one network's weights again and again; compiling it, the slow part, happens once."""

    def __init__(self, network: Autoencoder) -> None:
        self._header = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "architecture": network.architecture,
            "input_size": network.shapes[0],
            "sizes": network.shapes,
            "channels": network.channels,
            "any_size": ARCHITECTURES[network.architecture].any_size,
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
