"""Train a model on your own fields, or fine-tune a shipped one.

INPUT may also be one stack of arc images: a .vti saved from Arc Rasterizer, or the arcs.npy of
embed. mix:N generates what the shipped models learn from. Beside MODEL.pt go MODEL.loss.png and,
of an autoencoder, MODEL.reconstructions.png. An interrupted run keeps its best model so far.
"""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morse_atlas.cli.inputs import INPUT_SETTINGS, add_inputs, collection_in
from morse_atlas.cli.options import add_options, add_output, settings_in
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.settings import PATTERN, TrainingSettings
from morse_atlas.core.parameters import parameters_in

if TYPE_CHECKING:
    from morse_atlas.core.models.examples import Examples
    from morse_atlas.core.models.training_run import TrainingRun


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, "MODEL.pt", "The model to write.")
    add_options(parser, TrainingSettings, *INPUT_SETTINGS, ArcSettings)


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.api.training import prepared_run, train_and_plot

    training = prepared_run(arguments.output, settings_in(arguments, TrainingSettings))
    train_and_plot(training, _saved_stack(arguments) or _drawn(arguments, training))


def _drawn(arguments: argparse.Namespace, training: "TrainingRun") -> "Examples":
    from morse_atlas.core.models.examples import Examples
    from morse_atlas.core.models.mix_examples import (
        mix_examples,
        twin_examples,
        volume_mix_examples,
    )

    drawing = settings_in(arguments, ArcSettings)
    if mix := re.fullmatch(r"mix:(\d+)", " ".join(arguments.inputs)):
        count, seed = int(mix[1]), training.settings.seed
        volumes = vars(arguments).pop("volumes", False)
        _refuse_options(arguments, "mix:N", *INPUT_SETTINGS)
        if training.architecture == PATTERN:
            _refuse_options(arguments, "the mix of patterns", ArcSettings)
            return twin_examples(count, seed, 3 if volumes else 2)
        return (volume_mix_examples if volumes else mix_examples)(count, seed, drawing)
    return Examples.drawn(collection_in(arguments), training.suited(drawing))


def _saved_stack(arguments: argparse.Namespace) -> "Examples | None":
    from morse_atlas.core.models.examples import Examples
    from morse_atlas.outputs.saved_stacks import read_arc_stack

    path = Path(arguments.inputs[0]).expanduser()
    if (stack := read_arc_stack(path)) is None:
        return None
    if len(arguments.inputs) > 1:
        raise AtlasError(f"{path} holds arc images, which are trained on alone. Give only it.")
    _refuse_options(arguments, "arc images that are already drawn", *INPUT_SETTINGS, ArcSettings)
    crop = max((step.get("crop", 0) for step in stack.provenance.steps.values()), default=0)
    return Examples.of_pixels(stack.pixels, stack.columns, stack.provenance.of("arcs"), crop)


def _refuse_options(arguments: argparse.Namespace, source: str, *groups: Any) -> None:
    for declared in parameters_in(*groups):
        if declared.name in arguments and declared.name != "seed":
            raise AtlasError(f"{declared.option} has no effect on {source}. Leave it out.")
