"""The tables of tracks: a row for each feature and step, for each feature, and for each event."""

import numpy as np

from morse_atlas.core.features.chains import Chains
from morse_atlas.core.features.events import EVENTS
from morse_atlas.core.features.steps import Steps
from morse_atlas.core.members import PLACE, Role
from morse_atlas.core.morse.persistence import NONE
from morse_atlas.core.tables import Columns, beside, take_rows

KIND_NAMES = np.array(["minimum", "maximum"])


def tables_of(steps: Steps, chains: Chains, times: np.ndarray | None) -> tuple[Columns, ...]:
    """Return the points, the features and the events of the tracks that are kept."""
    members, kept = steps.members.columns, np.flatnonzero(chains.links["is_kept"])
    rows = kept[np.argsort(chains.links["track"][kept], kind="stable")]
    found, links, step = (part.take(rows) for part in (steps.features, chains.links, chains.step))
    centres, is_volume = steps.centres[rows], steps.members.dimensions == 3
    axes, size = (
        "XYZ" if is_volume or centres[:, 2].any() else "XY",
        "Volume" if is_volume else "Area",
    )
    feature, numbers = (
        np.cumsum(links["predecessor"] == NONE) - 1,
        np.full(len(chains.step) + 1, NONE),
    )
    numbers[rows] = feature

    def table(picked: np.ndarray | slice, own: Columns, *roles: Role) -> Columns:
        """Name some of the rows, and add their members' columns of these roles."""
        first = {"Feature": feature[picked], "Kind": KIND_NAMES[found["kind"][picked]]}
        return beside(first | own, {n: members[n][step[picked]] for n in members.named(*roles)})

    def when(at: np.ndarray) -> Columns:
        return {name: members[name][at] for name in ("MemberId", *members.named("time"))}

    where = dict(zip(axes, centres.T, strict=False))
    measured = {"Value": found["value"], "Persistence": found["persistence"], size: found["size"]}
    measured |= {"Radius": links["radius"], "Integral": found["integral"]}
    measured |= {
        "CutByBoundary": found["is_cut"].astype(np.uint8),
        f"Cell{size}": found["cell_size"],
    }
    measured |= {f"Peak{axis}": at for axis, at in zip(axes, steps.peaks[rows].T, strict=False)}
    if links["has_crossed"].any():
        measured["CrossesSeam"] = links["has_crossed"].astype(np.uint8)
    own = when(step) | where | measured | take_rows(steps.measures, rows)
    points = table(slice(None), {name: np.ascontiguousarray(own[name]) for name in own}, *PLACE)

    firsts, lasts = (np.flatnonzero(links[way] == NONE) for way in ("predecessor", "successor"))
    life = {"MemberId": members["MemberId"][step[firsts]]}
    if times is not None:
        life = {"Birth": times[step[firsts]], "Death": times[step[lasts]]}
        life |= {"Lifetime": life["Death"] - life["Birth"], "Steps": lasts - firsts + 1}
        life["PathLength"] = np.add.reduceat(links["length"], firsts)
        life["MeanSpeed"] = _mean_speeds(links, found["is_cut"], times[step], firsts)
    life["MaxPersistence"] = np.maximum.reduceat(found["persistence"], firsts)
    life["MeanRadius"] = np.add.reduceat(links["radius"], firsts) / (lasts - firsts + 1)
    if times is not None:
        life["Displacement"] = links["displacement"][lasts]
        is_cut = (links["events"][firsts, 0] == NONE) | (links["events"][lasts, 1] == NONE)
        life["CutBySeries"] = is_cut.astype(np.uint8)
    if "Date" in members:
        life["BirthDate"], life["DeathDate"] = members["Date"][step[[firsts, lasts]]]
    features = table(firsts, life, *PLACE, "label")

    subjects, ends = np.nonzero(links["events"] != NONE)
    order = np.lexsort([ends, step[subjects] + ends])
    subjects, ends = subjects[order], ends[order]
    named = {"Event": np.array(EVENTS)[links["events"][subjects, ends]]}
    named["Other"] = numbers[links["others"][subjects, ends]]
    named |= when(step[subjects] + ends) | take_rows(where, subjects)
    return points, features, table(subjects, named, *PLACE)


def _mean_speeds(
    links: np.ndarray, is_cut: np.ndarray, times: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """Average over the links between whole regions, if there are any. A cut one's centroid lags."""
    durations = np.where(links["successor"] == NONE, 0, np.diff(times, append=0))
    is_whole = ~(is_cut | np.roll(is_cut, -1))
    whole, every = (
        np.add.reduceat(np.array([links["length"], durations]) * counts, firsts, axis=1)
        for counts in (is_whole, 1)
    )
    lengths, lifetimes = np.where(whole[1] > 0, whole, every)
    return np.asarray(lengths / np.where(lifetimes > 0, lifetimes, np.nan))
