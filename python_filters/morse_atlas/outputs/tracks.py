"""Tracks as an output folder, and as text inside its view."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from morse_atlas.core.analysis.outlines import pixel_corners
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks, positions_of
from morse_atlas.core.features.views import SeriesView
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.members import MemberTable
from morse_atlas.core.records import from_record, to_record
from morse_atlas.core.reporting import log, muted
from morse_atlas.core.tables import Columns
from morse_atlas.core.vectors.neighbours import sample_rows
from morse_atlas.figures.looks import bounds_framing, field_colours, is_long, times_of
from morse_atlas.outputs.analyses import Folder
from morse_atlas.outputs.archives import pack, table_arrays, table_from, unpack
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.outputs.folders import files_behind
from morse_atlas.outputs.state_template import StateTemplate
from morse_atlas.readers.fields import reopened
from morse_atlas.readers.file_errors import errors_naming

_CHECKED_MEMBERS = 16
_CLEAR_ASPECTS = {"tracks": 0.6, "long_tracks": 3.2}  # Of what the legend leaves of the view.
_TABLES = "points", "features", "events"
TRACKS = Folder("Morse Atlas tracks", (*(f"{name}.csv" for name in _TABLES), "view.pvsm"), "tracks")


def write_tracks_folder(
    folder: Path, tracks: Tracks, messages: Sequence[str], name: str = "tracks.png", **figure: Any
) -> None:
    from morse_atlas.figures.style import save_figure
    from morse_atlas.figures.tracks import tracks_figure

    TRACKS.check(folder, files_behind(tracks.made_from))
    with TRACKS.written(folder, tracks.provenance, messages) as scratch:
        for table in _TABLES:
            write_table(scratch / f"{table}.csv", getattr(tracks, table))
        save_figure(tracks_figure(tracks, **figure), scratch / name, figure.get("size"))
        _write_view(scratch / "view.pvsm", tracks)


def read_tracks(folder: Path) -> Tracks:
    """From the folder's view, which holds the tables with their types."""
    with errors_naming(path := folder / "view.pvsm"):
        lines = ElementTree.parse(path).iterfind("*/Proxy/Property[@name='Stored']/Element")
        return from_stored([line.attrib["value"] for line in lines])


def _write_view(path: Path, tracks: Tracks) -> None:
    view = SeriesView.of(tracks)
    corners = positions_of(view.points)
    if shown := view.field(0):
        corners = pixel_corners(shown[1], (1,) * shown[0].ndim, True).reshape(-1, 3)
    name = "long_tracks" if len(corners) and is_long(corners) else "tracks"
    state = StateTemplate(name)
    state.set("Tracks", {"Stored": to_stored(tracks)})
    if len(corners):
        state.set("Data view", bounds_framing(corners, _CLEAR_ASPECTS[name]))
    if shown:
        state.set("Field.PVLookupTable", field_colours(shown[0]))
    if len(times := times_of(view.members)):
        state.set(
            "AnimationScene1",
            {"AnimationTime": times[0], "StartTime": times[0], "EndTime": times[-1]},
        )
    state.write(path)


def to_stored(tracks: Tracks) -> list[str]:
    record = {"format": TRACKS.kind} | to_record(tracks.provenance, tracks.columns.roles)
    record["sample"] = _sample_fingerprint(tracks.made_from) if tracks.made_from else ""
    parts = (table_arrays(getattr(tracks, name), name) for name in (*_TABLES, "columns"))
    return pack(record, {key: values for part in parts for key, values in part.items()})


def stored_members(lines: Sequence[str]) -> Columns:
    return table_from(unpack(lines, TRACKS.kind)[1])


def from_stored(lines: Sequence[str]) -> Tracks:
    """With their fields, opened again from where they were, if that can be done."""
    record, arrays = unpack(lines, TRACKS.kind)
    provenance, roles = from_record(record)
    points, features, events = (table_from(arrays, name) for name in _TABLES)
    tracks = Tracks(points, features, events, MemberTable(table_from(arrays), roles), provenance)
    if "file_names" not in (used := provenance.of("fields")):
        return tracks
    try:
        with muted():
            fields = reopened(used, tracks.columns)
        if _sample_fingerprint(fields) != record["sample"]:
            raise AtlasError("The input has changed since they were found.")
    except AtlasError as error:
        log.warning(f"The tracks open without their fields. {error}")
        return tracks
    return replace(tracks, made_from=fields)


def _sample_fingerprint(fields: Collection) -> str:
    return fields.take(sample_rows(len(fields), _CHECKED_MEMBERS)).fingerprint
