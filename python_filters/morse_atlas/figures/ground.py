"""The panel that paths and densities are drawn on: a grid, a volume or a mesh, seen flat."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.ticker import MaxNLocator, MultipleLocator
from matplotlib.tri import Triangulation

from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.features.world import World, sample_places
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.findings.lines import lines_of
from morse_atlas.core.tables import Columns
from morse_atlas.core.units import Units, with_unit
from morse_atlas.figures.domains import Domain
from morse_atlas.figures.portraits import HOLE

_MAX_ASPECT = 8


class Ground:
    """Shows the two axes of the world that the data spans most, or a sphere by its longitudes.

    geometry: None if only `points` are known. They also widen the view where they lie outside.
    is_close: show only the part of the data that the points lie in.
    """

    def __init__(
        self, geometry: Geometry | None, points: Columns, units: Units, is_close: bool = False
    ) -> None:
        self.geometry, self._surface = geometry, geometry.surface if geometry else None
        self.world = World.of(geometry) if geometry else World(units.is_spherical)
        self.is_unrolled = bool(
            self._surface and self._surface.is_globe and not self.world.is_spherical
        )
        self._domain = Domain(geometry) if geometry and not self._surface else None
        self.plane = np.arange(3)
        rims = (
            self.flat(sample_places(geometry)[0])
            if geometry and self._surface
            else np.empty((0, 3))
        )
        places = np.vstack([rims, self.flat(positions_of(points))])
        if self._domain:
            self.plane = self._domain.plane
            places = np.vstack(
                [places[:, self.plane], self._domain.corners((16, 16), True).reshape(-1, 2)]
            )
        else:
            places = places if len(places) else np.eye(3)
            self.plane = np.sort(np.argsort(-np.ptp(places, axis=0), kind="stable")[:2])
            places = places[:, self.plane]
        self.limits = _bounds(places, 0 if geometry else 0.05)
        if is_close:
            close = _bounds(self.flat(positions_of(points)), 0.1, np.ptp(places, axis=0).min() / 12)
            self.limits = close.clip(self.limits[:, :1], self.limits[:, 1:])
        self._true_aspect = np.divide(*np.ptp(self.limits, axis=1))
        self.aspect = float(np.clip(self._true_aspect, 1 / _MAX_ASPECT, _MAX_ASPECT))
        self.names = [with_unit(axis, units.length) for axis in "xyz"]
        self.is_in_degrees = self.world.is_spherical or self.is_unrolled
        if self.is_in_degrees:
            self.names = ["Longitude (°)", "Latitude (°)", "z"]

    @property
    def view(self) -> str:
        """For a title: along which axis a volume or a curved surface is seen."""
        depth = 3 - self.plane.sum()
        if self._surface:
            is_deep = np.ptp(self._surface.points[:, depth]) > 0 and not self._surface.is_globe
        else:
            is_deep = bool(self.geometry and self.geometry.z is not None)
        return f", seen along {'xyz'[depth]}" * bool(is_deep)

    def flat(self, places: np.ndarray) -> np.ndarray:
        """Return where places (..., 3) in the data's coordinates lie in the panel."""
        if self.is_unrolled and self._surface:
            globe = replace(self.world, is_spherical=True, corner=np.array([-180, 0, 0]))
            places = globe.from_space(places - self._surface.centre)
        return places[..., self.plane]

    def lines(self, table: Columns, key: str) -> list[np.ndarray]:
        """Return the rows of each line to draw, which is cut where it would cross the panel."""
        if not self.is_unrolled:
            return lines_of(table, key, self.world)
        x, y = self.flat(positions_of(table)).T
        return lines_of({key: table[key], "X": x, "Y": y}, key, World(is_spherical=True))

    def draw(self, axes: Axes, values: np.ndarray, scale: ScalarMappable) -> None:
        """Show values that are shaped as the field. A volume shows its most extreme ones."""
        if self._domain:
            self._domain.draw(axes, self._domain.flat(values), scale)
            return
        axes.set_facecolor(HOLE)
        mesh = self._triangulation(np.isfinite(values[0]))
        style = {"cmap": scale.cmap, "norm": scale.norm, "rasterized": True}
        axes.tripcolor(mesh, np.nan_to_num(values[0]), antialiased=False, **style)

    def outline(self, axes: Axes, mask: np.ndarray) -> None:
        """Draw a line around some samples."""
        if not mask.any() or mask.all():
            return
        style = {"levels": [0.5], "colors": "k", "linewidths": 0.8}
        if self._domain:
            mask = mask if self._domain.along is None else mask.any(axis=self._domain.along)
            corners = self._domain.corners(mask.shape, True)
            axes.contour(
                *np.moveaxis(corners[1:, 1:] + corners[:-1, :-1], -1, 0) / 2, mask, **style
            )
        else:
            axes.tricontour(self._triangulation(np.ones(mask.size, bool)), mask[0] * 1.0, **style)

    def finish(self, axes: Axes, inches: float) -> None:
        """Frame and label a panel that is about so wide."""
        axes.set(xlabel=self.names[self.plane[0]], ylabel=self.names[self.plane[1]])
        axes.set(xlim=self.limits[0], ylim=self.limits[1], aspect=self._true_aspect / self.aspect)
        is_global = self.is_in_degrees and np.ptp(self.limits[0]) > 180
        letters = max(len(f"{end:.0f}") for end in self.limits[0])
        for axis, room in (
            (axes.xaxis, 7 * inches / max(letters + 1, 5)),
            (axes.yaxis, 2.5 * inches / self.aspect),
        ):
            count, span = int(np.clip(room, 1, 8)), np.ptp(axis.get_view_interval())
            axis.set_major_locator(
                MultipleLocator(next((s for s in (30, 60, 90) if s * (count + 1) > span), 180))
                if is_global and span > 90
                else MaxNLocator(count, min_n_ticks=2, steps=[1, 2, 5, 10])
            )
        axes.ticklabel_format(useOffset=False, scilimits=(-5, 8))
        axes.spines[:].set_visible(True)

    def _triangulation(self, is_known: np.ndarray) -> Triangulation:
        """Return the triangles from the back to the front, without those across a seam."""
        assert self.geometry and self._surface
        places, triangles = sample_places(self.geometry)[0], self._surface.triangles
        x, y = self.flat(places).T
        triangles = triangles[np.argsort(places[triangles, 3 - self.plane.sum()].sum(axis=1))]
        is_torn = self._surface.is_globe & (np.ptp(x[triangles], axis=1) > 180)
        return Triangulation(x, y, triangles[is_known[triangles].all(axis=1) & ~is_torn])


def _bounds(places: np.ndarray, share: float, least: float = 0) -> np.ndarray:
    """Return (axis, end), with a margin that is a share of the longer side."""
    margin = (
        max(share * np.ptp(places, axis=0).max(), least)
        if np.ptp(places, axis=0).any() or least
        else 1
    )
    return np.c_[places.min(axis=0) - margin, places.max(axis=0) + margin]


def add_scale(axes: Axes, scale: ScalarMappable, width: float, height: float) -> None:
    """Put a colour bar beside a panel of about this size in inches. The title names its unit."""
    bar = axes.inset_axes((1 + 0.06 / width, 0, 0.09 / width, 1))
    ticks = MaxNLocator(int(np.clip(2.5 * height, 2, 5)), min_n_ticks=2, steps=[1, 2, 5, 10])
    axes.figure.colorbar(scale, bar, ticks=ticks, format="{x:.6g}")
    bar.tick_params(labelsize="small", length=2, pad=1.5)
