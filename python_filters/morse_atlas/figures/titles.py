"""The title of a map, which says how it was made and how far to trust it."""

import re
from collections.abc import Mapping
from typing import Any

from morse_atlas.core.provenance import Provenance

_METHODS = {"tsne": "t-SNE", "pca": "PCA", "umap": "UMAP"}


def map_title(count: int, report: Mapping[str, Any], group_by: str = "") -> str:
    """report: the map's step in the provenance. group_by: the column, if its points are groups."""
    points = f"{count:,} groups of one {group_by}" if group_by else _counted(count)
    title = f"{points}, by {_METHODS[report['method']]}"
    trust = report.get("trustworthiness")
    return title if trust is None else f"{title} (trustworthiness {trust:.2f})"


def title_of(count: int, provenance: Provenance) -> str:
    return map_title(count, provenance.of("map"), provenance.of("groups").get("group_by", ""))


def corrected(title: str, count: int, report: Mapping[str, Any]) -> str:
    """Any title of a map, with what it says of members, method and trust brought up to date."""
    trust = report.get("trustworthiness")
    facts = {
        r"\d[\d,]* Morse complex(es)?": _counted(count),
        rf"\b({'|'.join(_METHODS.values())})\b": _METHODS[report["method"]],
        r" \(trustworthiness [\d.]+\)": "" if trust is None else f" (trustworthiness {trust:.2f})",
    }
    for pattern, fact in facts.items():
        title = re.sub(pattern, fact, title)
    return title


def _counted(count: int) -> str:
    return f"{count:,} Morse complex{'es' * (count > 1)}"
