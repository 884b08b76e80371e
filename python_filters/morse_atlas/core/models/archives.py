"""What a model file says of itself. Reading that needs no torch.

A model is a TorchScript archive, which is a zip file. Beside the network it holds
`extra/metadata.json` and `extra/weights.npz`, so the weights outlive TorchScript itself.
"""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import shipped_models
from morse_atlas.core.models.settings import FIELDS, model_for
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.version import FORMAT_VERSION

FORMAT = "morse-atlas-autoencoder"
METADATA = "metadata.json"
WEIGHTS = "weights.npz"

_NOT_SCRIPTED = (
    "is a state dict or another pickle, not TorchScript. Load it into its network and save that"
    " with torch.jit.script(network).save(path)"
)
_DAMAGED = "is truncated or damaged. Copy or download it again"


def suited(drawing: ArcSettings, model: str, dimensions: int) -> ArcSettings:
    """With images drawn for what the model was trained on, unless the user has chosen."""
    if drawing.drawn_for != AUTO or model == FIELDS:
        return drawing
    metadata = read_archive(model_for(model, dimensions))[1]
    return replace(drawing, drawn_for=metadata.get("drawn_for", AUTO))


def read_archive(name: str) -> tuple[bytes, dict[str, Any]]:
    """The content and the metadata of a shipped model, by its name, or of a TorchScript file."""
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
    return content, _metadata(content, path)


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
    if entry_of(content, "constants.pkl") is not None:
        return None
    if entry_of(content, "data.pkl") is not None:
        return _NOT_SCRIPTED
    return "is a zip archive, but not TorchScript. Unpack it, or save the model with torch.jit.save"


def entry_of(content: bytes, name: str) -> bytes | None:
    """One file of an archive, whose top folder may have any name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        found = [entry for entry in archive.namelist() if entry.partition("/")[2] == name]
        return archive.read(found[0]) if found else None


def _metadata(content: bytes, path: Path) -> dict[str, Any]:
    try:
        metadata = json.loads(entry_of(content, f"extra/{METADATA}") or b"{}")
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
