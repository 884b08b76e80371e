"""Panels that show a member's domain in the data's coordinates. A volume is seen along one axis."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.analysis.outlines import pixel_corners
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.figures.portraits import HOLE
from morse_atlas.figures.projections import projected

_MAX_ASPECT = 8
_MAX_FIELD_SIDE = 512


class Domain:
    """Draws on the two axes of the world that the domain spans most.

    along: for a volume, the axis of (z, y, x) that it is seen along.
    """

    def __init__(self, geometry: Geometry, along: int = 1) -> None:
        self.along = along if len(geometry.shape) > 2 else None
        self.geometry = geometry
        spans = np.ptp(self._corners((2, 2), True), axis=(0, 1))
        self.plane = np.sort(np.argsort(-spans, kind="stable")[:2])
        self.true_aspect = spans[self.plane[0]] / spans[self.plane[1]]
        self.aspect = float(np.clip(self.true_aspect, 1 / _MAX_ASPECT, _MAX_ASPECT))

    def _corners(self, shape: tuple[int, ...], by_sample: bool) -> np.ndarray:
        if self.along is None:
            return pixel_corners(self.geometry, shape, by_sample)
        whole = (*shape[: self.along], 1, *shape[self.along :])
        return pixel_corners(self.geometry, whole, by_sample).take(0, self.along)

    def corners(self, shape: tuple[int, ...], by_sample: bool) -> np.ndarray:
        """Of a flat image's pixels, as (row + 1, column + 1, 2)."""
        return self._corners(shape, by_sample)[..., self.plane]

    def flat(self, values: np.ndarray) -> np.ndarray:
        return values if self.along is None else projected(values, self.along)

    def draw(
        self, axes: Axes, values: np.ndarray, scale: ScalarMappable, by_sample: bool = True
    ) -> None:
        """values: already `flat`."""
        values = values[tuple(slice(None, None, -(-n // _MAX_FIELD_SIDE)) for n in values.shape)]
        x, y = np.moveaxis(self.corners(values.shape, by_sample), -1, 0)
        axes.set_facecolor(HOLE if np.isnan(values).any() else axes.get_facecolor())
        axes.pcolormesh(x, y, values, cmap=scale.cmap, norm=scale.norm, rasterized=True)

    def finish(self, axes: Axes, inches: float) -> None:
        """inches: about how wide the panel is."""
        names = axis_names(self.geometry.is_spherical)
        axes.set(xlabel=names[self.plane[0]], ylabel=names[self.plane[1]])
        axes.set_aspect(self.true_aspect / self.aspect)
        for axis, room in (axes.xaxis, 1.6 * inches), (axes.yaxis, 3 * inches / self.aspect):
            axis.set_major_locator(
                MaxNLocator(max(int(min(room, 8)), 1), min_n_ticks=1, steps=[1, 2, 5, 10])
            )
        axes.spines[:].set_visible(True)


def axis_names(is_spherical: bool) -> list[str]:
    return ["Longitude", "Latitude", "z"] if is_spherical else [*"xyz"]


def limits(values: np.ndarray) -> tuple[float, float]:
    """The lowest and highest value for a colour scale, without a few outliers."""
    known = np.sort(values[np.isfinite(values)])  # Much quicker than np.quantile on a small tile.
    strays = round(0.002 * known.size)
    low, high = known[[strays, -1 - strays]].tolist() if known.size else (0, 0)
    return (
        (low, high) if high > low else (known.min(initial=low), known.max(initial=low) or low + 1)
    )


def scale_of(
    colours: list[tuple[float, ...]] | Colormap | str, low: float, high: float
) -> ScalarMappable:
    ramp = LinearSegmentedColormap.from_list("", colours) if isinstance(colours, list) else colours
    return ScalarMappable(Normalize(low, high), ramp)
