"""What a flow's file must state: where its components lie, their directions, and distances."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.axes import Layout
from morse_atlas.core.fields.decoding import attribute
from morse_atlas.core.fields.geometry import EVEN_WITHIN, Geometry
from morse_atlas.core.fields.surfaces import Surface

_LENGTH = re.compile(r"(k|c|m|kilo|centi|milli|)(?:m|met(?:er|re)s?)\b", re.IGNORECASE)
_METRES = {"k": 1e3, "c": 1e-2, "m": 1e-3, "": 1.0}


class Staggering:
    """Brings two components to one grid, if one lies half a step before the other along an axis.

    That one is averaged between neighbours, and both end where the shorter does.
    """

    def __init__(self, a: Layout, b: Layout, grids: Sequence[Geometry]) -> None:
        here, up, right = grids[0].points(np.array([0, 1, 0]), np.array([0, 0, 1]))
        steps, apart = np.transpose([up - here, right - here]), grids[1].points(*np.zeros(2)) - here
        longer = np.subtract(a.shape[-2:], b.shape[-2:])
        self.shifts = np.where(longer, longer, np.rint(2 * np.linalg.lstsq(steps, apart, -1)[0]))
        pairs = zip((a.y, a.x), (b.y, b.x), self.shifts, strict=True)
        is_placed = all(s or p.dim == q.dim or p.is_measured or a.positions for p, q, s in pairs)
        if not is_placed or a.shape[:-2] != b.shape[:-2] or np.abs(self.shifts).max() > 1:
            raise AtlasError(
                f"{a.array.name!r} and {b.array.name!r} lie neither on one grid nor half a step"
                " apart. Set array and array_y to the components of one flow."
            )
        lost = np.array([self.shifts > 0, self.shifts < 0])
        self.shape = np.min([a.shape[-2:], b.shape[-2:]] - lost.astype(int), axis=0)

    def values(self, part: int, fields: np.ndarray) -> np.ndarray:
        """Move one component of fields shaped (field, y, x, ...) onto the common points."""
        return self._along(part, 1, self._along(part, 0, fields, 1), 2)

    def geometry(self, first: Geometry) -> Geometry:
        nodes = None if first.nodes is None else self.values(0, first.nodes[np.newaxis])[0]
        y, x = self._along(0, 0, first.y, 0), self._along(0, 1, first.x, 0)
        return replace(first, y=y, x=x, nodes=nodes)

    def _along(self, part: int, direction: int, values: np.ndarray, axis: int) -> np.ndarray:
        kept, is_before = np.arange(self.shape[direction]), self.shifts[direction] == (1, -1)[part]
        return values.take(kept, axis) / 2 + values.take(kept + is_before, axis) / 2


def needs_turning(layout: Layout, grid: Geometry, flow_axes: str) -> bool:
    """Say whether the components follow the lines of a grid that do not run along x and y."""
    name, grib = (attribute(layout.array, k) for k in ("standard_name", "GRIB_uvRelativeToGrid"))
    if flow_axes == "auto" and (grib == "1" or re.search(r"\bx_|_x_|grid_", name)):
        flow_axes = "grid"
    elif flow_axes == "auto" and (grib or "eastward" in name):
        flow_axes = "east-north"
    is_turned = grid.nodes is not None or abs(abs(grid.basis) - np.eye(2, 3)).max() > EVEN_WITHIN
    is_projected = re.match("grid_|projection_", attribute(layout.x.coordinate, "standard_name"))
    is_unstated = flow_axes == "auto" and is_turned and layout.positions
    if is_unstated or (flow_axes == "east-north" and is_projected and not layout.positions):
        raise AtlasError(
            f"It does not state which way {layout.array.name!r} points on its grid. Set flow_axes"
            " to grid, or if it has longitudes and latitudes, to east-north."
        )
    return flow_axes == "grid" and bool(is_turned)


def speed_factors(layout: Layout, grid: Geometry) -> list[float]:
    """Return factors that bring two components to the units of the distances along them."""
    speed, (y, x) = _metres(attribute(layout.array, "units")), (layout.y, layout.x)
    is_placed = bool(layout.positions) and not layout.in_degrees
    along = layout.positions if is_placed else (y.coordinate, x.coordinate)
    units = [attribute(coordinate, "units") for coordinate in along]
    if all(lengths := [1.0 if grid.is_spherical else _metres(unit) for unit in units]):
        return [(speed or lengths[1]) / length for length in lengths]
    # A bare array, of which nothing has units, has its samples one apart.
    is_bare = not (speed or layout.positions) and (y.coordinate is None) == (x.coordinate is None)
    are_angles = y.in_degrees or x.in_degrees or re.match("(?i)deg|rad", units[0])
    is_known = is_bare or is_placed or (y.is_measured and x.is_measured)
    if is_known and units[0] == units[1] and not are_angles:
        return [1, 1]
    raise AtlasError(
        "Vorticity needs the distances between samples, which it does not state. Set spacing to"
        " those along x and y, in the flow's unit of length."
    )


def speed_factor_on(surface: Surface, units: str) -> float:
    """Return the factor that brings a speed to the unit of a mesh's lengths, if both are known."""
    speed, length = _metres(units), 1.0 if surface.in_degrees else _metres(surface.units)
    return speed / length if speed and length else 1.0


def _metres(units: str) -> float:
    """Return the length in metres with which these units start, or 0 if they start with none."""
    return _METRES[match[1][:1].lower()] if (match := _LENGTH.match(units)) else 0
