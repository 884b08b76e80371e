"""From labelled arrays to the scalar fields that the user means. All formats share this step."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.fields.choice import chosen
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.labelled import (
    COUNTERS,
    DEGREES_EAST,
    DEGREES_NORTH,
    Axis,
    Variable,
    Variables,
    laid_out,
)
from morse_atlas.core.fields.orientation import upright
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.vorticity import vorticity
from morse_atlas.core.members import STANDARD_ROLES, Role
from morse_atlas.core.reporting import log

_LUMA_PER_MILLE = np.array([299, 587, 114])
_RUN_AXES = ("run", "realization", "member", "ensemble", "number")


class VariableStack(Stack):
    """The quantity that the settings ask for, computed as the fields are read."""

    def __init__(self, variables: Variables, settings: FieldSettings, preferred: str = "") -> None:
        names = chosen(variables, settings, preferred)
        is_flow = settings.quantity != "scalar" and len(names) == 1
        self.parts = [laid_out(variables[name], settings.axes, is_flow) for name in names]
        first = self.parts[0]
        if any(part.shape != first.shape for part in self.parts):
            raise AtlasError(f"{listing(names)} differ in size, so they are not one flow.")
        super().__init__(first.shape)  # Refuses absurd sizes before anything is made for them.
        self.threadsafe, self.quantity = first.threadsafe, self._quantity(names[0], settings)
        stored = first.geometries or [_geometry_of(first)]
        self.orientation, geometry = upright(stored[0], settings.periodic, first.is_upside_down)
        self.geometries = [geometry, *map(self.orientation.geometry, stored[1:])]
        self.shape = first.shape[0], *geometry.shape
        self._label(first, settings)
        for remark in _remarks(first, geometry, settings):
            log.info(remark)

    def _quantity(self, name: str, settings: FieldSettings) -> str:
        components = sum(part.components for part in self.parts)
        if settings.quantity == "vorticity" and components not in (2, 3):
            raise AtlasError(f"Vorticity needs a vector, or array_y too; {name!r} is not one.")
        if settings.quantity != "scalar" or components == 1:
            return settings.quantity
        quantity = "brightness" if self.parts[0].axis("colour") else "magnitude"
        log.info(f"{name!r} has {components} components; its {quantity} is used.")
        return quantity

    def _label(self, variable: Variable, settings: FieldSettings) -> None:
        """A column for each axis that runs across fields. Unnamed ones are counted as Slice."""
        count = stride = self.shape[0]
        if not count:
            return
        axes = [*variable.leading, *variable.constants]
        times = [axis for axis in axes if axis.kind == "time"]
        time = max(times, key=_rank_as_time, default=None)
        unnamed = [axis for axis in axes if not axis.name and axis.size > 1]
        if len(unnamed) > 1 and settings.slices_are_time and not time:
            raise AtlasError("Which of its axes is time? Set axes, such as rtyx or tcyx.")
        for axis in axes:
            stride //= axis.size
            places = np.arange(count) // stride % axis.size
            if axis is time:
                self.columns["Time"] = axis.coordinates[places]
                self.clock = None if axis.values is None else (axis.units, axis.calendar)
                if axis.name.lower() in COUNTERS:
                    self.columns[axis.name] = self.columns["Time"]
                    self.roles[axis.name] = "identity"
            elif axis in unnamed:
                self.columns["Slice"] = self.columns.get("Slice", 0) * axis.size + places
            elif axis.name and (axis.size > 1 or axis.values is not None):
                self.columns.setdefault(axis.name, axis.coordinates[places])
                self.roles |= {} if axis.name == "Time" else {axis.name: _role_of(axis.name)}

    def read(self, indices: np.ndarray) -> np.ndarray:
        parts = [part.fields(indices) for part in self.parts]
        values = self.orientation.values(parts[0] if len(parts) == 1 else np.concatenate(parts, -1))
        if self.quantity == "magnitude":
            return np.sqrt(sum(np.square(v, dtype=np.float64) for v in np.moveaxis(values, -1, 0)))
        if self.quantity != "vorticity":
            return brightness(values)
        if self.geometry(0).nodes is None or len(self.geometries) == 1:
            return vorticity(values, self.geometry(0))
        layers = zip(values[:, np.newaxis], map(self.geometry, indices), strict=True)
        return np.concatenate([vorticity(*layer) for layer in layers])


def _role_of(axis: str) -> Role:
    return "run" if axis.lower() in _RUN_AXES else STANDARD_ROLES.get(axis, "level")


def _rank_as_time(axis: Axis) -> tuple[bool, ...]:
    is_counter = axis.name.lower() in COUNTERS
    return axis.size > 1, " since " in axis.units, axis.values is not None, not is_counter


def brightness(colours: np.ndarray) -> np.ndarray:
    """Of (..., channel). Alpha is ignored, and grey stays exactly itself."""
    return colours[..., :3] @ _LUMA_PER_MILLE / 1000 if colours.shape[-1] >= 3 else colours[..., 0]


def _remarks(variable: Variable, geometry: Geometry, settings: FieldSettings) -> Sequence[str]:
    remarks = [variable.remark] if variable.remark else []
    if geometry.nodes is not None:
        remarks.append("The grid is curved; its arc images follow its rows and columns.")
    if settings.periodic == "auto" and any(geometry.periodic):
        axes = " and ".join(n for n, wraps in zip("yx", geometry.periodic, strict=True) if wraps)
        remarks.append(f"The grid closes on itself, so it is periodic in {axes}.")
    return remarks


def _geometry_of(variable: Variable) -> Geometry:
    y, x = (axis for kind in "yx" for axis in variable.axes if axis.kind == kind)
    if y.values is None and x.values is None:
        return Geometry.plain(y.size, x.size)
    is_spherical = (y.units, x.units) == (DEGREES_NORTH, DEGREES_EAST)
    return _rectilinear(_as_bytes(y), _as_bytes(x), x.units == DEGREES_EAST, is_spherical)


def _as_bytes(axis: Axis) -> bytes:
    values = axis.coordinates
    return (values if values.dtype.kind in "iuf" else np.arange(axis.size)).astype(float).tobytes()


@lru_cache(16)  # So that the files of a series share one geometry.
def _rectilinear(rows: bytes, columns: bytes, wraps: bool, is_spherical: bool) -> Geometry:
    y, x = np.frombuffer(rows).copy(), np.frombuffer(columns).copy()
    if wraps:
        x = np.unwrap(x, period=360)
    if all(np.isfinite(axis).all() and len(np.unique(axis)) == len(axis) for axis in (y, x)):
        return Geometry(y, x, is_spherical=is_spherical)
    log.warning("The grid's coordinates repeat or are missing, so its samples are spaced evenly.")
    return Geometry.plain(len(y), len(x))
