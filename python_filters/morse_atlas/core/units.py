"""The units of columns, which follow from those of the input."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from morse_atlas.core.provenance import Provenance

# A column's dimension is a formula in the words time, length and field, such as "length/time" or
# "field length²". An instant, such as a birth, is a "clock", and a place is "x", "y" or "z".
MEMBER_DIMENSIONS = {"Time": "clock", "PeriodTime": "time", "Period": "steps", "Phase": "turns"}

_BASE = re.compile("time|length|field")
_UNSTATED = {"time": "unit of Time", "length": "unit of length", "field": "unit of the field"}


@dataclass(frozen=True)
class Units:
    """The units that an input states. Each is empty if it does not.

    clock: those of Time, such as "hours since 1900-01-01".
    is_spherical: places are longitudes and latitudes, and lengths are in kilometres.

    >>> units = Units(clock="days since 2019-03-01", is_spherical=True)
    >>> units.spelled("length/time"), units.spelled("x"), units.spelled("field")
    ('km/day', 'degrees east', '')
    """

    clock: str = ""
    length: str = ""
    field: str = ""
    is_spherical: bool = False

    @classmethod
    def of(cls, provenance: Provenance) -> "Units":
        read = provenance.reading
        clock, length, field = (read.get(f"{n}_units", "") for n in ("time", "length", "field"))
        return cls(clock, length, field, read.get("is_spherical", False))

    @property
    def time(self) -> str:
        """The unit of a duration, such as "hours"."""
        return self.clock.partition(" since ")[0].strip()

    def spelled(self, dimension: str) -> str:
        """Return the unit of a dimension, or nothing if the input states none of its parts."""
        places = dict.fromkeys("xyz", self.length)
        if self.is_spherical:
            places |= {"x": "degrees east", "y": "degrees north"}
        base = {"time": self.time, "length": "km" if self.is_spherical else self.length}
        base["field"] = self.field
        if dimension in (plain := places | base | {"clock": self.clock}):
            return plain[dimension]
        if (parts := _BASE.findall(dimension)) and not any(map(base.get, parts)):
            return ""
        base["time"] = self.time.removesuffix("s") if len(self.time) > 3 else self.time
        return _BASE.sub(lambda word: base[word[0]] or _UNSTATED[word[0]], dimension)

    def by_column(
        self, names: Iterable[str], dimensions: Mapping[str, str] = MEMBER_DIMENSIONS
    ) -> dict[str, str]:
        """Return the unit of each of these columns that has one."""
        spelled = {name: self.spelled(dimensions[name]) for name in names if name in dimensions}
        return {name: unit for name, unit in spelled.items() if unit}


def with_unit(name: str, unit: str | None) -> str:
    """Return the label of an axis or a legend, such as "Radius (km)"."""
    return f"{name} ({unit})" if unit else name
