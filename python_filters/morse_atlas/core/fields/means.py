"""The mean fields that are taken away to leave anomalies."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from morse_atlas.core.provenance import fingerprint_of

MEANS_FILE = "subtracted.npz"


@dataclass(frozen=True, eq=False)
class Means:
    """fields: (part, phase, *space), NaN where no member had a value.

    kind: "mean", with one phase; "months", with twelve; or "period", with even phases of `period`.
    parts: the levels and channels that have means of their own, as text.
    """

    fields: np.ndarray
    kind: str
    parts: np.ndarray
    period: float = np.nan

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.fields)

    def as_arrays(self) -> dict[str, Any]:
        return {
            "fields": self.fields,
            "kind": self.kind,
            "parts": self.parts,
            "period": self.period,
        }

    @classmethod
    def from_arrays(cls, arrays: Any) -> "Means":
        return cls(arrays["fields"], str(arrays["kind"]), arrays["parts"], float(arrays["period"]))
