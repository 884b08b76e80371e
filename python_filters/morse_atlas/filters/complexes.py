"""Members' Morse complexes as lines and points, where their fields lie."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from morse_atlas.core.arcs.complexes import morse_complex
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.tables import stacked
from morse_atlas.figures.portraits import RIDGE, VALLEY
from morse_atlas.filters.convert import add_columns, to_points, to_polylines

_ARC_COLOURS = np.rint(255 * np.array([VALLEY, RIDGE])).astype(np.uint8)
_POINT_COLOURS = np.insert(_ARC_COLOURS, 1, 40, axis=0)


def to_complexes(fields: Collection, settings: ArcSettings) -> list[vtkPolyData]:
    """The arcs and the critical points, whose types are numbered by their index."""
    lines, arc_tables, points, point_tables = [], [], [], []
    for row, member in enumerate(fields.columns["MemberId"]):
        found, geometry = morse_complex(fields, row, settings), fields.geometry(row)
        along = geometry.points(*np.concatenate([np.empty((0, 2)), *found.arcs]).T)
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
    add_columns(arcs.GetCellData(), columns | {"Colours": _ARC_COLOURS[columns["SeparatrixType"]]})
    critical = to_points(np.concatenate(points), columns := stacked(point_tables))
    add_columns(critical.GetCellData(), {"Colours": _POINT_COLOURS[columns["CriticalType"]]})
    return [arcs, critical]
