"""Questions to a map: which groups are alike, where two sides differ, what happens in time."""

from dataclasses import replace
from typing import Any

import numpy as np

from morse_atlas.analyses.comparison import COMPARISON
from morse_atlas.analyses.groups import GROUPS
from morse_atlas.analyses.time import TIME
from morse_atlas.api.atlas import Atlas
from morse_atlas.core.analysis import comparison
from morse_atlas.core.analysis.comparison import Comparison
from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings, TimeSettings
from morse_atlas.core.analysis.sides import sides_by
from morse_atlas.core.analysis.time_series import TimeAnalysis
from morse_atlas.core.arcs.levels import has_no_channels
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.parameters import AUTO, Auto, takes
from morse_atlas.core.prediction.similar import similar_members
from morse_atlas.core.reporting import recorded
from morse_atlas.outputs.saved_maps import latents_of


def group_members(atlas: Atlas, by: str, clusters: int | Auto = AUTO) -> Groups:
    """Make one point of all the members that share a value of the column `by`, such as a run.

    clusters: how many to divide the groups into. "auto" may find none.

    >>> import morse_atlas as ma
    >>> found = ma.group_members(ma.embed("synth:60", method="pca"), "Family")
    >>> found.distances.shape, found.positions.shape
    ((3, 3), (3, 2))
    """
    return GROUPS.run(latents_in(atlas), {"group_by": by, "group_clusters": clusters})


@takes(TimeSettings)
def time_analysis(atlas: Atlas, **options: Any) -> TimeAnalysis:
    """Follow each place of an atlas in time: its change, key frames, lag curve and period.

    >>> import morse_atlas as ma
    >>> t, y, x = np.ogrid[:40, :32, :32]
    >>> waves = np.sin(x / 3 - t * np.pi / 5) + np.sin(y / 4)
    >>> ma.time_analysis(ma.embed(waves, slices_are_time=True, method="pca")).summary
    'The period is 10.0 steps.'
    """
    return TIME.run(latents_in(atlas), options)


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
    atlas = images if isinstance(images, Atlas) else None
    images = None if atlas else _checked_images(images)
    known = atlas.columns if atlas else MemberTable({"MemberId": np.arange(len(images))})
    columns, by = with_column(known, "groups", groups)
    columns, runs = (columns, "") if blocks is None else with_column(columns, "blocks", blocks)
    side, against = (np.atleast_1d(values).astype(str).tolist() for values in (side, against))
    choice = SideSettings(by, side, against, runs)
    if atlas and columns is known and not from_images:
        return COMPARISON.run(latents_of(atlas.map), choice.as_dict() | options)
    # No command could repeat these, whose values are in no file.
    with recorded() as messages:
        chosen, settings = sides_by(columns, choice), PermutationSettings(**options)
        chosen = replace(chosen, from_images=chosen.from_images or from_images)
        if atlas:
            found = comparison.compare_members(atlas.map.arcs, columns, chosen, settings, runs)
        else:
            rows, is_binary = (
                comparison.compared_rows(columns, chosen, runs),
                has_no_channels(images),
            )
            images = images if len(rows) == len(images) else images[rows]
            images = images[:, np.newaxis] if is_binary else images
            found = comparison.compare_images(
                images, columns.take(rows), chosen.take(rows), settings, runs, is_binary
            )
    return replace(found, messages=messages)


def similar(atlas: Atlas, members: Any, count: int = 20) -> np.ndarray:
    """Return the MemberIds of the other members that are nearest to any of these, nearest first.

    Distances are taken in latent space.

    >>> import morse_atlas as ma
    >>> atlas = ma.embed("synth:60", method="pca")
    >>> family = atlas.columns["Family"]
    >>> bool(np.all(family[ma.similar(atlas, [12], count=3)] == family[12]))
    True
    """
    return similar_members(latents_in(atlas), members, count)


def latents_in(atlas: Atlas) -> Latents:
    if not isinstance(atlas, Atlas):
        raise AtlasError("This takes an atlas, as embed and load return it.")
    return latents_of(atlas.map)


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


def with_column(columns: MemberTable, name: str, given: Any) -> tuple[MemberTable, str]:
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
