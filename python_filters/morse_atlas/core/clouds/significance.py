"""The Monte Carlo test of the treated points' bars, and their check against the input data."""

from collections.abc import Callable

import numpy as np

from morse_atlas.core.clouds.barcode import Bar, Finding, unresolved_up_to
from morse_atlas.core.clouds.complexes import Complex
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.defaults import bandwidth
from morse_atlas.core.clouds.frames import Frame
from morse_atlas.core.clouds.gaps import are_gaps, is_sparser_inside
from morse_atlas.core.clouds.gaussians import Gaussians
from morse_atlas.core.clouds.loops import loops_of
from morse_atlas.core.clouds.replay import SHARE, Replay
from morse_atlas.core.clouds.series import goes_round
from morse_atlas.core.reporting import progress


def trace_loops(bars: list[Bar], built: Complex, frame: Frame, walks: Walks) -> None:
    """Give each candidate loop its line, and dismiss those that do not close in the data."""
    candidates = [bar for bar in bars if bar.dimension == 1 and bar.is_candidate]
    pairs = np.array([(bar.birth, bar.death) for bar in candidates])
    for bar, loop in zip(candidates, loops_of(built, frame, walks, pairs), strict=True):
        bar.loop = loop
        if loop is None:
            bar.finding = Finding.SPANS_A_GAP
        elif walks.times is not None and not goes_round(loop.locate(walks.points)[0], walks.times):
            bar.finding = Finding.NO_RETURN


def dismiss_unsupported(
    bars: list[Bar], built: Complex, frame: Frame, walks: Walks, sample: np.ndarray
) -> None:
    """Dismiss the loops and components that the input data lack. `sample` is in the frame."""
    trace_loops(bars, built, frame, walks)
    density = Gaussians(sample, bandwidth(sample))
    for bar in () if walks.in_time_order else bars:
        if bar.loop and not is_sparser_inside(frame.enter(bar.loop.line), density):
            bar.finding = Finding.NO_GAP
    components = [bar for bar in bars if bar.dimension == 0 and bar.is_candidate]
    gaps = are_gaps([bar.death for bar in components], built, sample, density)
    for bar, is_gap in zip(components, gaps, strict=True):
        if not is_gap:
            bar.finding = Finding.NO_GAP


def monte_carlo_test(
    bars: list[Bar],
    replay: Replay,
    sigma: float,
    dismiss: Callable[[list[Bar]], None],
    is_complete: Callable[[list[Bar], list[Bar]], bool],
) -> tuple[list[float], int]:
    """Give each bar a p-value. Returns the longest null bar of each dimension, and the run count.

    The test is sequential (Besag and Clifford, 1991). It ends once `is_complete` says so of the
    finite bars that are still candidates, and of those that no run has beaten.
    """
    bars[0].finding, bars[0].p_value = Finding.SIGNIFICANT, 0.0  # The component that never dies.
    finite, models, level = bars[1:], len(replay.models), replay.settings.level
    dimensions = np.array([bar.dimension for bar in finite])
    lengths = np.array([bar.length for bar in finite])
    beaten, longest = np.zeros((models, len(finite))), np.zeros(replay.settings.max_dimension + 1)
    # A bar that so many runs of one model beat can no longer be even unresolved.
    limit = int(unresolved_up_to(level) * SHARE * (len(replay) / models + 1) + 1e-9)
    for bar in finite:
        bar.finding = Finding.UNRESOLVED
    for runs, nulls in enumerate(replay, 1):
        progress("Replaying on hole-free data", runs, len(replay))
        longest = np.maximum(longest, sigma * nulls)
        beaten[(runs - 1) % models] += sigma * nulls[dimensions] >= lengths
        if runs % models or runs < limit * models:
            continue
        for row in np.flatnonzero(beaten.max(axis=0) >= limit):
            finite[row].finding = Finding.TOO_SHORT
        if runs == limit * models:
            dismiss(finite)
        candidates = [row for row, bar in enumerate(finite) if bar.is_candidate]
        unbeaten = [finite[row] for row in candidates if not beaten[:, row].any()]
        if is_complete([finite[row] for row in candidates], unbeaten):
            break
    p_values = (beaten.max(axis=0) + 1) / (runs / models + 1) / SHARE
    for bar, p_value in zip(finite, p_values.tolist(), strict=True):
        bar.p_value = min(p_value, 1.0)
        if bar.is_candidate:
            bar.judge(p_value, level)
        elif bar.length <= longest[bar.dimension]:
            bar.finding = Finding.TOO_SHORT
    return longest.tolist(), runs
