"""An ensemble forecast of storms on a globe: lows that cross three belts, as pressure in hPa."""

from functools import lru_cache

import numpy as np

from morse_atlas.core.fields.collection import Stack, check_member_count
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.surfaces import on_unit_sphere

STEPS, STEP = 48, 0.25  # Twelve days, four times a day.
SHIFT = 5  # In degrees: how much nearer to the poles the storms of the warm runs lie.

_LATITUDES, _LONGITUDES = np.linspace(-90, 90, 73), np.arange(-180, 180, 2.5)
_PLACES = on_unit_sphere(_LONGITUDES, _LATITUDES[:, np.newaxis])
_HIGHS = (-25, 18), (-135, 22), (85, 45), (-100, -22), (5, -20), (115, -22)  # They stand still.
# Where storms form, as longitude and latitude, and the days from one to the next.
_NURSERIES = (-72, 36, 2), (142, 33, 2), (-60, -42, 2.6), (55, -46, 2.6), (172, -47, 3.2)


class StormStack(Stack):
    """Drawn, not simulated. The runs start alike and drift apart, and some miss a late storm.

    Every second run has the Climate "warm", and its storms lie nearer to the poles.

    >>> StormStack(runs=2).shape
    (96, 73, 144)
    """

    def __init__(self, runs: int) -> None:
        check_member_count(runs * STEPS)
        run, step = np.divmod(np.arange(runs * STEPS), STEPS)
        climate = np.where(run % 2, "warm", "control")
        columns = {"Run": run + 1, "Time": step * STEP, "Climate": climate}
        super().__init__((len(run), len(_LATITUDES), len(_LONGITUDES)), columns)
        self.geometries = [
            Geometry(_LATITUDES, _LONGITUDES, periodic=(False, True), is_spherical=True)
        ]
        self.name, self.units, self.clock = "pressure", "hPa", ("days", "")

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([_pressure(*divmod(int(index), STEPS)) for index in indices])


@lru_cache(16)
def _storms(run: int) -> np.ndarray:
    """Return a row for each storm: birth, lifetime, longitude, latitude, speed and depth."""
    shared, own = np.random.default_rng(0), np.random.default_rng((1, run))
    usual = np.array(
        [
            (birth, 5, longitude, latitude, 13, 26)
            for longitude, latitude, interval in _NURSERIES
            for birth in np.arange(shared.uniform(-3, -1), STEPS * STEP - 2, interval)
        ]
    )
    storms = usual + shared.uniform(-1, 1, usual.shape) * (0.2, 1.3, 5, 5, 2, 9)
    doubt = 0.25 + 0.75 * storms[:, :1].clip(0) / (STEPS * STEP)
    storms += doubt * own.normal(size=storms.shape) * (0.1, 0.4, 2.5, 2, 0.7, 4)
    storms[:, 3] += SHIFT * (run % 2) * np.sign(storms[:, 3])
    return np.asarray(storms[own.random(len(storms)) < 1.5 - 1.3 * doubt[:, 0]])


def _pressure(run: int, step: int) -> np.ndarray:
    pressure = 1008 + 14 * sum(_bump(*place, 13) for place in _HIGHS)
    for birth, lifetime, longitude, latitude, speed, depth in _storms(run):
        if 0 < (age := (step * STEP - birth) / lifetime) < 1:
            east = longitude + speed * lifetime * age
            north = latitude + np.copysign(16, latitude) * age**1.5
            pressure -= depth * np.sin(np.pi * age) * _bump(east, north, 3.5 + 2.5 * age)
    return np.asarray(pressure, np.float32)


def _bump(longitude: float, latitude: float, width: float) -> np.ndarray:
    """Return a Gaussian on the globe. All three arguments are in degrees."""
    cosines = _PLACES @ on_unit_sphere(np.array(longitude), np.array(latitude))
    return np.asarray(np.exp((cosines - 1) / np.radians(width) ** 2))
