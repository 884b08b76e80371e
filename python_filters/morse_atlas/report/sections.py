"""What a report says and shows of the map's clusters, and of each further result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from morse_atlas.core.analysis.comparison import Comparison
from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.analysis.time_series import TimeAnalysis
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.members import MemberTable
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.time.series import rows_by
from morse_atlas.figures.comparison import comparison_figure
from morse_atlas.figures.groups import groups_figure
from morse_atlas.figures.settings import FigureSettings
from morse_atlas.figures.style import pixels_of
from morse_atlas.figures.time_series import time_figure
from morse_atlas.figures.tracks import tracks_figure
from morse_atlas.report.paths import Redactor
from morse_atlas.report.pictures import data_url
from morse_atlas.report.results import Result

# A figure is laid out twice, so that its text is legible in any window: inches and dots per inch.
_SIZES = {"wide": (10, 170), "narrow": (3.8, 220)}
_MAX_NAMED = 24


@dataclass(frozen=True)
class Section:
    """step: its name in the provenance. guide: how to read the figure that `draw` makes."""

    step: str
    heading: str
    finding: str
    guide: str
    draw: Callable[..., Any]

    def pictures(self) -> dict[str, str]:
        return {name: self._picture(*size) for name, size in _SIZES.items()}

    def _picture(self, inches: float, dpi: int) -> str:
        figure = self.draw(size=FigureSettings(width=inches, title="none"))
        figure.set_dpi(dpi)
        width, height = (round(side * dpi) for side in figure.get_size_inches())
        return data_url(Image.fromarray(pixels_of(figure, width, height)), "png")


def section_of(result: Result, redactor: Redactor) -> Section:
    """Paths go before anything is drawn, or they would stay in the pixels."""
    if isinstance(result, Comparison):
        a, b = map(redactor.text, result.names)
        return _comparison(replace(result, names=(a, b)))
    result = replace(result, columns=redactor.table(result.columns))
    if isinstance(result, Groups):
        return _groups(result)
    if isinstance(result, TimeAnalysis):
        return _time(replace(result, periods=redactor.table(result.periods)))
    return _tracks(result)


def _groups(groups: Groups) -> Section:
    clusters, names = groups.columns["Cluster"], groups.columns[groups.by].astype(str)
    finding = f"The {len(groups):,} groups form {_counted(clusters)}"
    if clusters.any() and len(groups) <= _MAX_NAMED:
        finding += ": " + "; ".join(", ".join(names[rows]) for rows in rows_by(clusters))
    return Section(
        "groups",
        f"Groups by {groups.by}",
        f"{finding}. {groups.summary}".strip(),
        f"Each point stands for all members of one {groups.by}. The distances between groups are"
        " taken in latent space, and the darker a square, the more alike its two groups.",
        partial(groups_figure, groups),
    )


def _comparison(found: Comparison) -> Section:
    marked = "largest" if found.level is None else "significant"
    return Section(
        "comparison",
        "{} against {}".format(*found.names),
        found.summary,
        "A and B show the mean arcs of each side. The other panels show A less B, and the outlines"
        f" mark the {marked} differences.",
        partial(comparison_figure, found),
    )


def _time(found: TimeAnalysis) -> Section:
    return Section(
        "time",
        "Time",
        found.summary,
        "Distances are taken in latent space. The lag curve is the distance between members that"
        " lie a lag apart, so it dips at a period. Key frames are the steps that best sum up a"
        " series.",
        partial(time_figure, found),
    )


def _tracks(tracks: Tracks) -> Section:
    return Section(
        "tracks",
        "Feature tracks",
        tracks.summary,
        "A feature is a maximum or a minimum of the field. The thicker its line, the more"
        " persistent it is, that is, the more it stands out from its surroundings.",
        partial(tracks_figure, tracks),
    )


def _counted(clusters: np.ndarray) -> str:
    return f"{clusters.max() + 1:,} clusters" if clusters.max() > 0 else "no clusters"


def map_findings(columns: MemberTable, provenance: Provenance) -> list[str]:
    clusters, novelty = columns["Cluster"], columns["Novelty"]
    found = []
    if not provenance.of("map").get("group_by"):  # Else they are the groups', which tell of them.
        sizes = np.bincount(clusters[clusters >= 0])
        ends = " to ".join(dict.fromkeys(f"{size:,}" for size in (sizes.min(), sizes.max())))
        found.append(f"The members form {_counted(clusters)}" + f" of {ends}" * (len(sizes) > 1))
    if novelty.max() > 1:
        found.append(
            f"The most novel member, #{columns['MemberId'][novelty.argmax()]}, lies"
            f" {novelty.max():.1f} times as far from its neighbours as is usual"
        )
    return [f"{text}." for text in found]
