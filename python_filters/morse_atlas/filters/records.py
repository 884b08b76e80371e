"""What travels in the field data of every output, from filter to filter.

The record is JSON, and is saved with the data. The attachment is the core's result that the output
shows. Only a key to it travels, and it lives as long as the filter that made it keeps that output.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.members import Role
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import to_json, to_record
from morse_atlas.filters.convert import to_array
from morse_atlas.readers.vtk_records import OWN_PREFIX, own_text, recorded_in

Kind = TypeVar("Kind")


@dataclass(eq=False)
class Record:
    provenance: Provenance = field(default_factory=Provenance)
    roles: dict[str, Role] = field(default_factory=dict)
    attachment: object = None
    figure: Callable[..., Any] | None = None  # Draws the result, for Save Figure.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def stamp(self, data: vtkDataObject) -> None:
        _alive[self.key] = self
        _write(data, "Key", self.key)
        _write(data, "Record", to_json(to_record(self.provenance, self.roles)))


_alive: WeakValueDictionary[str, Record] = WeakValueDictionary()


def _write(data: vtkDataObject, part: str, text: str) -> None:
    array = to_array(OWN_PREFIX + part, np.array([text]))
    array.GetInformation().Set(array.GUI_HIDE(), 1)  # From the menus of columns.
    data.GetFieldData().AddArray(array)


def _live(data: vtkDataObject | None) -> Record:
    return _alive.get(own_text(data, "Key"), Record())


def record_of(data: vtkDataObject | None) -> Record:
    """A copy of the record that came with some data; an empty one if none did."""
    return Record(*recorded_in(data), _live(data).attachment)


def attached(data: vtkDataObject | None, kind: type[Kind]) -> Kind | None:
    """The result of this kind behind some data: its attachment, or what that was made from."""
    result: object = _live(data).attachment
    while result is not None and not isinstance(result, kind):
        result = getattr(result, "made_from", None)
    return result


def figure_behind(data: vtkDataObject | None) -> Callable[..., Any] | None:
    return _live(data).figure


def mark_failed(data: vtkDataObject) -> None:
    _write(data, "Failed", "A filter upstream failed.")


def has_failed(data: vtkDataObject | None) -> bool:
    return bool(own_text(data, "Failed"))
