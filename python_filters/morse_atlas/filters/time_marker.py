"""Time Marker."""

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkPolyData

from morse_atlas.filters.base import TIME_STEPS_XML, Filter, Input, Output, set_times


class TimeMarker(Filter):
    """Marks the members of ParaView's current time on a map.

    It offers the members' times as time steps, so that playing the animation follows them.
    """

    label = "Time Marker"
    inputs = (Input("Input", ("vtkPolyData", "vtkTable"), "Latent Projector's Points or Table."),)
    outputs = (Output("Marks", "vtkPolyData", "Rings around those members, with MemberId."),)
    spans_time = True
    extra_xml = TIME_STEPS_XML

    def announce(self, outputs: list[vtkInformation]) -> None:
        from morse_atlas.figures.looks import times_of
        from morse_atlas.filters.upstream import fetcher
        from morse_atlas.readers.vtk_data import rows_of

        set_times(outputs[0], times_of(rows_of(fetcher(self.GetInputConnection(0, 0), None)())))

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.figures.looks import times_of
        from morse_atlas.figures.thumbnails import reach_of
        from morse_atlas.filters.map_marks import ring_radius, to_rings
        from morse_atlas.filters.results import map_from

        scatter = map_from(self.input())
        if not len(times := times_of(scatter.columns)):
            return [vtkPolyData()]
        now = self.time
        self.chosen["time"] = time = times[0 if now is None else np.argmin(np.abs(times - now))]
        positions, rows = scatter.positions, np.flatnonzero(scatter.columns["Time"] == time)
        radii = np.full(len(rows), ring_radius(positions, 4))
        lifts = np.full(len(rows), reach_of(positions) / 15)
        return [to_rings(positions[rows], radii, lifts, scatter.columns["MemberId"][rows])]
