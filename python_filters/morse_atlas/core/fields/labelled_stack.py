"""From DataArrays to the scalar fields that the user means. All labelled data take this step."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.axes import Layout
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.colours import brightness
from morse_atlas.core.fields.columns import label
from morse_atlas.core.fields.decoding import attribute
from morse_atlas.core.fields.flows import Staggering, needs_turning, speed_factor_on, speed_factors
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.names import metres_in
from morse_atlas.core.fields.orientation import upright
from morse_atlas.core.fields.placement import geometries_of
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.surfaces import Surface
from morse_atlas.core.fields.volumes import volume_geometry
from morse_atlas.core.fields.vorticity import along_grid, in_volume, on_grid, on_surface
from morse_atlas.core.reporting import log

_OF_SLOPES = {"vorticity": "1/s", "curl": "1/s", "q": "1/s²"}  # With their units.


class LabelledStack(Stack):
    """The quantity that the settings ask for, computed as the fields are read.

    arrays: the field, or a flow's components. They are decoded, and may be lazy.
    """

    def __init__(self, arrays: Sequence[xr.DataArray], settings: FieldSettings) -> None:
        is_flow = settings.quantity != "scalar" and len(arrays) == 1
        # A third component in other units, such as a change of pressure, is not part of the flow.
        units = [array.attrs.get("units") for array in arrays]
        arrays = arrays if units[2:] == units[:1] else arrays[:2]
        self.parts = [Layout(array, settings.axes, is_flow, settings.volumes) for array in arrays]
        first = self.parts[0]
        surface = self._surface = first.surface
        self.is_resampled = first.array.attrs.get("is_resampled", bool(surface)) and not first.z
        shape = (*first.shape[:-2], *map(len, surface.axes)) if surface else first.shape
        super().__init__(shape)  # Refuses absurd sizes before anything is made for them.
        self.quantity, flow_axes = self._quantity(settings), settings.flow_axes
        self.name, self.units = str(first.array.name), attribute(first.array, "units")
        self.length_units = surface.units if surface else _length_units(first, settings)
        if surface and any(part.surface != surface for part in self.parts):
            raise AtlasError("The flow's components lie on different meshes. Bring them to one.")
        if settings.quantity != "scalar":
            self.name = f"{self.quantity} of {', '.join(str(array.name) for array in arrays)}"
        stored, *others = (geometries_of(part, settings) for part in self.parts)
        is_pair = others and not surface
        pair = Staggering(first, self.parts[1], [stored[0], others[0][0]]) if is_pair else None
        self._staggering = pair if pair and pair.shifts.any() else None
        if others[1:] and (self._staggering or arrays[2].sizes != arrays[0].sizes):
            raise AtlasError(
                "The flow's three components lie on different grids. Bring them to one, or name"
                " only two of them."
            )
        if self._staggering:  # Each component then crosses a face of its cell.
            stored, flow_axes = [*map(self._staggering.geometry, stored)], "grid"
        self.orientation, geometry = upright(stored[0], settings.periodic, first.y.is_down)
        self.geometries = [geometry, *map(self.orientation.geometry, stored[1:])]
        self._layers = self.geometries
        self._rising: slice | np.ndarray = slice(None)
        if first.z:
            z, step = first.z.size if first.z.places is None else first.z.places, settings.spacing_z
            volume, self._rising = volume_geometry(self._layers, z, step, first.z.is_down)
            wraps = "z" in settings.periodic, *geometry.periodic
            self.geometries = [replace(volume, periodic=wraps)]
        self.shape = first.shape[0], *self.geometries[0].shape
        if surface and settings.on_vertices and self.is_resampled:
            self.shape, self.is_resampled = first.shape, False
            self.geometries = [_on_vertices(surface)]
        if self.quantity in _OF_SLOPES:
            if surface:
                self._factors = np.full(3, speed_factor_on(surface, self.units))
            is_per_second = re.search(r"/ ?s\b|s\S{0,2}-1", self.units)
            is_known = is_per_second and (geometry.is_spherical or metres_in(self.length_units))
            self.units = _OF_SLOPES[self.quantity] if is_known else ""
        if self.quantity in _OF_SLOPES and not surface:
            self._turned = stored[0] if needs_turning(first, stored[0], flow_axes) else None
            u, v = (1, 1) if any(settings.spacing) else speed_factors(first, stored[0])
            is_up = first.y.is_down and flow_axes != "grid"  # Against the coordinate, that is.
            is_rising = first.z and first.z.is_down and flow_axes != "grid"
            is_rising = is_rising and "downward" not in attribute(arrays[-1], "standard_name")
            self._factors = np.array([u, -v if is_up else v, -u if is_rising else u])
            self._is_solid = bool(first.z) and self._has_full_curl(settings)
        label(self, first, settings.slices_are_time)
        if geometry.nodes is not None:
            log.info("The grid is curved; its arc images follow its rows and columns.")
        if settings.periodic == "auto" and any(geometry.periodic):
            axes = " and ".join(np.array(["y", "x"])[[*geometry.periodic]])
            log.info(f"The grid closes on itself, so it is periodic in {axes}.")

    def _quantity(self, settings: FieldSettings) -> str:
        name, components = self.parts[0].array.name, sum(part.components for part in self.parts)
        if settings.quantity in _OF_SLOPES and components not in (2, 3):
            raise AtlasError(
                f"Vorticity needs 2 or 3 components, and {name!r} gives {components}. Name a flow."
            )
        if settings.quantity != "scalar" or components == 1:
            return settings.quantity
        is_colour = any(axis.kind == "colour" for axis in self.parts[0].within)
        quantity = "brightness" if is_colour else "magnitude"
        log.info(f"{name!r} has {components} components; its {quantity} is used.")
        return quantity

    def _has_full_curl(self, settings: FieldSettings) -> bool:
        if sum(part.components for part in self.parts) < 3 or self.geometries[0].is_spherical:
            log.info("The vorticity is that around the vertical, layer by layer.")
            return False
        z, x = self.parts[0].z, self.parts[0].x
        units = {attribute(axis.coordinate, "units") for axis in (z, x) if axis}
        if len({metres_in(unit) or unit for unit in units}) > 1 and not settings.spacing_z:
            raise AtlasError(
                "Vorticity needs the distances along z in the units of x. Set spacing_z to them."
            )
        return True

    def read(self, indices: np.ndarray) -> np.ndarray:
        depth = self.shape[1:-2]
        parts = [part.fields(indices) for part in self.parts]
        parts = [part.reshape(-1, *part.shape[-3:]) for part in parts]
        if self._staggering:
            parts = [self._staggering.values(*numbered) for numbered in enumerate(parts)]
        stored = parts[0] if len(parts) == 1 else np.concatenate(parts, -1)

        def as_members(layers: np.ndarray) -> np.ndarray:
            return layers.reshape(-1, *depth, *layers.shape[1:])[:, self._rising]

        if self.quantity in _OF_SLOPES:
            stored = stored * self._factors[: stored.shape[-1]]
        if self._surface:
            values = self._scalars(stored[:, 0])
            is_native = self.geometries[0].surface
            return values[:, np.newaxis] if is_native else as_members(self._surface.sampled(values))
        if self.quantity in _OF_SLOPES:
            if self._is_solid:
                flow = as_members(self.orientation.values(stored))
                return in_volume(flow, self.geometries[0], self.quantity)
            layers = np.arange(len(stored)) % depth[0] if depth else indices
            return as_members(self._vorticity(stored, layers))
        return self._scalars(as_members(self.orientation.values(stored)))

    def _scalars(self, values: np.ndarray) -> np.ndarray:
        if self._surface and self.quantity in _OF_SLOPES:
            return on_surface(values, self._surface, self.quantity)
        if self.quantity == "magnitude":
            return np.sqrt(sum(np.square(v, dtype=np.float64) for v in np.moveaxis(values, -1, 0)))
        return brightness(values)

    def _vorticity(self, stored: np.ndarray, layers: np.ndarray) -> np.ndarray:
        if self._turned:
            return self.orientation.values(along_grid(stored, self._turned, self.quantity))
        values, grids = self.orientation.values(stored), self._layers
        if grids[0].nodes is None or len(grids) == 1:
            return on_grid(values, grids[0], self.quantity)
        each = [on_grid(values[[k]], grids[at], self.quantity) for k, at in enumerate(layers)]
        return np.concatenate(each)


def _length_units(layout: Layout, settings: FieldSettings) -> str:
    is_placed = layout.positions and not layout.in_degrees
    units = attribute(layout.positions[0] if is_placed else layout.x.coordinate, "units")
    return "" if layout.x.in_degrees or any(settings.spacing) or units == "1" else units


@lru_cache(4)
def _on_vertices(surface: Surface) -> Geometry:
    row = np.arange(len(surface.points), dtype=float)
    return Geometry(np.zeros(1), row, is_spherical=surface.in_degrees, surface=surface)


def stacks_of(array: xr.DataArray, settings: FieldSettings) -> list[LabelledStack]:
    """Return the stack of a file's only array. It is an error if the settings name another."""
    chosen({str(array.name): Candidate()}, settings)
    return [LabelledStack([array], settings)]
