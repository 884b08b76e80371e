"""What travels in the field data of every output, from filter to filter.

The record is JSON: the version, and per filter its settings, choices and messages. It is saved
with the data. Attachments are Python objects, such as a lazy collection, of which only a key
travels; they live as long as the filter that made them keeps that output.
"""

import uuid
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.storage import to_json
from morse_atlas.core.version import __version__
from morse_atlas.filters.convert import to_array
from morse_atlas.readers.vtk_data import OWN_PREFIX, own_text, recorded_steps


@dataclass(eq=False)
class Record:
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)

    def stamp(self, data: vtkDataObject) -> None:
        key = uuid.uuid4().hex
        _alive[key] = self
        _write(data, "Key", key)
        _write(data, "Record", to_json({"version": __version__, "steps": self.steps}))


_alive: WeakValueDictionary[str, Record] = WeakValueDictionary()


def _write(data: vtkDataObject, part: str, text: str) -> None:
    data.GetFieldData().AddArray(to_array(OWN_PREFIX + part, np.array([text])))


def record_of(data: vtkDataObject | None) -> Record:
    """A copy of the record that came with some data; an empty one if none did."""
    alive = _alive.get(own_text(data, "Key"), Record())
    return Record(recorded_steps(data), dict(alive.attachments))


def mark_failed(data: vtkDataObject) -> None:
    _write(data, "Failed", "A filter upstream failed.")


def has_failed(data: vtkDataObject | None) -> bool:
    return bool(own_text(data, "Failed"))
