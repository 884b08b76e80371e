"""The results that go into a report, and whether they are of its map's data."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from morse_atlas.analyses.time import TIME
from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.settings import AnomalySettings, CropSettings, FieldSettings
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.parameters import parameters_in
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.reporting import muted
from morse_atlas.core.results import Result
from morse_atlas.core.time.series import series_of
from morse_atlas.outputs.analyses import read_result
from morse_atlas.outputs.saved_maps import latents_of
from morse_atlas.outputs.saved_results import fields_behind


def included(scatter: Map | None, given: Iterable[Any], groups: Groups | None) -> list[Result]:
    """The map's own groups and time analysis, unless others take their place, and those given.

    given: results, or their output folders.
    """
    results = [_checked(scatter, one) for one in given]
    if scatter is None:
        if not results:
            raise AtlasError("A report needs a map or the result of an analysis.")
        return results
    own: list[Result] = []
    if groups and not any(isinstance(r, Groups) and r.by == groups.by for r in results):
        own.append(replace(groups, messages=()))
    if series_of(scatter.columns) and not any(r.step == TIME.name for r in results):
        latents = latents_of(scatter)
        with muted():  # Without the arcs, it does not read all fields again to find events.
            own.append(replace(TIME.run(replace(latents, arcs=None), {}), made_from=latents))
    return own + results


def is_of_same_data(result: Result, other: Provenance) -> bool:
    """Whether a result is known to come from the same fields as another provenance tells of."""
    if result.provenance.fingerprint and other.fingerprint:
        return result.provenance.fingerprint == other.fingerprint
    ours, theirs = result.provenance.reading, other.reading
    if ours.get("file_names") and theirs.get("file_names"):
        return [*ours["file_names"]] == [*theirs["file_names"]] and all(
            p.checked(ours.get(p.name, p.default)) == p.checked(theirs.get(p.name, p.default))
            for p in parameters_in(FieldSettings, CropSettings, AnomalySettings)
            if p.name != "seed" or ours.get("crop_count")
        )
    if other.fingerprint and (fields := fields_behind(result)):
        return fields.fingerprint == other.fingerprint
    return result.provenance.of("fields") == other.of("fields") != {}


def _checked(scatter: Map | None, given: Any) -> Result:
    is_folder = isinstance(given, str | os.PathLike)
    result = read_result(Path(given).expanduser()) if is_folder else given
    if not isinstance(result, Result):
        raise AtlasError(
            f"A report takes the results of analyses, or their folders; got {type(given).__name__}."
        )
    fingerprints = {
        result.provenance.fingerprint,
        scatter.provenance.fingerprint if scatter else "",
    }
    if (analysis := ANALYSES[result.step]).source == "map" and len(fingerprints - {""}) > 1:
        subject = given if is_folder else f"The {analysis.noun}"
        raise AtlasError(f"{subject} comes from other fields than this map. Leave it out.")
    return result
