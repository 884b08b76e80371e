"""Training a model on fields or on arc images. torch is imported only once that starts."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.models.examples import Examples
from morse_atlas.core.models.library import require_torch
from morse_atlas.core.models.settings import TrainingSettings
from morse_atlas.core.parameters import settings_from, takes

if TYPE_CHECKING:
    from morse_atlas.core.models.training_run import Trained, TrainingRun


def prepared_run(output: str | os.PathLike, settings: TrainingSettings) -> "TrainingRun":
    """Names a wrong path, model or device at once, before any field is drawn."""
    require_torch("Training")
    from morse_atlas.core.models.training_run import TrainingRun

    return TrainingRun(Path(output).expanduser(), settings)


@takes(TrainingSettings, ArcSettings)
def train(members: Any, output: str | os.PathLike, groups: Any = None, **options: Any) -> "Trained":
    """Train an autoencoder, and write it to `output` with two plots beside it.

    The result has the model's `path`, its `held_out_error` and the `history` of the run.

    members: arc images, (member, y, x) of 0 and 1; or fields, as `arc_images` takes them.
    groups: a value for each member. Those that share one are held out together.
    """
    run = prepared_run(output, settings_from(TrainingSettings, options))
    examples = Examples.of(members, settings_from(ArcSettings, options))
    return run.train(examples if groups is None else examples.grouped(groups))
