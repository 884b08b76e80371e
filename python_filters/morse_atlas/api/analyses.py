"""Questions to a map: which groups are alike, where two sides differ, what happens in time."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from morse_atlas.api.plots import PathLike, saved
from morse_atlas.core.analysis import comparison, groups, time_series
from morse_atlas.core.analysis.settings import (
    GroupSettings,
    PermutationSettings,
    SideSettings,
    TimeSettings,
)
from morse_atlas.core.analysis.sides import sides_by
from morse_atlas.core.arcs.levels import has_no_channels
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.parameters import AUTO, Auto, takes
from morse_atlas.figures.settings import FigureSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from morse_atlas.api.atlas import Atlas


class Groups(groups.Groups):
    __doc__ = groups.Groups.__doc__

    def __repr__(self) -> str:
        return f"<{len(self):,} groups by {self.by}, in Cluster {self.columns['Cluster']}>"

    @takes(FigureSettings)
    def plot(self, path: PathLike | None = None, **options: Any) -> "Figure":
        """Their map, distances and separation as a Matplotlib figure, saved if there is a path."""
        from morse_atlas.figures.groups import groups_figure

        return saved(partial(groups_figure, self), path, options)


class Comparison(comparison.Comparison):
    __doc__ = comparison.Comparison.__doc__

    def __repr__(self) -> str:
        return f"<Comparison of {self.names[0]} with {self.names[1]}. {self.summary}>"

    @takes(FigureSettings)
    def plot(self, path: PathLike | None = None, **options: Any) -> "Figure":
        """The means and their differences as a Matplotlib figure, saved if there is a path."""
        from morse_atlas.figures.comparison import comparison_figure

        return saved(partial(comparison_figure, self), path, options)


class TimeAnalysis(time_series.TimeAnalysis):
    __doc__ = time_series.TimeAnalysis.__doc__

    def __repr__(self) -> str:
        return f"<Time analysis. {self.summary}>"

    @takes(FigureSettings)
    def plot(self, path: PathLike | None = None, **options: Any) -> "Figure":
        """Change, key frames and lag curves as a Matplotlib figure, saved if there is a path."""
        from morse_atlas.figures.time_series import time_figure

        return saved(partial(time_figure, self), path, options)


def group_members(atlas: "Atlas", by: str, clusters: int | Auto = AUTO) -> Groups:
    """Make one point of all the members that share a value of the column `by`, such as a run.

    clusters: how many to divide the groups into. "auto" may find none.

    >>> import morse_atlas as ma
    >>> found = ma.group_members(ma.embed("synth:60", method="pca"), "Family")
    >>> found.distances.shape, found.positions.shape
    ((3, 3), (3, 2))
    """
    return Groups(**vars(groups.group_members(_latents_of(atlas), GroupSettings(by, clusters))))


@takes(TimeSettings)
def time_analysis(atlas: "Atlas", **options: Any) -> TimeAnalysis:
    """Follow each place of an atlas in time: its change, key frames, lag curve and period.

    >>> import morse_atlas as ma
    >>> t, y, x = np.ogrid[:40, :32, :32]
    >>> waves = np.sin(x / 3 - t * np.pi / 5) + np.sin(y / 4)
    >>> ma.time_analysis(ma.embed(waves, slices_are_time=True, method="pca")).summary
    'The period is 10.0 steps.'
    """
    found = time_series.analyse_time(_latents_of(atlas), TimeSettings(**options))
    return TimeAnalysis(**vars(found))


@takes(PermutationSettings)
def compare(
    images: Any,
    groups: Any,
    blocks: Any = None,
    *,
    side: Any = (),
    against: Any = (),
    from_images: bool = False,
    **options: Any,
) -> Comparison:
    """Find where the images of two groups differ, by a permutation test over the whole image.

    `difference` is the mean image of the later value of `groups` less that of the earlier: True
    less False, or "b" less "a". If `groups` holds more than two numbers, it is the change along a
    linear fit over two of their standard deviations. It and `significant` are shaped as one image.
    `p_value` is NaN if there are too few independent units for a test.

    >>> import morse_atlas as ma
    >>> images = np.random.default_rng(0).random((40, 16, 16))
    >>> images[20:, 4, 9] += 1
    >>> found = ma.compare(images, np.arange(40) >= 20)
    >>> np.argwhere(found.significant).tolist(), found.p_value
    ([[4, 9]], 0.001)

    images: as `arc_images` returns them; or an atlas, whose runs and fields are then used too.
    groups: a value for each member, or the name of one of the atlas's columns. A member whose
        value is None, NaN or NA is left out.
    blocks: likewise. Members with one value, such as a run's steps, are not independent, and the
        test moves them together. Without it, the members of an array count as independent.
    side, against: the values of `groups` on each side, if it has more than two.
    from_images: say so if the groups were found from these images, as clusters or a part of the
        map are. They get no test: `p_value` is None, and `marked` shows the largest differences.
    """
    settings = PermutationSettings(**options)
    scatter = images.map if isinstance(getattr(images, "map", None), Map) else None
    if scatter is None:
        images = _checked_images(images)
    columns = scatter.columns if scatter else MemberTable({"MemberId": np.arange(len(images))})
    columns, by = _with_column(columns, "groups", groups)
    columns, runs = (columns, "") if blocks is None else _with_column(columns, "blocks", blocks)
    texts = (np.atleast_1d(values).astype(str).tolist() for values in (side, against))
    sides = sides_by(columns, SideSettings(by, *texts))
    if from_images:
        sides = replace(sides, from_images=True)
    if scatter:
        found = comparison.compare_members(scatter.arcs, columns, sides, settings, runs)
    else:
        rows = comparison.compared_rows(columns, sides, runs)
        images = images if len(rows) == len(images) else images[rows]
        is_binary = has_no_channels(images)
        images = images[:, np.newaxis] if is_binary else images
        found = comparison.compare_images(
            images, columns.take(rows), sides.take(rows), settings, runs, is_binary
        )
    return Comparison(**vars(found))


def _latents_of(atlas: Any) -> Latents:
    if not isinstance(scatter := getattr(atlas, "map", None), Map):
        raise AtlasError("This takes an atlas, as embed and load return it.")
    return replace(scatter.source, columns=scatter.columns, provenance=scatter.provenance)


def _checked_images(images: Any) -> np.ndarray:
    images = np.ma.filled(images.astype(float), np.nan) if np.ma.is_masked(images) else images
    images = np.asarray(images)
    if images.ndim not in (3, 4, 5) or not images.size or images.dtype.kind not in "biuf":
        raise AtlasError(
            "Images must be numbers shaped (member, y, x) or (member, channel, y, x), or likewise"
            " with z; got"
            f" {images.dtype} {images.shape}."
        )
    return images


def _with_column(columns: MemberTable, name: str, given: Any) -> tuple[MemberTable, str]:
    """The table with the values that were given, and the name of their column."""
    if isinstance(given, str):
        return columns, given
    own = next((known for known, column in columns.items() if column is given), None)
    values, count = _labels(given), len(columns["MemberId"])
    if values.shape != (count,):
        raise AtlasError(
            f"{name} needs one value for each of {count:,} members; got {values.shape}."
        )
    return (columns, own) if own else (columns | {name: values}, name)


def _labels(given: Any) -> np.ndarray:
    """Numbers with NaN where one is missing, or else text that is empty there."""
    import pandas

    values = np.asarray(given, None if hasattr(given, "dtype") else object)
    is_missing = np.ma.getmask(given) | pandas.isna(values)
    known = values[~is_missing]
    known = np.array(known.tolist()) if known.dtype == object else known
    if known.dtype.kind not in "biuf":
        return np.where(is_missing, "", values.astype(str))
    if not is_missing.any():
        return known.reshape(values.shape)
    return np.where(is_missing, np.nan, values).astype(float)
