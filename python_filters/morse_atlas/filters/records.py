"""What travels in the field data of every output, from filter to filter.

The record is JSON: the version, and per filter its settings, choices and messages. It is saved
with the data. Attachments are Python objects, such as a lazy collection, of which only a key
travels; they live as long as the filter that made them keeps that output.
"""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.storage import to_json
from morse_atlas.core.version import __version__
from morse_atlas.filters.convert import to_array
from morse_atlas.readers.vtk_data import OWN_PREFIX

_RECORD, _KEY, _FAILED = (OWN_PREFIX + part for part in ("Record", "Key", "Failed"))


@dataclass(eq=False)
class Record:
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)

    def stamp(self, data: vtkDataObject) -> None:
        key = uuid.uuid4().hex
        _alive[key] = self
        _write(data, _KEY, key)
        _write(data, _RECORD, to_json({"version": __version__, "steps": self.steps}))


_alive: WeakValueDictionary[str, Record] = WeakValueDictionary()


def _write(data: vtkDataObject, name: str, text: str) -> None:
    data.GetFieldData().AddArray(to_array(name, np.array([text])))


def _read(data: vtkDataObject | None, name: str) -> str:
    array = data.GetFieldData().GetAbstractArray(name) if data and data.GetFieldData() else None
    return array.GetValue(0) if array and array.GetNumberOfValues() else ""


def record_of(data: vtkDataObject | None) -> Record:
    """A copy of the record that came with some data; an empty one if none did."""
    alive = _alive.get(_read(data, _KEY), Record())
    steps = json.loads(_read(data, _RECORD) or "{}").get("steps", {})
    return Record(steps, dict(alive.attachments))


def mark_failed(data: vtkDataObject) -> None:
    _write(data, _FAILED, "A filter upstream failed.")


def has_failed(data: vtkDataObject | None) -> bool:
    return bool(_read(data, _FAILED))
