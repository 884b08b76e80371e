"""Parameters of the sources that open saved results."""

from dataclasses import dataclass

from morse_atlas.core.parameters import Settings, parameter


@dataclass(frozen=True)
class StoredSettings(Settings):
    stored: tuple[str, ...] = parameter(
        (), "The result itself, as the command wrote it.", picks="nothing"
    )


@dataclass(frozen=True)
class FolderSettings(Settings):
    folder: str = parameter("", "The folder that embed wrote.")
