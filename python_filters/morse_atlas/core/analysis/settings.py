"""Parameters of grouping, comparing and following members in time."""

from dataclasses import dataclass

from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter, seed_parameter

USUAL_LEVEL = 0.05


@dataclass(frozen=True)
class GroupSettings(Settings):
    group_by: str = parameter(
        "",
        "The column whose members make one point, such as a run or a volume; or several columns,"
        " with commas between them.",
        picks="column",
        is_joined=True,
    )
    group_clusters: int | Auto = parameter(
        AUTO,
        "How many clusters to divide the groups into. Auto may find none.",
        minimum=1,
        maximum=100,
    )


@dataclass(frozen=True)
class SideSettings(Settings):
    by: str = parameter(
        "",
        "The column that says which side a member is on, or a number that the images may follow.",
        picks="column",
    )
    side: tuple[str, ...] = parameter(
        (),
        "That column's values on one side. By default, its last value, unless it has several"
        " numbers.",
    )
    against: tuple[str, ...] = parameter((), "Its values on the other side. By default, the rest.")
    runs: str = parameter(
        "",
        "A column whose values name the independent runs, which the test moves whole. By default"
        " they are the runs that the data declares.",
        picks="column",
        advanced=True,
    )


@dataclass(frozen=True)
class PermutationSettings(Settings):
    level: float | Auto = parameter(
        AUTO,
        "The chance that any pixel is marked when the sides have one distribution. Auto is 0.02,"
        " or up to 0.05 where so few runs allow no less.",
        above=0,
        maximum=0.5,
    )
    permutations: int = parameter(
        999,
        "How many random relabellings to try. If there are no more than this, all are tried.",
        minimum=19,
        maximum=20_000,
        advanced=True,
    )
    average_levels: bool = parameter(
        False,
        "Average the slices or levels of each volume into one image. Otherwise they are compared"
        " height by height, and the result is a volume.",
        advanced=True,
    )
    seed: int = seed_parameter("the relabellings")


@dataclass(frozen=True)
class TimeSettings(Settings):
    key_frames: int = parameter(
        8, "The most key frames to choose in each time series.", minimum=2, maximum=1000
    )
