"""From a cloud to its judged barcode and its Betti numbers."""

from typing import Any

import numpy as np

from morse_atlas.core.clouds.barcode import Bar, Barcode, Finding
from morse_atlas.core.clouds.choices import bandwidth
from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.complexes import complex_on, persistence, vertex_count
from morse_atlas.core.clouds.denoising import denoised, with_start_rows
from morse_atlas.core.clouds.frames import frame_for
from morse_atlas.core.clouds.replay import Replay
from morse_atlas.core.clouds.restarts import count_restarts, restarted
from morse_atlas.core.clouds.sampling import sample_of
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings
from morse_atlas.core.clouds.significance import Evidence, judge
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import settings_from, takes
from morse_atlas.core.reporting import log


@takes(BarcodeSettings, DenoiseSettings)
def betti_numbers(points: Any, *, times: Any = None, **options: Any) -> tuple[int, ...]:
    """De-noise (point, coordinate) rows, and count the significant components, loops and voids.

    With `times`, one for each point, a loop must beat aperiodic series that are as smooth.
    """
    barcode = barcode_of_points(points, times=times, **options)
    if not barcode.betti_numbers:
        raise AtlasError("Betti numbers count significant bars, so significance must stay on.")
    return barcode.betti_numbers


@takes(BarcodeSettings, DenoiseSettings)
def barcode_of_points(points: Any, *, times: Any = None, **options: Any) -> Barcode:
    """De-noise (point, coordinate) rows, and return every bar with its finding."""
    judging = settings_from(BarcodeSettings, options)
    denoising = settings_from(DenoiseSettings, with_start_rows(options))
    return barcode_of(denoised(Data.of(points, times), denoising), judging)


def barcode_of(cloud: Cloud, settings: BarcodeSettings) -> Barcode:
    restartable = cloud.treatment if isinstance(cloud.treatment, DenoiseSettings) else None
    if settings.restarts and not restartable:
        raise AtlasError(
            "Restarts need de-noised points. De-noise them first, or set restarts to 0."
        )
    vertices = vertex_count(len(cloud.points), settings)
    if vertices < len(cloud.points):
        log.info(f"The complex is built on {vertices:,} of the {len(cloud.points):,} points.")

    random = np.random.default_rng(settings.seed)
    frame = frame_for(cloud.data.points, cloud.treatment)
    sample = frame.enter(sample_of(cloud.data.points, random))
    sigma = cloud.chosen.get("sigma") or bandwidth(sample)
    built = complex_on(frame.enter(cloud.points), vertices, settings, random)
    diagrams = enumerate(persistence(built, settings.max_dimension))
    bars = [Bar(dimension, *pair) for dimension, pairs in diagrams for pair in pairs.tolist()]
    barcode = Barcode(bars, settings.max_dimension, vertices)

    if settings.significance:
        bars[0].finding = Finding.SIGNIFICANT  # The component that never dies.
        if len(bars) == 1:
            barcode.null_lengths = [0.0] * (settings.max_dimension + 1)
            log.info(f"Significant: {barcode.summary()}, as all points coincide.")
        else:
            replay = Replay.of(cloud, frame, settings, vertices)
            judge(barcode, replay, Evidence(sample, built, sigma), sigma)
            _report(barcode, replay, cloud.data)
    if settings.restarts and restartable:
        points = frame.enter(cloud.data.points)
        count_restarts(barcode, restarted(points, restartable, settings.restarts))
    return barcode


def _report(barcode: Barcode, replay: Replay, data: Data) -> None:
    size = replay.kinds[0].count
    log.info(
        f"Significant: {barcode.summary()}, against {barcode.null_runs} runs on"
        f" {'hole-free data' if data.times is None else 'aperiodic series'} of {size:,} points"
        + (f", as a subsample of the {len(data.points):,}." if size < len(data.points) else ".")
    )
