"""Our own bookkeeping in the field data of a VTK data object."""

import json
from typing import Any

from morse_atlas.core.members import Role
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record

OWN_PREFIX = "MorseAtlas"  # Of field data that is bookkeeping, not a column.


def own_text(data: Any, part: str) -> str:
    """One piece of it, or nothing. `data` may be None."""
    arrays = None if data is None else data.GetFieldData()
    array = None if arrays is None else arrays.GetAbstractArray(OWN_PREFIX + part)
    return "" if array is None or not array.GetNumberOfValues() else array.GetValue(0)


def recorded_in(data: Any) -> tuple[Provenance, dict[str, Role]]:
    """How some data was made, and the roles of its member columns."""
    text = own_text(data, "Record")
    return from_record(json.loads(text)) if text else (Provenance(), {})
