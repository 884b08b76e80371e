"""The mean fields that are taken away to leave anomalies."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from morse_atlas.core.provenance import fingerprint_of

MEANS_FILE = "subtracted.npz"


@dataclass(frozen=True, eq=False)
class Means:
    """A mean field, or a cycle of them, for each level and channel.

    fields: (part, term, *space), NaN where no member had a value. The terms are the mean, and then
        the cosine and the sine of each harmonic.
    kind: "mean", or the clock that a cycle goes by: "monthly", "dated" or "timed". Formats 2 and 3
        stored "months" and "period", whose terms are the mean fields of even phases.
    parts: the levels and channels that have means of their own, as text.
    period: the series' own, in days if they are dated; NaN if it is none but the year or the day.
    harmonics: how many there are of the year, the day and the period.
    months: those that the year was fitted to, from 0.
    """

    fields: np.ndarray
    kind: str
    parts: np.ndarray
    period: float = np.nan
    harmonics: tuple[int, ...] = (0, 0, 0)
    months: tuple[int, ...] = ()

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.fields)

    def terms(self, phases: np.ndarray) -> np.ndarray:
        """Return each term's factor at some (member, cycle) phases, which are in turns."""
        orders = (np.arange(1, count + 1) for count in self.harmonics)
        turns = np.hstack([*map(np.outer, phases.T, orders)])
        return np.c_[np.ones(len(phases)), np.exp(2j * np.pi * turns).view(np.float64)]

    def at(self, part: int, phases: np.ndarray) -> np.ndarray:
        """Return the mean field at one member's phases. Checksums need it to the last bit."""
        own = self.fields[part]
        if any(self.harmonics):
            factors = self.terms(phases[np.newaxis])[0].astype(np.float32)
            return np.asarray(sum(map(np.multiply, factors[1:], own[1:])) + own[0])
        below, share = own[math.floor(phases[-1]) % len(own)], float(phases[-1] % 1)
        return below + share * (own[math.ceil(phases[-1]) % len(own)] - below) if share else below

    def as_arrays(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def from_arrays(cls, arrays: Any) -> "Means":
        counts = {n: tuple(arrays[n].tolist()) for n in ("harmonics", "months") if n in arrays}
        kind, period = str(arrays["kind"]), float(arrays["period"])
        return cls(arrays["fields"], kind, arrays["parts"], period, **counts)
