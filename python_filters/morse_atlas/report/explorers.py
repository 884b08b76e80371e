"""The parts of a report that answer to the pointer: its map, and each result of tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from morse_atlas.core.errors import require
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.results import Result
from morse_atlas.figures.members import Members

MAX_BYTES = 24_000_000  # Mail often takes 25 MB. Points are never dropped to keep to it.

_MIN_TRACK_BYTES = 2_000_000


@dataclass(frozen=True)
class Explorers:
    """What the templates need.

    library: the script that draws the charts; empty if there are none.
    map: the parts of map.html, if there is a map.
    tracks: for each result, the parts of tracks.html, or None if it is of another kind.
    """

    library: str
    map: dict[str, Any] | None
    tracks: list[dict[str, Any] | None]


def explorers_of(
    members: Members | None,
    behind: Map | None,
    results: Sequence[Result],
    colour_by: str,
    used: int,
) -> Explorers:
    """Share out the room that is left in a file of which `used` bytes are taken.

    Neither the members' columns nor the results may still hold private paths.
    """
    count = sum(isinstance(result, Tracks) for result in results)
    if not members and not count:
        return Explorers("", None, [None for _ in results])
    require("bokeh", "A report")
    from morse_atlas.report.charts import library
    from morse_atlas.report.map_explorer import map_explorer
    from morse_atlas.report.track_explorer import track_explorer

    script = library()
    room = MAX_BYTES - used - len(script)
    share = max(room // (count + bool(members)), _MIN_TRACK_BYTES)
    tracks = [track_explorer(one, share) if isinstance(one, Tracks) else None for one in results]
    room -= sum(len(parts["data"]) for parts in tracks if parts)
    scatter = map_explorer(members, behind, colour_by, room) if members else None
    return Explorers(script, scatter, tracks)
