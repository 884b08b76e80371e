"""From a cloud to its judged barcode and its Betti numbers."""

from functools import partial
from typing import Any

import numpy as np

from morse_atlas.core.clouds.angles import angles_of
from morse_atlas.core.clouds.barcode import FEATURES, Bar, Barcode
from morse_atlas.core.clouds.cloud import Cloud, Data, Treatment
from morse_atlas.core.clouds.combining import RawFindings
from morse_atlas.core.clouds.complexes import complex_on, persistence, vertex_count
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.defaults import bandwidth, would_collapse
from morse_atlas.core.clouds.denoising import denoised, with_start_rows
from morse_atlas.core.clouds.density import thresholded
from morse_atlas.core.clouds.frames import frame_for, principal_axes, without_noise_floor
from morse_atlas.core.clouds.geodesics import MIN_POINTS_FOR_A_HOLE, geodesic_diagrams
from morse_atlas.core.clouds.replay import Replay
from morse_atlas.core.clouds.replicates import without_replicates
from morse_atlas.core.clouds.restarts import count_restarts, restarted
from morse_atlas.core.clouds.sampling import sample_of
from morse_atlas.core.clouds.series import is_path
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, DensitySettings
from morse_atlas.core.clouds.significance import dismiss_unsupported, monte_carlo_test
from morse_atlas.core.clouds.ties import without_ties
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import settings_from, takes
from morse_atlas.core.reporting import log, muted

_SOURCES = {
    DenoiseSettings: "de-noised points",
    DensitySettings: "densest points",
    type(None): "points",
}
_MAX_SPREAD_RATIO = 5.0  # Of a column's standard deviation to the next smaller one.

SEVERAL_SERIES = (
    "The rows hold several series with the same times, and series that cross would pass for a loop."
    " Judge each on its own, by grouping the rows by their run or crop."
)


@takes(BarcodeSettings, DenoiseSettings)
def betti_numbers(points: Any, *, times: Any = None, **options: Any) -> tuple[int, ...]:
    """Count the significant components, loops and voids of (point, coordinate) rows.

    With `times`, one for each point, a loop must beat aperiodic series that are as smooth. Rows
    with NaN or a masked value are left out. A number that the data cannot settle prints as
    "unresolved", and has `.advice`.

    >>> turns = np.random.default_rng(0).uniform(0, 2 * np.pi, 200)
    >>> betti_numbers(np.column_stack([np.cos(turns), np.sin(turns)]))
    (1, 1)
    """
    return _judged(points, times, options)[1].betti_numbers


@takes(BarcodeSettings, DenoiseSettings)
def circular_coordinates(points: Any, *, times: Any = None, **options: Any) -> np.ndarray:
    """Each row's angle around each significant loop, in turns from 0 to 1; (point, loop).

    The first row has angle 0, and rows that are left out get NaN. The options are those of
    `betti_numbers`.

    >>> turns = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> circular_coordinates(np.column_stack([np.cos(turns), np.sin(turns)]))[::50].round(2).T
    array([[0.  , 0.25, 0.5 , 0.75]])
    """
    cloud, barcode = _judged(points, times, options)
    angles = np.full((len(points), len(barcode.loops)), np.nan)
    angles[cloud.data.rows] = angles_of(cloud.data, barcode.loops)[0]
    return angles


@takes(BarcodeSettings, DenoiseSettings)
def barcode_of_points(points: Any, *, times: Any = None, **options: Any) -> Barcode:
    """Every bar of (point, coordinate) rows, with its finding and p-value."""
    return barcode_of(_denoised(points, times, options), settings_from(BarcodeSettings, options))


def _denoised(points: Any, times: Any, options: dict[str, Any]) -> Cloud:
    settings = settings_from(DenoiseSettings, with_start_rows(options))
    return denoised(Data.given(points, times), settings)


def _judged(points: Any, times: Any, options: dict[str, Any]) -> tuple[Cloud, Barcode]:
    if not (settings := settings_from(BarcodeSettings, options)).significance:
        raise AtlasError("Only significant bars are counted, so significance must stay on.")
    cloud = _denoised(points, times, options)
    return cloud, barcode_of(cloud, settings)


