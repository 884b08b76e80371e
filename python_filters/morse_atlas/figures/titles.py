"""The title of a map, which says how it was made and how far to trust it."""

import re
from collections.abc import Mapping
from typing import Any

_METHODS = {"tsne": "t-SNE", "pca": "PCA", "umap": "UMAP"}


def map_title(count: int, report: Mapping[str, Any]) -> str:
    """report: the map's step in the provenance."""
    title = f"{_counted(count)}, by {_METHODS[report['method']]}"
    trust = report.get("trustworthiness")
    return title if trust is None else f"{title} (trustworthiness {trust:.2f})"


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
