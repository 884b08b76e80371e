"""Which of the arrays of a file or data set the user means."""

from collections.abc import Collection, Mapping
from itertools import filterfalse, product
from typing import NamedTuple

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log

# What tells the components of a flow apart in their names.
_COMPONENTS = "uvw", "UVW", "xyz", "XYZ", ("east", "north", "up")


class Candidate(NamedTuple):
    """rank: the highest is the field unless one is named. 0 only describes others, or the grid."""

    rank: int = 1
    is_vector: bool = False


def chosen(arrays: Mapping[str, Candidate], settings: FieldSettings) -> list[str]:
    """Return the name of the field, or the names of a flow's components."""
    if not arrays or (all(map(_is_helper, arrays)) and not settings.array):
        raise AtlasError("It holds no numeric array on a 2D or 3D grid.")
    if settings.array:
        named = settings.array, settings.array_y, settings.array_z
        return [_full_name(name, arrays) for name in named if name]
    names = [name for name in arrays if arrays[name].rank and not _is_helper(name)]
    if settings.quantity != "scalar":
        vectors, pairs = [name for name in names if arrays[name].is_vector], _flows(names)
        pairs = [flow[: 3 if settings.volumes else 2] for flow in pairs]
        if plainest := [pair for pair in pairs if pair[0] in ("u", "U")]:
            return plainest[0]
        if len(pairs) == 1 and not vectors:
            log.info(f"The flow is taken from {listing(pairs[0])}.")
            return pairs[0]
        names = vectors or names
    highest = max((arrays[name].rank for name in names), default=0)
    if len(best := [name for name in names if arrays[name].rank == highest]) != 1:
        choices = listing(best or filterfalse(_is_helper, arrays))
        raise AtlasError(f"Which array is the field? Set array to one of {choices}.")
    if len(names) > 1:
        log.info(f"Of the arrays {listing(names)}, {best[0]!r} is used.")
    return best


def _full_name(name: str, names: Collection[str]) -> str:
    """An array in a group needs its path only if another group has one of that name."""
    name = name.lstrip("/")
    matches = [name] if name in names else [other for other in names if other.endswith(f"/{name}")]
    if len(matches) != 1:
        problem = "are several arrays" if matches else "is no array"
        raise AtlasError(
            f"There {problem} {name!r}. Set array to one of {listing(matches or names)}."
        )
    return matches[0]


def _is_helper(name: str) -> bool:
    return name.endswith("_Order") or name.startswith(("ttk", "vtk")) or name == "object_id"


def _flows(names: list[str]) -> list[list[str]]:
    """Return pairs such as u and v or vel_x and vel_y, each with its third if it has one."""
    flows = []
    for name, (first, *others) in product(names, map(list, _COMPONENTS)):
        group, slash, own = name.rpartition("/")
        forms = [[other + own[len(first) :] for other in others]] * own.startswith(first)
        forms += [[own[: -len(first)] + other for other in others]] * own.endswith(first)
        for second, third in sorted({tuple(group + slash + n for n in form) for form in forms}):
            if second in names and own.lower() != "x":
                flows.append([name, second, third][: 3 if third in names else 2])
    return flows
