"""Whether tracks can be trusted, and if not, why."""

import numpy as np

from morse_atlas.core.features.chains import Chains
from morse_atlas.core.features.detection import MAXIMUM, MINIMUM
from morse_atlas.core.features.steps import Steps
from morse_atlas.core.morse.persistence import NONE

_SMOOTH_MISS = 0.55**2  # A link is smooth if it ends so near its predicted place, by its reach.
_MIN_SMOOTH_SHARE = 0.5
_SPECK = 3  # In samples.


def doubt_about(steps: Steps, chains: Chains) -> str:
    """Return a warning if most features do not move smoothly.

    The cause is noise if the strongest of each step does, or if most are mere specks.
    """
    goes_on = np.diff(chains.spans, append=NONE) == 0
    rows = np.flatnonzero(
        goes_on[chains.step] & steps.features["is_strong"] & chains.links["is_kept"]
    )
    is_smooth = chains.links["miss"][rows] <= _SMOOTH_MISS
    if not len(rows) or is_smooth.mean() >= _MIN_SMOOTH_SHARE:
        return ""
    features = steps.features.take(rows)
    persistence, groups = features["persistence"], 2 * chains.step[rows] + features["kind"]
    order = np.lexsort([persistence, groups])
    strongest = order[np.diff(groups[order], append=NONE) != 0]
    is_steady = any(
        2 * is_smooth[strongest[of_kind]].sum() >= of_kind.sum() > 0
        for of_kind in (features["kind"][strongest] == kind for kind in (MINIMUM, MAXIMUM))
    )
    found = f"Only {is_smooth.mean():.0%} of the features move smoothly from one step to the next"
    if not is_steady and np.median(features["count"]) > _SPECK:
        return (
            f"{found}, and not even the strongest do. The steps are too far apart to follow them,"
            " so do not trust these tracks. Save the data more often, or set drift."
        )
    is_smooth[strongest] = True
    weakest = (
        np.quantile(persistence[~is_smooth], 0.95) if not is_smooth.all() else persistence.min()
    )
    return (
        f"{found}. The others are weak or tiny, so they are noise, or too short-lived to follow."
        f" Raise the threshold to about {weakest:.2g}."
    )
