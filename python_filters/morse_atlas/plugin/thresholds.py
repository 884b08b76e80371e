"""Offers a sensible threshold when Arc Rasterizer's panel is switched to Absolute.

The property's default has to stay 0, which scripts rely on. So only the panel's pending value,
which ParaView calls unchecked, is changed, and Apply accepts it.
"""

from contextlib import suppress
from functools import partial
from typing import Any

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import muted
from morse_atlas.filters.arc_rasterizer import ArcRasterizer
from morse_atlas.plugin.session import filter_behind, once_for_each, proxies_in


def offer_thresholds() -> None:
    once_for_each(partial(proxies_in, "sources"), _watch)


def _watch(proxy: Any) -> None:
    if filter_behind(proxy) is ArcRasterizer:
        proxy.GetProperty("ThresholdMode").AddObserver("UncheckedPropertyModifiedEvent", _offer)


def _offer(mode: Any, _: str) -> None:
    """Apply and scripts set the checked mode too, and their numbers stay as they are."""
    proxy, pending = mode.GetParent(), mode.GetUncheckedElement(0)
    threshold = proxy.GetProperty("Threshold")
    if pending == "Absolute" != mode.GetElement(0):
        if not threshold.GetUncheckedElement(0):
            threshold.SetUncheckedElement(0, _usual_threshold(proxy))
    elif pending != "Absolute" != mode.GetElement(0):
        # The offer is taken back, or Apply would warn that the hidden number is not used.
        threshold.SetUncheckedElement(0, threshold.GetElement(0))


def _usual_threshold(proxy: Any) -> float:
    """Return 0 if the filter is on a server, or if its input is wrong, which Apply reports."""
    with suppress(AtlasError), muted():
        if algorithm := proxy.GetClientSideObject():
            return float(algorithm.usual_threshold())
    return 0.0
