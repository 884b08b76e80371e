"""Parameters of saving results, and of the sources that open them."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import Settings, parameter


@dataclass(frozen=True)
class FormatSettings(Settings):
    format: Literal["png", "pdf", "svg"] = parameter("png", "The figure's file format.")


@dataclass(frozen=True)
class StoredSettings(Settings):
    stored: tuple[str, ...] = parameter(
        (), "The result itself, as the command wrote it.", picks="nothing"
    )


@dataclass(frozen=True)
class FolderSettings(Settings):
    folder: str = parameter("", "The folder that embed wrote.")
