"""Whether tracks can be trusted, and if not, why."""

import numpy as np

from morse_atlas.core.features.chains import Chains
from morse_atlas.core.features.steps import Steps
from morse_atlas.core.morse.persistence import NONE

_SMOOTH_MISS = 0.4**2  # A link is smooth if it ends so near its predicted place, by its reach.
_MIN_SMOOTH_SHARE = 0.5


def doubt_about(steps: Steps, chains: Chains) -> str:
    """Return a warning if most features do not move smoothly.

    If the strongest of each step does, the others are noise. If not, the steps are too long.
    """
    goes_on = np.diff(chains.spans, append=NONE) == 0
    rows = np.flatnonzero(goes_on[chains.step] & steps.features["is_strong"])
    is_smooth = chains.links["miss"][rows] <= _SMOOTH_MISS
    if not len(rows) or is_smooth.mean() >= _MIN_SMOOTH_SHARE:
        return ""
    step, persistence = chains.step[rows], steps.features["persistence"][rows]
    order = np.lexsort([persistence, step])
    strongest = order[np.diff(step[order], append=NONE) != 0]
    found = f"Only {is_smooth.mean():.0%} of the features move smoothly from one step to the next"
    if is_smooth[strongest].mean() < _MIN_SMOOTH_SHARE:
        return (
            f"{found}, and not even the strongest do. The steps are too far apart to follow them,"
            " so do not trust these tracks. Save the data more often, or set drift."
        )
    weakest = np.quantile(persistence[~is_smooth], 0.99)
    return (
        f"{found}, although the strongest do. The weak ones are noise, or too short-lived to"
        f" follow. Raise the threshold to about {weakest:.2g}."
    )
