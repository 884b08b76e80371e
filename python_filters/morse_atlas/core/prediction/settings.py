"""Parameters of predicting a label."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import Settings, parameter, seed_parameter


@dataclass(frozen=True)
class LabelChoice(Settings):
    by: str = parameter(
        "", "The column to predict. Members that have no value in it get one.", picks="column"
    )
    runs: str = parameter(
        "",
        "A column whose values name the independent runs, which are held out whole. By default"
        " they are the runs that the data declares.",
        picks="column",
        advanced=True,
    )


@dataclass(frozen=True)
class PredictionSettings(Settings):
    label_kind: Literal["auto", "class", "number"] = parameter(
        "auto",
        "Whether the column holds classes or a number. Auto takes text, two values, and up to 24"
        " whole numbers that each occur in two runs for classes.",
    )
    permutations: int = parameter(
        199,
        "How many random relabellings to try for the p-value. If whole runs have no more, all are.",
        minimum=19,
        maximum=20_000,
        advanced=True,
    )
    seed: int = seed_parameter("the folds and the relabellings")
