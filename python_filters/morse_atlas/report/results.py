"""The results that go into a report beside its map."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from morse_atlas.core.analysis.comparison import Comparison
from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.analysis.settings import TimeSettings
from morse_atlas.core.analysis.time_series import TimeAnalysis, analyse_time
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record
from morse_atlas.core.reporting import muted
from morse_atlas.core.time.series import series_of
from morse_atlas.outputs.analyses import COMPARISON, TIME, read_comparison
from morse_atlas.outputs.folders import RECORD, read_record
from morse_atlas.outputs.tracks import TRACKS, read_tracks
from morse_atlas.readers.file_errors import errors_naming

Result = Groups | Comparison | TimeAnalysis | Tracks


@dataclass(frozen=True)
class Included:
    """A result, with the automatic choices and the warnings of its making."""

    result: Result
    messages: Sequence[str] = ()


def included(scatter: Map, given: Iterable[Any], groups: Groups | None = None) -> list[Included]:
    """The map's own groups and time analysis, unless others take their place, and those given.

    given: results, their output folders, or `Included` ones.
    """
    chosen = [_checked(scatter, one) for one in given]
    results, own = [one.result for one in chosen], []
    if groups and not any(isinstance(r, Groups) and r.by == groups.by for r in results):
        own.append(Included(groups))
    if series_of(scatter.columns) and not any(isinstance(r, TimeAnalysis) for r in results):
        latents = _latents_of(scatter)
        with muted():  # Without the arcs, it does not read all fields again to find events.
            found = analyse_time(replace(latents, arcs=None), TimeSettings())
        own.append(Included(replace(found, made_from=latents)))
    return own + chosen


def _latents_of(scatter: Map) -> Latents:
    return replace(scatter.source, columns=scatter.columns, provenance=scatter.provenance)


def _checked(scatter: Map, given: Any) -> Included:
    if isinstance(given, str | os.PathLike):
        return _read(scatter, Path(given).expanduser())
    if isinstance(given, Result):
        given = Included(given, getattr(given, "messages", ()))
    if not isinstance(given, Included):
        raise AtlasError(
            "A report takes groups, comparisons, time analyses, tracks, or their folders; got"
            f" {type(given).__name__}."
        )
    _check_origin(given.result.provenance, scatter, f"The {type(given.result).__name__}")
    return given


def _check_origin(provenance: Provenance, scatter: Map, subject: str) -> None:
    """Results of plain arrays, tracks and the first format have no fingerprint to tell by."""
    if len({provenance.fingerprint, scatter.provenance.fingerprint} - {""}) > 1:
        raise AtlasError(f"{subject} comes from other fields than this map. Leave it out.")


def _read(scatter: Map, folder: Path) -> Included:
    record = _record_in(folder)
    provenance, messages = from_record(record)[0], record.get("messages", ())
    if record["format"] == TRACKS.kind:
        return Included(read_tracks(folder), messages)
    _check_origin(provenance, scatter, str(folder))
    if record["format"] == COMPARISON.kind:
        return Included(read_comparison(folder, scatter), messages)
    with muted():  # Its tables follow from the map and its settings.
        settings = settings_from(TimeSettings, {**provenance.of("time")})
        return Included(analyse_time(_latents_of(scatter), settings), messages)


def _record_in(folder: Path) -> dict[str, Any]:
    with errors_naming(folder / RECORD):
        kind = json.loads((folder / RECORD).read_bytes()).get("format")
    if kind not in (COMPARISON.kind, TIME.kind, TRACKS.kind):
        raise AtlasError(f"{folder} is no output folder of compare, time or track. Leave it out.")
    return read_record(folder, kind)