def barcode_of(cloud: Cloud, settings: BarcodeSettings) -> Barcode:
    """The bars of a treated cloud, or in a dimension where they show more, of its raw data."""
    given = cloud.data.points
    restartable = cloud.treatment if isinstance(cloud.treatment, DenoiseSettings) else None
    if settings.restarts and not restartable:
        raise AtlasError(
            "Restarts need de-noised points. De-noise them first, or set restarts to 0."
        )
    if settings.significance:
        if cloud.data.has_several_series:
            raise AtlasError(SEVERAL_SERIES)
        cloud = _without_repeats(cloud, settings.seed)
    random = np.random.default_rng(settings.seed)
    vertices = vertex_count(len(cloud.points), settings)
    if vertices < len(cloud.points):
        log.info(f"The complex is built on {vertices:,} of the {len(cloud.points):,} points.")

    frame = frame_for(cloud.data.points, cloud.treatment)
    sample = frame.enter(sample_of(cloud.data.points, random))
    sigma = cloud.chosen.get("sigma") or bandwidth(sample)
    built = complex_on(frame.enter(cloud.points), vertices, settings, random)
    diagrams = enumerate(persistence(built, settings.max_dimension))
    bars = [Bar(dimension, *pair) for dimension, pairs in diagrams for pair in pairs.tolist()]
    sources = [_SOURCES[type(cloud.treatment)]] * (settings.max_dimension + 1)
    barcode = Barcode(bars, settings.max_dimension, vertices, sources=sources)

    if settings.significance and len(bars) == 1:
        bars[0].judge(0, settings.level)
        barcode.null_lengths = [0.0] * (settings.max_dimension + 1)
        log.info(f"Significant: {barcode.summary()}, as all points coincide.")
    elif settings.significance:
        whole = without_noise_floor(cloud.data.points, cloud.treatment)
        walks = Walks.through(cloud.data, whole, random)
        raw = RawFindings(
            geodesic_diagrams(walks, settings), walks, settings, bool(cloud.treatment)
        )
        if not raw.is_final:
            replay = Replay.of(cloud, frame, settings, vertices)
            check = partial(
                dismiss_unsupported, built=built, frame=frame, walks=walks, sample=sample
            )
            tested = monte_carlo_test(bars, replay, sigma, check, raw.is_complete)
            barcode.null_lengths, barcode.null_runs = tested
        raw.merge_into(barcode)
        barcode.advice |= _too_few(barcode, cloud, sample)
        _report(barcode, settings)
        _hint_at_units(barcode, given, cloud.treatment)
    if settings.restarts and restartable:
        points = frame.enter(cloud.data.points)
        count_restarts(barcode, restarted(points, restartable, settings.restarts))
    return barcode


def _without_repeats(cloud: Cloud, seed: int) -> Cloud:
    """The same treatment of the data without its ties and repeated measurements."""
    # Its own stream: data made with the same seed must not reappear in the dithering.
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0, 0]))
    data = without_ties(cloud.data, random)
    if not is_path(data):
        data = without_replicates(data, without_noise_floor(data.points, cloud.treatment), random)
    if data is cloud.data:
        return cloud
    with muted():
        if isinstance(cloud.treatment, DenoiseSettings):
            return denoised(data, cloud.treatment.with_drawn_subset())
        return thresholded(data, cloud.treatment) if cloud.treatment else Cloud.untreated(data)


def _too_few(barcode: Barcode, cloud: Cloud, sample: np.ndarray) -> dict[int, str]:
    """Advice for the dimensions in which the points could not have shown a hole."""
    count, axes = len(cloud.data.points), len(principal_axes(sample)[0])
    advice = {}
    for dimension, found in enumerate(barcode.betti_numbers):
        if found or dimension >= axes:
            continue
        if count < MIN_POINTS_FOR_A_HOLE[dimension]:
            advice[dimension] = (
                f"{count} points are too few. Even a clean shape needs about"
                f" {MIN_POINTS_FOR_A_HOLE[dimension]}."
            )
        elif would_collapse(sample):
            advice[dimension] = (
                f"{count:,} points are too few for {axes} dimensions. More points would help, or"
                " only the columns that matter."
            )
    return advice


def _hint_at_units(barcode: Barcode, points: np.ndarray, treatment: Treatment) -> None:
    """Point out columns that hardly count in distances. It is a warning if no hole was found."""
    spreads = np.sort((points - points[0]).std(axis=0) / frame_for(points, treatment).scales)
    spreads = spreads[spreads > 1e-12 * spreads[-1]]
    # Principal components and latents also differ widely in spread, but by small steps.
    if (ratio := np.max(spreads[1:] / spreads[:-1], initial=1)) > _MAX_SPREAD_RATIO:
        (log.info if any(barcode.betti_numbers[1:]) else log.warning)(
            f"Some columns spread at least {ratio:,.0f} times as widely as the others, which then"
            " hardly count. If their units differ, de-noise with scale_columns."
        )


def _report(barcode: Barcode, settings: BarcodeSettings) -> None:
    seen = [
        f"{FEATURES[dimension]} in the {barcode.sources[dimension]}"
        for dimension, count in enumerate(barcode.betti_numbers)
        if count > (dimension == 0)
    ]
    log.info(
        f"Significant at {100 * settings.level:g}%: {barcode.summary()}"
        + (f" ({', '.join(seen)})." if seen else ".")
    )
    for dimension, advice in barcode.advice.items():
        log.info(f"The number of {FEATURES[dimension]} is unresolved. {advice}")
