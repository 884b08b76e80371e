"""Morse Atlas: maps of many Morse complexes, and the shape of noisy point clouds."""

from importlib import import_module
from typing import Any

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.version import __version__

# Loaded on first use: numba, torch and scikit-learn take seconds to import.
_MODULE_OF = {
    "embed": "api.atlas",
    "load": "api.atlas",
    "Atlas": "api.atlas",
    "read_fields": "readers.fields",
    "arc_images": "core.arcs.images",
    "encode": "core.models.encoding",
    "encode_with_error": "core.models.encoding",
    "decode": "core.models.encoding",
    "train": "api.training",
    "project": "core.maps.projection",
    "place": "core.maps.placement",
    "cluster_columns": "core.analysis.clusters",
    "period": "core.time.periods",
    "compare": "api.analyses",
    "group_members": "api.analyses",
    "time_analysis": "api.analyses",
    "track_features": "api.tracking",
    "denoise": "core.clouds.denoising",
    "betti_numbers": "core.clouds.verdict",
    "circular_coordinates": "core.clouds.verdict",
}

__all__ = ["AtlasError", "__version__"]
__all__ += list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
