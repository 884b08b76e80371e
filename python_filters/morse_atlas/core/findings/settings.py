"""Parameters of the statistics of tracks, and of matching them across runs."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter, seed_parameter

COMPOSITE_REACH = 3  # In radii, to each side.


@dataclass(frozen=True)
class StatisticsSettings(Settings):
    kind: Literal["auto", "maxima", "minima"] = parameter(
        "auto",
        "Which tracks to count, since the two kinds would cancel in a composite. Auto takes the"
        " kind with more persistence in all.",
    )
    bandwidth: float | Auto = parameter(
        AUTO,
        "How far a feature counts in a density, in the data's lengths or on a globe in kilometres."
        " Auto is three times the median radius.",
        above=0,
    )
    composite: str = parameter(
        "",
        "The array of the tracks' input to average around the features. By default it is the"
        " tracked field.",
    )
    composite_steps: Literal["strongest", "all"] = parameter(
        "strongest", "Whether a composite takes each track at its most persistent step, or at all."
    )


@dataclass(frozen=True)
class RunTestSettings(Settings):
    level: float | Auto = parameter(
        AUTO,
        "The chance that any statistic is said to differ when the sides have one distribution. Auto"
        " is as in a comparison.",
        above=0,
        maximum=0.5,
    )
    permutations: int = parameter(
        999, "The most relabellings of the runs to try.", minimum=19, maximum=20_000, advanced=True
    )
    seed: int = seed_parameter("the relabellings")


@dataclass(frozen=True)
class MatchSettings(Settings):
    reach: float = parameter(
        1.5,
        "How far apart the tracks of a match may lie on average, in units of their radii's sum.",
        above=0,
        maximum=2.9,
    )
    elapsed_time: bool = parameter(
        False, "Count time from each run's first step, for runs that cover different dates."
    )


@dataclass(frozen=True)
class HistorySettings(Settings):
    feature: int = parameter(
        -1,
        "The feature whose history is shown. With -1 it is the selected one, if any.",
        minimum=-1,
    )
    column: str = parameter(
        "Persistence",
        "The column of Points that the history shows, such as Radius, Value or a measured array's.",
        picks="array",
    )
