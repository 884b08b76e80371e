"""Training a model on fields or on arc images. torch is imported only once that starts."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.files import staged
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


def train_and_plot(run: "TrainingRun", examples: Examples) -> "Trained":
    """Train, and write the plots of the losses and of any reconstructions beside the model."""
    from morse_atlas.figures.training import plot_losses, plot_reconstructions

    trained = run.train(examples)
    with staged(trained.path.parent) as folder:
        name = trained.path.stem
        plot_losses(folder / f"{name}.loss.png", trained.history, run.best, run.objective.measure)
        if samples := run.samples():
            plot_reconstructions(folder / f"{name}.reconstructions.png", *samples)
    return trained


@takes(TrainingSettings, ArcSettings)
def train(
    members: Any,
    output: str | os.PathLike,
    groups: Any = None,
    *,
    volumes: bool = False,
    **options: Any,
) -> "Trained":
    """Train a model, and write it to `output` with plots beside it.

    The result has the model's `path`, its `held_out_error` and the `history` of the run.

    members: arc images, as `arc_images` gives them; or fields, as it takes them.
    groups: a value for each member. Those that share one are held out together.
    volumes: an array of fields is (member, z, y, x).

    >>> import tempfile
    >>> import morse_atlas as ma
    >>> images = ma.arc_images(ma.read_fields("synth:20"), resolution=16)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     trained = ma.train(images, f"{folder}/own.pt", latent_size=16, epochs=1)
    ...     ma.encode(images, model=trained.path).shape
    (20, 16)
    """
    run = prepared_run(output, settings_from(TrainingSettings, options))
    examples = Examples.of(members, run.suited(settings_from(ArcSettings, options)), volumes)
    return train_and_plot(run, examples if groups is None else examples.grouped(groups))
