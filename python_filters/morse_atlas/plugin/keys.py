"""Lets the key M, in a map or its gallery, turn the inspector's More Like These on and off.

A selection makes the projector the active source, so the inspector's own panel is not at hand.
"""

from typing import Any

from morse_atlas.filters.latent_inspector import LatentInspector
from morse_atlas.plugin.session import (
    displays_in,
    filter_behind,
    input_of,
    proxies_in,
    render_all,
    set_values,
    values_of,
)


def listen_for_keys(view: Any) -> None:
    if (interactor := view.GetInteractor()) and not hasattr(interactor, "is_heard"):
        interactor.is_heard = True
        interactor.AddObserver("KeyPressEvent", _obey)


def _obey(interactor: Any, _: str) -> None:
    if interactor.GetKeySym() not in ("m", "M"):
        return
    views = (view for view in proxies_in("views") if view.GetInteractor() is interactor)
    for source in {input_of(display)[0] for view in views for display in displays_in(view)}:
        if filter_behind(source) is LatentInspector:
            set_values(source, {"MoreLikeThese": 1 - values_of(source, "MoreLikeThese")[0]})
            render_all()
