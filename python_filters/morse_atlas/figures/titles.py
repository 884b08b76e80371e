"""The title of a map, which says how it was made and how far to trust it."""

import re
from collections.abc import Mapping
from typing import Any

from morse_atlas.core.models.settings import FIELDS
from morse_atlas.core.provenance import Provenance

METHOD_NAMES = {"tsne": "t-SNE", "pca": "PCA", "umap": "UMAP"}


def map_title(
    count: int,
    report: Mapping[str, Any],
    group_by: str = "",
    of_fields: bool = False,
    gap: str = " ",
) -> str:
    """report: the map's step in the provenance. group_by: the column, if its points are groups."""
    points = f"{count:,} groups of one {group_by}" if group_by else _counted(count)
    points = f"{count:,} standardized fields" if of_fields and not group_by else points
    title = f"{points}, by {METHOD_NAMES[report['method']]}"
    return title + _quality(report, gap)


def _quality(report: Mapping[str, Any], gap: str) -> str:
    shares = [
        f"{axis} {share:.0%}"
        for axis, share in zip("XYZ", report.get("explained_variance", ()), strict=False)
    ]
    parts = [f"{', '.join(shares)} of the variance"] * bool(shares)
    parts += (
        [f"trustworthiness {report['trustworthiness']:.2f}"] if "trustworthiness" in report else []
    )
    return f"{gap}({'; '.join(parts)})" * bool(parts)


def axis_labels(report: Mapping[str, Any]) -> list[str]:
    """Principal axes carry their share of the variance."""
    shares = report.get("explained_variance", ())
    return [
        f"{axis} ({share:.0%} of the variance)" for axis, share in zip("XYZ", shares, strict=False)
    ] or [*"XYZ"]


def title_of(count: int, provenance: Provenance, gap: str = " ") -> str:
    """gap: what precedes the scores. ParaView wraps no text, so its titles break there."""
    of_fields = provenance.of("latents").get("model") == FIELDS
    return map_title(
        count, provenance.of("map"), provenance.of("groups").get("group_by", ""), of_fields, gap
    )


def corrected(title: str, count: int, report: Mapping[str, Any]) -> str:
    """Any title of a map, with what it says of members, method and trust brought up to date."""
    facts = {
        r"\d[\d,]* Morse complex(es)?": _counted(count),
        rf"\b({'|'.join(METHOD_NAMES.values())})\b": METHOD_NAMES[report["method"]],
        r"\s\([^()]*trustworthiness [\d.]+\)": _quality(report, "\n"),
    }
    for pattern, fact in facts.items():
        title = re.sub(pattern, fact, title)
    return title


def _counted(count: int) -> str:
    return f"{count:,} Morse complex{'es' * (count > 1)}"
