"""The one serialiser: provenance and column roles as JSON, in files and in VTK's field data."""

import json
from collections.abc import Mapping
from typing import Any

from morse_atlas.core import migration
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import Role
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.version import FORMAT_VERSION, __version__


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
    if record.get("format_version", 1) > FORMAT_VERSION:
        raise AtlasError(f"It was written by Morse Atlas {record['version']}. Upgrade to open it.")
    if migration.is_earlier(record):
        return migration.provenance_and_roles(record)
    return Provenance(record["steps"], record["fingerprint"]), dict(record["roles"])


def to_json(record: Any, indent: int | None = None) -> str:
    """JSON of plain values, paths and NumPy's."""
    return json.dumps(
        record,
        indent=indent,
        default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value),
    )
