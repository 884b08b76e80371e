"""ParaView's selections, to and from the ids of members or features."""

from typing import Any

from paraview import servermanager

from morse_atlas.readers.vtk_data import leaves, rows_of

_POINTS = 1  # As a selection's field type.


def ids_selected_in(source: Any, port: int, by: str) -> list[int]:
    chosen = servermanager.Fetch(servermanager._getPyProxy(source.GetSelectionOutput(port)))
    return sorted({int(n) for _, part in leaves(chosen) for n in rows_of(part).get(by, ())})


def selection_of(ids: list[int], by: str = "MemberId") -> Any:
    """Since ParaView 5.11, panels expect a selection to be a filter that joins its parts."""
    values = servermanager.sources.ValueSelectionSource(ArrayName=by, FieldType=_POINTS)
    values.Values = [number for member in ids for number in (-1, member)]  # On any process.
    joined = servermanager.filters.AppendSelections(Input=[values], SelectionNames=["s0"])
    joined.Expression = "s0"
    return joined.SMProxy
