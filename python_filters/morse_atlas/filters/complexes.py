"""Members' Morse complexes as lines and points, where their fields lie."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from morse_atlas.core.arcs.complexes import morse_complex
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.tables import stacked
from morse_atlas.figures.portraits import ON_FIELD
from morse_atlas.filters.convert import add_columns, to_points, to_polylines

_SADDLE_GREY = 40


def to_complexes(fields: Collection | None, provenance: Provenance) -> list[vtkPolyData]:
    """The arcs and the critical points, whose types are numbered by their index."""
    if fields is None or provenance.of("arcs").get("threshold") is None:  # TTK has drawn those.
        return [vtkPolyData(), vtkPolyData()]
    settings = settings_from(ArcSettings, {**provenance.of("arcs")})
    lines, arc_tables, points, point_tables = [], [], [], []
    for row, member in enumerate(fields.columns["MemberId"]):
        found, geometry = morse_complex(fields, row, settings), fields.geometry(row)
        along = geometry.points(*np.concatenate([np.empty((0, fields.dimensions)), *found.arcs]).T)
        lines += np.split(along, np.cumsum([*map(len, found.arcs)], dtype=int))[:-1]
        points.append(geometry.points(*found.points.T))
        owner = np.full(len(found.arcs), member)
        arc_tables.append({"MemberId": owner, "SeparatrixType": found.families})
        owner = np.full(len(found.types), member)
        point_tables.append(
            {"MemberId": owner, "CriticalType": found.types, "Persistence": found.persistence}
        )
    arcs = to_polylines(lines)
    columns = stacked(arc_tables)
    add_columns(arcs.GetCellData(), columns | {"Colours": ON_FIELD[columns["SeparatrixType"]]})
    critical = to_points(np.concatenate(points), columns := stacked(point_tables))
    colours = np.insert(ON_FIELD, [1] * (fields.dimensions - 1), _SADDLE_GREY, axis=0)
    add_columns(critical.GetCellData(), {"Colours": colours[columns["CriticalType"]]})
    return [arcs, critical]
