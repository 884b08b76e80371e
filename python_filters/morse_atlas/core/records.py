"""The one serialiser: provenance and column roles as JSON, in files and in VTK's field data."""

import json
import re
from collections.abc import Mapping
from typing import Any

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import STANDARD_ROLES, Role, with_independent_members
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.version import __version__

FORMAT_VERSION = 3

# Format 1 named each step after its filter's label, and declared no roles.
_FORMAT_1_STEPS = {
    "Field Collection Reader": "fields",
    "Arc Rasterizer": "arcs",
    "Latent Encoder": "latents",
    "Latent Projector": "map",
}
_FORMAT_1_MEASURES = ("Cells", "NoData", "ReconstructionError", "Period", "Phase", "X", "Y", "Z")
# Format 2 had one role, place, for runs and their parts, and told them apart by name.
_FORMAT_2_RUNS = re.compile(
    r"(run|sim|simulation|reali[sz]ation)[ _]?(id|no|number)?|member|ensemble|number", re.I
)
_FORMAT_2_ANGLES = ("phi", "theta")


def to_record(provenance: Provenance, roles: Mapping[str, Role]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "fingerprint": provenance.fingerprint,
        "steps": provenance.steps,
        "roles": roles,
    }


def from_record(record: Mapping[str, Any]) -> tuple[Provenance, dict[str, Role]]:
    """The provenance and the roles in a record of this format or an earlier one."""
    version = record.get("format_version", 1)
    if version > FORMAT_VERSION:
        raise AtlasError(f"It was written by Morse Atlas {record['version']}. Upgrade to open it.")
    if version == 1:
        return _from_format_1(record.get("steps", {})), dict.fromkeys(_FORMAT_1_MEASURES, "measure")
    provenance, roles = Provenance(record["steps"], record["fingerprint"]), dict(record["roles"])
    if version > 2:
        return provenance, roles
    if "draws" in provenance.of("arcs"):
        provenance = provenance.after("arcs", {"boundary_arcs": False})
    return provenance, _roles_from_format_2(roles, provenance)


def _roles_from_format_2(stored: Mapping[str, str], provenance: Provenance) -> dict[str, Role]:
    files = provenance.of("fields").get("file_names", ())
    is_cinema = any(name.rstrip("/").endswith(".cdb") for name in files)
    roles: dict[str, Any] = dict(stored)
    for name, role in stored.items():
        if name == "Base" or (role in ("place", "label") and _FORMAT_2_RUNS.fullmatch(name)):
            roles[name] = "run"
        elif role == "place":
            is_parameter = is_cinema and name not in _FORMAT_2_ANGLES
            roles[name] = STANDARD_ROLES.get(name, "run" if is_parameter else "level")
    return with_independent_members(roles)


def _from_format_1(labelled: Mapping[str, Any]) -> Provenance:
    steps = {
        _FORMAT_1_STEPS.get(label, label.lower().replace(" ", "_")): dict(used)
        for label, used in labelled.items()
    }
    if "fields" in steps:
        steps["fields"]["periodic"] = "none"  # No arc crossed a seam.
    if "resolution" in (arcs := steps.get("arcs", {})):
        arcs["shape"] = [arcs["resolution_y"] or arcs["resolution"], arcs["resolution"]]
        if isinstance(arcs["threshold"], str):  # TTK's arcs, whose threshold is not known.
            arcs["threshold"] = None
    return Provenance(steps)


def to_json(record: Any, indent: int | None = None) -> str:
    """JSON of plain values, paths and NumPy's."""
    return json.dumps(
        record,
        indent=indent,
        default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value),
    )
