"""Which bars to believe: those that beat hole-free data, and that the data themselves bear out."""

from functools import cached_property

import numpy as np

from morse_atlas.core.clouds.barcode import Bar, Barcode, Finding
from morse_atlas.core.clouds.choices import EMPTY, bandwidth
from morse_atlas.core.clouds.complexes import Complex
from morse_atlas.core.clouds.gaps import edges_at, valley_at
from morse_atlas.core.clouds.gaussians import Gaussians
from morse_atlas.core.clouds.replay import Replay
from morse_atlas.core.reporting import progress

_FEWEST_RUNS = 6
_STRAY = EMPTY / 2


class Evidence:
    """What a sample of the data says about the bars of a complex."""

    def __init__(self, sample: np.ndarray, built: Complex, sigma: float) -> None:
        self._sample, self._complex = sample, built
        self._own_sigma = bandwidth(sample)
        # A wide sigma draws a loop inside its data, where only as wide a look finds them.
        self._loop_sigma = max(sigma, self._own_sigma)

    def finding(self, bar: Bar) -> Finding:
        if bar.dimension == 0:
            valley = valley_at(bar.death, self._complex, self._sample, self._own_sigma)
            return Finding.SIGNIFICANT if valley.is_gap else Finding.NO_GAP
        if valley_at(bar.birth, self._complex, self._sample, self._loop_sigma).is_gap:
            return Finding.SPANS_A_GAP
        closing = edges_at(bar.birth, self._complex)
        if all(self._density.at(ends)[0].min() < self._stray_density for ends in closing):
            return Finding.AMONG_STRAYS
        return Finding.SIGNIFICANT

    @cached_property
    def _density(self) -> Gaussians:
        return Gaussians(self._sample, self._loop_sigma)

    @cached_property
    def _stray_density(self) -> float:
        return _STRAY * float(np.median(self._density.at(self._sample)[0]))


def judge(barcode: Barcode, replay: Replay, evidence: Evidence, sigma: float) -> None:
    """Give each bar its finding. The replay ends early once it has beaten every bar."""
    standing = [bar for bar in barcode.bars if np.isfinite(bar.death)]
    for bar in standing:
        bar.finding = Finding.TOO_SHORT
    longest = np.zeros(barcode.max_dimension + 1)
    for runs, lengths in enumerate(replay, 1):
        progress("Replaying on hole-free data", runs, len(replay))
        longest = np.maximum(longest, sigma * lengths)
        standing = [bar for bar in standing if bar.length > longest[bar.dimension]]
        if runs == min(_FEWEST_RUNS, len(replay)):
            standing = _borne_out(standing, evidence)
        if runs >= _FEWEST_RUNS and not standing:
            break
    barcode.null_lengths, barcode.null_runs = longest.tolist(), runs

    # What is born only once separate clusters have joined is their arrangement, not a hole.
    joining = min((bar.death for bar in standing if bar.dimension == 0), default=np.inf)
    for bar in standing:
        bar.finding = Finding.SIGNIFICANT if bar.birth < joining else Finding.SPANS_A_GAP


def _borne_out(bars: list[Bar], evidence: Evidence) -> list[Bar]:
    findings = [evidence.finding(bar) for bar in bars]
    for bar, finding in zip(bars, findings, strict=True):
        if finding is not Finding.SIGNIFICANT:
            bar.finding = finding
    return [bar for bar in bars if bar.finding is Finding.TOO_SHORT]
