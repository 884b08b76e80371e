"""Parameters of reports."""

from dataclasses import dataclass

from morse_atlas.core.parameters import Settings, parameter
from morse_atlas.figures.settings import ColourSettings


@dataclass(frozen=True)
class ReportSettings(ColourSettings):
    title: str = parameter("", "The page's heading. By default it is the name of the input.")


@dataclass(frozen=True)
class ReportFileSettings(Settings):
    file_name: str = parameter("", "The .html file to write.", picks="new file")
