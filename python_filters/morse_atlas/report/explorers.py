"""The parts of a report that answer to the pointer: its map, and each result of tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from morse_atlas.core.errors import require
from morse_atlas.core.results import Result
from morse_atlas.figures.members import Members

MAX_BYTES = 24_000_000  # Mail often takes 25 MB. Points are never dropped to keep to it.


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
    members: Members | None, behind: Any, results: Sequence[Result], colour_by: str, used: int
) -> Explorers:
    """Share out the room that is left in a file of which `used` bytes are taken.

    Neither the members' columns nor the results may still hold private paths.
    """
    require("bokeh", "A report")
    from morse_atlas.report.charts import library
    from morse_atlas.report.map_explorer import map_explorer

    script = library()
    room = MAX_BYTES - used - len(script)
    scatter = map_explorer(members, behind, colour_by, room) if members else None
    return Explorers(script, scatter, [None for _ in results])
