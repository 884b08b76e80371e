"""Which of the arrays of a file or data set the user means."""

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.fields.labelled import Variables
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log

# What tells the two components of a flow apart in their names.
_PAIRS = ("u", "v"), ("U", "V"), ("x", "y"), ("X", "Y"), ("east", "north")


def chosen(variables: Variables, settings: FieldSettings, preferred: str = "") -> list[str]:
    """The name of the field, or the names of a flow's two components."""
    if not variables:
        raise AtlasError("It holds no numeric array on a 2D or 3D grid.")
    if settings.array:
        return [_full_name(name, variables) for name in (settings.array, settings.array_y) if name]
    candidates = [name for name in variables if not _is_helper(name)]
    if settings.quantity != "scalar":
        vectors = [name for name in candidates if variables[name].components > 1]
        pairs = _flows(candidates)
        if plainest := [pair for pair in pairs if pair[0] in ("u", "U")]:
            return plainest[0]
        if len(pairs) == 1 and not vectors:
            log.info(f"The flow is taken from {listing(pairs[0])}.")
            return pairs[0]
        candidates = vectors or candidates
    candidates = [name for name in candidates if variables[name].is_usual] or candidates
    if len(candidates) == 1:
        return candidates
    if preferred in candidates:
        log.info(f"Of the arrays {listing(candidates)}, {preferred!r} is used.")
        return [preferred]
    raise AtlasError(
        f"Which array is the field? Set array to one of {listing(candidates or variables)}."
    )


def _full_name(name: str, variables: Variables) -> str:
    """An array in a group needs its path only if another group has one of that name."""
    name = name.lstrip("/")
    matches = [name] if name in variables else [v for v in variables if v.endswith(f"/{name}")]
    if len(matches) != 1:
        problem = "are several arrays" if matches else "is no array"
        raise AtlasError(
            f"There {problem} {name!r}. Set array to one of {listing(matches or variables)}."
        )
    return matches[0]


def _is_helper(name: str) -> bool:
    return name.endswith("_Order") or name.startswith(("ttk", "vtk"))


def _flows(names: list[str]) -> list[list[str]]:
    """Pairs such as u and v, u10 and v10, or vel_x and vel_y."""
    pairs = []
    for name in names:
        group, slash, own = name.rpartition("/")
        for first, second in _PAIRS:
            partners = {second + own.removeprefix(first), own.removesuffix(first) + second}
            for partner in sorted(group + slash + p for p in partners if len(p) <= len(own) + 1):
                if first in own and partner in names and own.lower() != "x":
                    pairs.append([name, partner])
    return pairs
