"""Feature Tracker, and the tracks that morse-atlas track saved."""

from functools import partial
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.settings import SelectionSettings, SeriesSettings, TrackSettings
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.filters.base import TIME_STEPS_XML, Filter, Input, Output, set_times
from morse_atlas.filters.surfaces import SURFACES, keyed
from morse_atlas.outputs.settings import StoredSettings

if TYPE_CHECKING:
    from morse_atlas.core.features.tracks import Tracks


def figure_of(tracks: "Tracks", **options: Any) -> Any:
    from morse_atlas.figures.tracks import tracks_figure

    return tracks_figure(tracks, **options)


class TracksFilter(Filter):
    """A filter that puts out tracks. They are found once, and then shown for any time."""

    step = "tracks"
    outputs = (
        Output("Points", "vtkTable", "A row for each feature and step.", shown=False),
        Output(
            "Features", "vtkTable", "A row for each feature, with its life and path.", shown=False
        ),
        Output("Events", "vtkTable", "A row for each birth, split, merge and death.", shown=False),
        Output(
            "Paths", "vtkPolyData", "A line for each feature.", shown=False, coloured_by="Colours"
        ),
        Output(
            "Cells",
            "vtkMultiBlockDataSet",
            "The current step's Field. Region is the Feature in whose region a sample lies, and"
            " MaximumCell and MinimumCell are those of its Morse cells.",
            shown=False,
            coloured_by="Field",
        ),
        Output(
            "Current Features", "vtkPolyData", "The current step's features.", coloured_by="Colours"
        ),
        Output(
            "Cell Borders",
            "vtkPolyData",
            "Where the Morse cells meet.",
            shown=False,
            coloured_by="Colours",
        ),
        SURFACES,
        Output(
            "Region Outlines",
            "vtkPolyData",
            "The outlines of the current regions.",
            coloured_by="Colours",
        ),
        Output(
            "Tails",
            "vtkPolyData",
            "The paths of the living features, up to the current time.",
            coloured_by="Colours",
        ),
    )
    spans_time = True
    explorer = "tracks"
    extra_xml = TIME_STEPS_XML

    _made_from: object = None

    def tracks(self) -> "Tracks":
        raise NotImplementedError

    def source_key(self) -> object:
        """Return whatever changes when the tracks must be found again."""
        raise NotImplementedError

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.core.features.views import SeriesView
        from morse_atlas.figures.looks import field_key
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.track_geometry import to_paths, to_step

        series = self.settings_of(SeriesSettings).series
        if (key := self.source_key()) != self._made_from:
            self._tracks, self._made_from, self._series = self.tracks(), key, -1
        if series != self._series:
            self._view, self._series = SeriesView.of(self._tracks, series), series
            tables = self._tracks.points, self._tracks.features, self._tracks.events
            self._timeless = [*map(to_table, tables), to_paths(self._view.points)]
            found, ids = self._tracks, self._view.members["MemberId"]
            self._key = found.made_from and field_key(
                lambda step: found.field(ids[step])[0], len(ids), found.provenance
            )
        self.attach(self._tracks)
        self.chosen["series"] = series
        self.record.figure = partial(figure_of, self._tracks, series=series)
        times = self._view.members.get("Time")
        step = (
            0 if times is None or self.time is None else int(np.argmin(np.abs(times - self.time)))
        )
        current = to_step(self._view, step)
        for name in "Cells", "Surfaces":
            keyed(current[name], self._key)
        return [
            *self._timeless,
            *(current[port.name] for port in self.outputs[len(self._timeless) :]),
        ]


class FeatureTracker(TracksFilter):
    """Follows each maximum and minimum through time, and tells when it is born, merges and dies.

    It needs no TTK and no tuning. The regions and the tails of the paths follow the animation.
    """

    label = "Feature Tracker"
    inputs = (
        Input(
            "Input",
            ("vtkTable", "vtkDataSet"),
            "A collection, or a time series of fields on a grid or on any surface.",
        ),
    )
    settings = TrackSettings, FieldSettings, SelectionSettings, SeriesSettings

    def announce(self, outputs: list[vtkInformation]) -> None:
        from morse_atlas.figures.looks import times_of
        from morse_atlas.filters.records import has_failed
        from morse_atlas.filters.upstream import fetcher, time_steps

        connection = self.GetInputConnection(0, 0)
        if (times := time_steps(connection))[0] is None:
            is_sound = not has_failed(fetcher(connection, None)())
            times = (*times_of(self._fields().columns),) if is_sound else ()
        for output in outputs:
            set_times(output, times)

    def source_key(self) -> object:
        # The input's own time of change moves with every step that is fetched.
        upstream = self.GetInputAlgorithm().GetExecutive().GetPipelineMTime()
        return (
            upstream,
            self.GetInputConnection(0, 0).GetAddressAsString(""),
            {**self.values, "series": 0},
        )

    def tracks(self) -> "Tracks":
        from morse_atlas.analyses.tracks import TRACKS

        options = self.settings_of(TrackSettings).as_dict()
        options |= self.settings_of(SelectionSettings).as_dict()
        found: Tracks = TRACKS.run(self._fields(), options)
        return found

    def _fields(self) -> Any:
        from morse_atlas.filters.members import collection_from

        return collection_from([self.GetInputConnection(0, 0)], self.settings_of(FieldSettings))


class SavedTracks(TracksFilter):
    """What morse-atlas track found. Its view.pvsm holds this inside, so it opens anywhere."""

    label = "Saved Tracks"
    settings = StoredSettings, SeriesSettings

    def announce(self, outputs: list[vtkInformation]) -> None:
        from morse_atlas.figures.looks import times_of
        from morse_atlas.outputs.saved_results import from_stored

        if stored := self.values["stored"]:
            times = times_of(from_stored(stored, self.step, with_source=False).columns)
            for output in outputs:
                set_times(output, times)

    def source_key(self) -> object:
        return self.values["stored"]

    def tracks(self) -> "Tracks":
        from morse_atlas.outputs.saved_results import from_stored

        if not (stored := self.settings_of(StoredSettings).stored):
            raise AtlasError("It holds nothing. Open the view.pvsm that morse-atlas track wrote.")
        return from_stored(stored, self.step)
