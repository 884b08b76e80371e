"""How a result was made: the settings of each step, and a fingerprint of the input."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Provenance:
    """What a methods section needs.

    steps: each step's settings and automatic choices. Those of a map are named fields, arcs,
        latents and map. The names are stored in users' files, so they must not change.
    fingerprint: a hash of the input's values; empty until they have been read.
    """

    steps: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    fingerprint: str = ""

    def after(self, step: str, used: Mapping[str, Any]) -> "Provenance":
        """With one more step, or with more known about it."""
        return replace(self, steps={**self.steps, step: {**self.of(step), **used}})

    def of(self, step: str) -> Mapping[str, Any]:
        """A step's settings; none if it was not taken."""
        return self.steps.get(step, {})

    @property
    def reading(self) -> dict[str, Any]:
        """How the fields were read. In ParaView, Field Collection may follow a reader."""
        used = {**self.of("fields")}
        for name, value in self.of("field_collection").items():
            if name not in used or value not in (0, "", "auto", "scalar", "none", (0, 0), [0, 0]):
                used[name] = value
        return used


def fingerprint_of(values: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()[:32]
