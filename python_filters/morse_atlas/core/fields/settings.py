"""Parameters of field collections."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter, seed_parameter


@dataclass(frozen=True)
class FieldSettings(Settings):
    on_vertices: ClassVar[bool] = False

    array: str = parameter(
        "", "The array that holds the field; not needed if there is only one.", picks="array"
    )
    array_y: str = parameter(
        "",
        "For a flow stored as two arrays, the one with its y component. Pairs named like u and v"
        " are found without it.",
        picks="array",
        advanced=True,
    )
    array_z: str = parameter("", "Likewise its z component.", picks="array", advanced=True)
    quantity: Literal["scalar", "magnitude", "vorticity", "curl", "q"] = parameter(
        "scalar",
        "The array itself or its magnitude. Of a flow: the magnitude of its vorticity; the signed"
        " vorticity (curl), which is positive counter-clockwise; or the Q criterion.",
    )
    volumes: bool = parameter(False, "Take each volume as one member, and not its slices.")
    slices_are_time: bool = parameter(
        False, "Treat the slices of a volume, or a series of pictures, as time steps."
    )
    periodic: Literal["auto", "none", "x", "y", "xy", "z", "xz", "yz", "xyz"] = parameter(
        "auto",
        "The axes along which the domain wraps around, so that arcs cross the seam. Auto finds a"
        " full circle of longitudes, and curved grids that close on themselves.",
    )
    axes: str = parameter(
        "",
        "What the array's axes are, if its file does not say, as a letter for each in the order"
        " stored: t time, z slice, r run, c channel, y, x, v vector component. For example yxt.",
        advanced=True,
    )
    spacing: tuple[float, float] = parameter(
        (0.0, 0.0),
        "The distances between samples along x and y, for a file that does not state them.",
        minimum=0,
        advanced=True,
    )
    spacing_z: float = parameter(
        0.0, "The distance between a volume's slices, likewise.", minimum=0, advanced=True
    )
    flow_axes: Literal["auto", "grid", "east-north"] = parameter(
        "auto",
        "For vorticity on a turned or curved grid, whether the flow's two components follow the"
        " grid's lines or point east and north. Auto takes what the file states.",
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.volumes and self.slices_are_time:
            raise AtlasError("Slices cannot be both time steps and a volume. Set one of the two.")


class VertexSettings(FieldSettings):
    """With these, a surface gives the values at its vertices, and is not resampled."""

    on_vertices = True


@dataclass(frozen=True)
class FileSettings(Settings):
    file_names: tuple[str, ...] = parameter(
        (), "Files, folders or patterns such as step_*.vti or run{run}_{time}.vti.", picks="file"
    )


@dataclass(frozen=True)
class AnomalySettings(Settings):
    subtract: Literal["none", "mean", "cycle"] = parameter(
        "none",
        "Take away the collection's mean field, or its mean cycle: harmonics of the year and the"
        " day if the dates cover them twice, and of the period that the fields have.",
    )
    subtract_from: str = parameter(
        "",
        "An output folder whose stored means are taken away instead, to place members in its map.",
        picks="file",
        advanced=True,
    )


@dataclass(frozen=True)
class LabelSettings(Settings):
    labels: str = parameter(
        "",
        "A CSV file of further columns. Rows are matched by a column of file names, by columns"
        " that members have, such as MemberId, or else by order.",
        picks="file",
    )


@dataclass(frozen=True)
class BlockSettings(Settings):
    block_count: int | Auto = parameter(
        AUTO,
        "How many members the Fields output holds as real data sets. By default it shows nine, and"
        " holds all once it feeds an Arc Rasterizer, as through TTK's filters.",
        minimum=0,
    )


@dataclass(frozen=True)
class CropSettings(Settings):
    crop: int = parameter(
        0,
        "Cut each field into square or cubic crops of this many samples; 0 keeps it whole.",
        minimum=0,
    )
    crop_count: int = parameter(
        0, "How many crops to take from each field at random; 0 tiles it.", minimum=0
    )
    seed: int = seed_parameter("the random crops")


READING = FieldSettings, CropSettings, LabelSettings, AnomalySettings
