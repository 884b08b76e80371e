"""Topological de-noising, with every parameter that is not given chosen from the data."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.defaults import MAX_SUBSET, bandwidth, starting_rows, would_collapse
from morse_atlas.core.clouds.frames import frame_for
from morse_atlas.core.clouds.gaussians import Arithmetic, Gaussians
from morse_atlas.core.clouds.iteration import Ascent
from morse_atlas.core.clouds.sampling import random_rows, sample_of
from morse_atlas.core.clouds.series import smoothed
from morse_atlas.core.clouds.settings import DenoiseSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.library import gpu_for
from morse_atlas.core.parameters import AUTO, takes
from morse_atlas.core.reporting import log

_OMEGA = 0.25
_SMALL_JOB_PAIRS = 10**6
_GPU_JOB_PRODUCTS = 10**9  # Below this, the CPU is done before torch has loaded.


@dataclass(frozen=True)
class Run:
    """One de-noising, in the coordinates of a frame."""

    rows: np.ndarray
    ascent: Ascent
    iterations: int
    points: np.ndarray


@takes(DenoiseSettings)
def denoise(points: Any, *, times: Any = None, **options: Any) -> np.ndarray:
    """Move a subset of (point, coordinate) rows onto the shape that they scatter around.

    `subset` is a count, or the rows of the starting points. With `times`, one for each point,
    the rows are a series. Automatic choices go to the "morse_atlas" logger.

    >>> points = np.random.default_rng(0).normal(size=(500, 2))
    >>> denoise(points, sigma=0.6, omega=0.1, step=0.05, iterations=20, subset=100).shape
    (100, 2)
    """
    return denoised(Data.given(points, times), DenoiseSettings(**with_start_rows(options))).points


def with_start_rows(options: dict[str, Any]) -> dict[str, Any]:
    if np.ndim(options.get("subset", AUTO)) == 0:
        return options
    rows = np.asarray(options["subset"])
    if rows.size == 0 or rows.dtype == bool:
        raise AtlasError("subset must be a count, or at least one row number; it is no mask.")
    return options | {"subset": AUTO, "start_rows": rows.tolist()}


def denoised(data: Data, settings: DenoiseSettings) -> Cloud:
    return _denoised(data, settings)[0]


def denoising_steps(data: Data, settings: DenoiseSettings) -> list[Cloud]:
    """The cloud after each iteration, each with the settings that reproduce it."""
    final, run = _denoised(data, settings)
    frame = frame_for(final.data.points, settings)
    return [
        replace(
            final,
            points=frame.leave(points),
            treatment=replace(settings, iterations=iteration),
            chosen=final.chosen | {"iterations": iteration},
        )
        for iteration, points in enumerate(islice(run.ascent, run.iterations))
    ] + [final]


def _denoised(data: Data, settings: DenoiseSettings) -> tuple[Cloud, Run]:
    if settings.subset != AUTO and settings.subset > len(data.points):
        log.warning(f"subset is {settings.subset:,}, but there are {len(data.points):,} points.")
    data, smoothing = smoothed(data, settings)
    frame = frame_for(data.points, settings)
    coordinates = frame.enter(data.points)
    settings = _stopped_if_too_few(coordinates, settings)
    run = run_on(coordinates, replace(settings, start_rows=_positions(settings.start_rows, data)))
    ascent = run.ascent
    chosen = {
        "sigma": ascent.sigma,
        "omega": ascent.omega,
        "step": ascent.step,
        "iterations": run.iterations,
        "subset": len(run.rows),
        "axes": coordinates.shape[1],
        "smoothing": smoothing,
    }
    is_early = run.iterations < settings.max_iterations
    log.info(
        f"De-noised {len(run.rows):,} of {len(coordinates):,} points"
        + (f" on {len(frame.axes)} principal axes" if frame.axes is not None else "")
        + (f", smoothed over {smoothing:.2g} time steps" if smoothing else "")
        + f": sigma {ascent.sigma:.4g}, omega {ascent.omega:g}, step {ascent.step:.4g},"
        + f" {run.iterations} iterations"
        + (" (more would erase a clear loop)." if is_early else ".")
    )
    if ascent.at_rest and settings.sigma != AUTO and np.ptp(coordinates, axis=0).any():
        log.warning(f"At sigma {ascent.sigma:g} nothing pulls the points. Try sigma auto.")
    return Cloud(data, frame.leave(run.points), data.rows[run.rows], settings, chosen), run


def _stopped_if_too_few(points: np.ndarray, settings: DenoiseSettings) -> DenoiseSettings:
    """The settings without iterations, if those would collapse the cloud. The replay keeps this."""
    sample = sample_of(points, np.random.default_rng(settings.seed))
    if not (settings.iterations == settings.sigma == AUTO and would_collapse(sample)):
        return settings
    log.info("The points are not moved: they are too few for their dimension to be de-noised.")
    return replace(settings, iterations=0)


def run_on(points: np.ndarray, settings: DenoiseSettings) -> Run:
    """The whole procedure but the choice of frame, on centred points. It reports nothing."""
    random = np.random.default_rng(settings.seed)
    sample = sample_of(points, random)
    sigma = bandwidth(sample) if settings.sigma == AUTO else settings.sigma
    arithmetic = _arithmetic(points.shape, settings)
    data = Gaussians(points, sigma, arithmetic)
    if settings.start_rows:
        rows = np.array(settings.start_rows)
    elif settings.subset == AUTO:
        rows = starting_rows(points, data, random)
    else:
        rows = random_rows(len(points), settings.subset, random)

    omega = _OMEGA if settings.omega == AUTO else settings.omega
    ascent = Ascent(data, points[rows], omega, settings.step, arithmetic)
    return Run(rows, ascent, *ascent.run(settings.max_iterations, settings.iterations == AUTO))


def _arithmetic(shape: tuple[int, ...], settings: DenoiseSettings) -> Arithmetic:
    count, dimension = shape
    asked = MAX_SUBSET if settings.subset == AUTO else settings.subset
    pairs = count * (len(settings.start_rows) or min(asked, count))
    # A user who gives sigma may compare with the formulas, and rounding grows with each iteration.
    exact = settings.sigma != AUTO and pairs <= _SMALL_JOB_PAIRS
    double = exact if settings.precision == "auto" else settings.precision == "double"
    large = pairs * max(dimension, 8) >= _GPU_JOB_PRODUCTS
    return Arithmetic(double, gpu_for(settings.device, large))


def _positions(start_rows: tuple[int, ...], data: Data) -> tuple[int, ...]:
    """Where the user's rows are among the usable ones."""
    positions = np.searchsorted(data.rows, start_rows).clip(max=len(data.rows) - 1)
    for wanted, found in zip(start_rows, data.rows[positions], strict=True):
        if wanted != found:
            raise AtlasError(
                f"Starting row {wanted:,} is not among the {len(data.rows):,} usable rows, which"
                f" run from {data.rows[0]:,} to {data.rows[-1]:,}."
            )
    return tuple(positions.tolist())
