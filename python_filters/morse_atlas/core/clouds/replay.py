"""The null distribution of the longest bars: the treatment, replayed on hole-free data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from morse_atlas.core.clouds.cloud import Cloud, Treatment
from morse_atlas.core.clouds.complexes import complex_on, persistence
from morse_atlas.core.clouds.defaults import RESOLUTION, bandwidth
from morse_atlas.core.clouds.denoising import run_on
from morse_atlas.core.clouds.density import densest_rows
from morse_atlas.core.clouds.frames import Frame
from morse_atlas.core.clouds.nulls import NullModel, null_models
from morse_atlas.core.clouds.sampling import SAMPLE_SIZE, sample_of
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, DensitySettings
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.threads import threaded_map

SHARE = 0.4  # Of the level. The tests on the neighbour graph have the rest.
_MAX_GIVEN_SUBSET = 500  # If the data are subsampled.


@dataclass(frozen=True)
class Replay:
    """The runs of a Monte Carlo test, which take the null models in turn."""

    models: list[NullModel]
    treatment: Treatment
    settings: BarcodeSettings
    vertices: int

    @classmethod
    def of(cls, cloud: Cloud, frame: Frame, settings: BarcodeSettings, vertices: int) -> "Replay":
        """Hole-free data is made in the frame, whose choice depends on the spread alone."""
        random, data = np.random.default_rng(settings.seed), cloud.data
        if data.times is None:
            sample = sample_of(data.points, random)
        else:
            sample = data.points[data.time_order[:: -(-len(data.times) // SAMPLE_SIZE)]]
        models = null_models(frame.enter(sample), data.times is not None, random)
        treatment = _for_hole_free_data(cloud.treatment, len(sample) / len(data.points))
        return cls(models, treatment, settings, vertices)

    def __len__(self) -> int:
        """A bar beats n runs of its own model with a chance of 1 in n + 1."""
        return len(self.models) * (math.ceil(1 / (SHARE * self.settings.level) - 1e-9) - 1)

    def __iter__(self) -> Iterator[np.ndarray]:
        """For each run, the longest finite bar of each dimension, in that run's own sigmas."""
        return threaded_map(self._longest_bars, range(len(self)))

    def _longest_bars(self, run: int) -> np.ndarray:
        # Its own stream: data made with the same seed must not reappear here.
        random = np.random.default_rng(np.random.SeedSequence(self.settings.seed, spawn_key=[run]))
        model = self.models[run % len(self.models)]
        cloud, sigma = self._treated(model.draw(random), random)
        built = complex_on(cloud / sigma, self.vertices, self.settings, random)
        joins, *holes = persistence(built, self.settings.max_dimension)
        if not model.ball_axes:
            # A Gaussian's wider gaps are those of outliers, which never count as components.
            joins = joins.clip(max=RESOLUTION)
        return np.array([np.diff(pairs).max(initial=0) for pairs in (joins[1:], *holes)])

    def _treated(self, points: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, float]:
        if isinstance(self.treatment, DenoiseSettings):
            run = run_on(points, self.treatment)
            return run.points, run.ascent.sigma
        sigma = bandwidth(sample_of(points, random))
        if isinstance(self.treatment, DensitySettings):
            return points[densest_rows(points, self.treatment)], sigma
        return points, sigma


def _for_hole_free_data(treatment: Treatment, share: float) -> Treatment:
    """The treatment for data with other rows, and only this share as many."""
    if isinstance(treatment, DensitySettings):
        return replace(treatment, neighbours=max(round(treatment.neighbours * share), 1))
    if isinstance(treatment, DenoiseSettings):
        treatment = treatment.with_drawn_subset()
        if share < 1 and treatment.subset != AUTO:
            treatment = replace(treatment, subset=min(treatment.subset, _MAX_GIVEN_SUBSET))
        precision = "single" if treatment.precision == AUTO else treatment.precision
        return replace(treatment, precision=precision, device="cpu")
    return None
