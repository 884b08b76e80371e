"""What a report says and shows of the map's clusters, and of each further result."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from PIL import Image

from morse_atlas.core.members import MemberTable
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.results import Result
from morse_atlas.figures.style import pixels_of
from morse_atlas.report.paths import Redactor
from morse_atlas.report.pictures import data_url

# A figure is laid out twice, so that its text is legible in any window: inches and dots per inch.
_SIZES = {"wide": (10, 170), "narrow": (3.8, 220)}


def redacted(result: Result, redactor: Redactor) -> Result:
    """Return it without private paths. They go before it is drawn, or would stay in the pixels."""
    parts = {part.name: getattr(result, part.name) for part in fields(result)}
    changed: dict[str, Any] = {
        name: redactor.table(part)
        for name, part in parts.items()
        if isinstance(part, dict) and all(isinstance(v, np.ndarray) for v in part.values())
    }
    for name, part in parts.items():
        if isinstance(part, tuple | list) and all(isinstance(text, str) for text in part):
            changed[name] = tuple(map(redactor.text, part))
    return replace(result, **changed)


def pictures_of(result: Result) -> dict[str, str]:
    """Return its figure for a wide and for a narrow window, as data URLs."""
    pictures = {}
    for name, (inches, dpi) in _SIZES.items():
        figure = result.plot(width=inches, title="none")
        figure.set_dpi(dpi)
        width, height = (round(side * dpi) for side in figure.get_size_inches())
        pictures[name] = data_url(Image.fromarray(pixels_of(figure, width, height)), "png")
    return pictures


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
