"""Durations and densities in units that a reader can picture, such as days in place of seconds."""

import math
from dataclasses import dataclass

from morse_atlas.core.units import Units

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "year": 365.25 * 86_400}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Readable:
    """The data's units, with another unit of time, which is so many of the data's own."""

    units: Units
    time: float = 1

    @classmethod
    def of(cls, units: Units, duration: float) -> "Readable":
        """Choose the largest usual unit that a duration, in the data's unit, holds thrice."""
        if (own := _SECONDS.get(units.time.lower().removesuffix("s"))) is None:
            return cls(units)
        fitting = [name for name, seconds in _SECONDS.items() if 3 * seconds <= duration * own]
        name = fitting[-1] if fitting else "second"
        return cls(
            Units(f"{name}s", units.length, units.field, units.is_spherical), _SECONDS[name] / own
        )

    def density(self, peak: float, dimensions: int, per: str) -> tuple[float, str]:
        """Return a factor for densities that brings their peak near 1, and the unit after it.

        per: what they are counted in besides an area or a volume: "time", "member" or nothing.
        """
        factor = self.time if per == "time" else 1
        power = -3 * round(math.log10(peak * factor) / 3 - 0.2) if peak > 0 else 0
        size = self.units.spelled(f"length{'²³'[dimensions - 2]}")
        size = size or f"unit{'s' * bool(power)} of {'area' if dimensions == 2 else 'volume'}"
        if per == "time":
            per = self.units.time.removesuffix("s" * (len(self.units.time) > 3)) or "unit of time"
        times = f"10{str(power).translate(_RAISED)} " * bool(power)
        return factor * 10.0**power, f"per {times}{size}{f' and {per}' * bool(per)}"
