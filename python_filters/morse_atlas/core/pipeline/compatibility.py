"""The one check of whether new members can be compared with those of a map."""

from collections.abc import Mapping
from typing import Any

from morse_atlas.core.arcs.domains import Domain, are_alike, domain_of, domain_text
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.files import shipped_models
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.migration import drawing_of_map
from morse_atlas.core.models.settings import FIELDS
from morse_atlas.core.parameters import parameters_of, settings_from
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log

# Two pairs of resolutions can mean one image size, so that is compared in their place. A mask value
# belongs to the file, not to the way of drawing.
_MAY_DIFFER = ("resolution", "resolution_y", "resolution_z", "mask_value", "boundary_arcs")
# New members are read with the map's values of these.
INHERITED_READING = ("quantity", "crop", "periodic", "volumes")


def inherited(existing: Map) -> dict[str, Any]:
    """The options under which new members are drawn and encoded like a map's own."""
    used = {**existing.provenance.of("arcs"), **existing.provenance.of("latents")}
    used |= drawing_of_map(existing.provenance, existing.columns)
    names = [*(declared.name for declared in parameters_of(ArcSettings)), "model"]
    return {name: used[name] for name in names if used.get(name) is not None}


def domain_of_map(existing: Map) -> Domain | None:
    """The domain that new members must have, if there is one. A pattern may lie anywhere."""
    used, arcs = existing.provenance.of("arcs"), existing.source.arcs
    if used.get("drawn_for") == "patterns":
        return None
    return used.get("domain") or (domain_of(arcs.fields) if arcs and arcs.fields else None)


def check_domain(ours: Domain | None, existing: Map) -> None:
    if ours and (theirs := domain_of_map(existing)) and not are_alike(ours, theirs):
        raise AtlasError(
            f"The map's fields have {domain_text(theirs)}, and the new ones {domain_text(ours)}."
            " Bring the new fields onto the map's grid, with the same units and longitudes."
        )


def is_upgraded(new: Provenance, existing: Provenance) -> bool:
    """Whether both name one shipped model, which a release has replaced in between."""
    ours, theirs = new.of("latents"), existing.of("latents")
    is_shipped = ours.get("model") in shipped_models()
    return is_shipped and ours["model"] == theirs.get("model") and _differ(ours, theirs, "sha256")


def check_comparable(new: Provenance, existing: Provenance) -> None:
    """Refuse members that are drawn or encoded otherwise. What is not known cannot differ."""
    ours: Mapping[str, Any] = new.reading
    theirs: Mapping[str, Any] = existing.reading
    for name in INHERITED_READING:
        if name != "periodic" and _differ(ours, theirs, name):
            raise AtlasError(
                f"The map's fields were read with {name} {theirs[name]}, and the new ones with"
                f" {ours[name]}. Read both alike."
            )
    if ours and theirs and ours.get("subtracted") != theirs.get("subtracted"):
        raise AtlasError(
            "Other means were subtracted from the map's fields than from the new ones. Subtract"
            " none, or set subtract_from to the map's output folder."
        )
    ours, theirs = ({"scale": "member"} | {**p.of("arcs")} for p in (new, existing))
    for used in ours, theirs:
        used["drawn_for"] = "patterns" if used.get("drawn_for") == "patterns" else "places"
    if _differ(ours, theirs, "boundary_arcs"):
        log.warning(
            f"The map was drawn with boundary_arcs {theirs['boundary_arcs']}. Draw both alike."
        )
    for declared in parameters_of(ArcSettings):
        if (name := declared.name) not in _MAY_DIFFER and _differ(ours, theirs, name):
            raise AtlasError(
                f"The map's arcs were drawn with {name} {theirs[name]}, and the new ones with"
                f" {ours[name]}. Draw both alike."
            )
    if (sizes := (_size(theirs), _size(ours)))[0] != sizes[1] and all(sizes):
        raise AtlasError(
            f"The map's arc images have the resolution {sizes[0]}, and the new ones {sizes[1]}."
            " Draw both alike."
        )
    if "shape" in ours and "shape" in theirs and len(ours["shape"]) != len(theirs["shape"]):
        raise AtlasError(
            "Binary images and probability images cannot share a map. Draw both alike."
        )
    ours, theirs = new.of("latents"), existing.of("latents")
    is_other = _differ(ours, theirs, "model") and FIELDS in (ours["model"], theirs["model"])
    if is_other or (_differ(ours, theirs, "sha256") and not is_upgraded(new, existing)):
        changed = ", which has changed since" * (ours["model"] == theirs["model"])
        raise AtlasError(
            f"The map was made with another model: {theirs['model']}{changed}. Encode the new"
            " members with that one."
        )


def _differ(ours: Any, theirs: Any, name: str) -> bool:
    return None not in (values := (ours.get(name), theirs.get(name))) and values[0] != values[1]


def _size(used: Any) -> str:
    if "shape" in used:
        return size_text(used["shape"][-used.get("dimensions", 2) :])
    return size_text(settings_from(ArcSettings, used).image_shape) if "resolution" in used else ""
