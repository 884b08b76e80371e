"""The steps after the arc images, and all of them in one run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from morse_atlas.core.analysis.measures import latent_measures, placed_measures
from morse_atlas.core.arcs.batches import with_shared_range
from morse_atlas.core.arcs.domains import cut_to, domain_of
from morse_atlas.core.arcs.images import ArcImages, assembled, drawn_batches, rasterize, resolved
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.anomalies import masked_once
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.maps.placement import place
from morse_atlas.core.maps.projection import Map, lay_out
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.models.archives import suited
from morse_atlas.core.models.baseline import standardized_fields
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.models.settings import FIELDS, EncoderSettings, ErrorSettings
from morse_atlas.core.parameters import AUTO, settings_from
from morse_atlas.core.pipeline.cluster import draw_and_encode_on
from morse_atlas.core.pipeline.compatibility import (
    check_comparable,
    check_domain,
    domain_of_map,
    inherited,
    is_upgraded,
)
from morse_atlas.core.pipeline.overlap import encode_as_drawn
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, rows_with_ids
from morse_atlas.core.threads import running_ahead

SETTINGS = ArcSettings, EncoderSettings, ErrorSettings, ProjectionSettings
_BATCHES_AHEAD = 200  # Enough to keep many cores drawing while torch and a GPU start.


def run_pipeline(
    collection: Collection, options: Mapping[str, Any], into: Map | None = None, scheduler: str = ""
) -> Map:
    """Draw, encode and project. Whatever can be refused is refused at the start.

    options: values for the parameters of `SETTINGS`; the others keep their defaults.
    into: a map to place the members in. Its settings then take the place of the defaults.
    scheduler: the address of a Dask cluster to draw and encode on.
    """
    given = {**inherited(into), **options} if into else dict(options)
    projection = settings_from(ProjectionSettings, given)
    encoding = settings_from(EncoderSettings, given)
    drawing = suited(settings_from(ArcSettings, given), encoding.model, collection.dimensions)
    collection, _ = masked_once(collection, drawing.mask_value)
    if into:
        collection = cut_to(domain_of_map(into), collection)
        check_domain(domain_of(collection), into)
    drawing = resolved(collection, drawing)
    with_errors = settings_from(ErrorSettings, given).reconstruction_error

    def check(description: Mapping[str, Any]) -> None:
        if into:
            planned = {"arcs": drawing.as_dict(), "latents": description}
            check_comparable(
                Provenance({**collection.provenance.steps, **planned}), into.provenance
            )

    def checked_encoder() -> Encoder:
        check((encoder := Encoder(encoding, collection.dimensions)).description)
        return encoder

    if encoding.model == FIELDS:
        check({"model": FIELDS})
        latents = encode_arcs(rasterize(collection, drawing), encoding)
        return place_in_map(latents, into) if into else make_map(latents, projection)
    drawing = with_shared_range(collection, drawing)
    if scheduler:
        encoder = checked_encoder()
        drawn, encoded = draw_and_encode_on(
            scheduler, collection, drawing, encoding, encoder.description["sha256"], with_errors
        )
    else:
        with running_ahead(drawn_batches(collection, drawing), _BATCHES_AHEAD) as batches:
            encoder = checked_encoder()
            if projection.method == "tsne" and not into and len(collection) > _BATCHES_AHEAD:
                require("openTSNE", "t-SNE")  # It loads for a second, during which cores draw.
            drawn, encoded = encode_as_drawn(batches, len(collection), encoder, with_errors)
    latents = _as_latents(encoded, assembled(drawn, collection, drawing), encoder)
    return place_in_map(latents, into) if into else make_map(latents, projection)


def redrawn_for(model: str, arcs: ArcImages) -> ArcImages:
    """The images that a model wants, if these were drawn before it was chosen and still can be."""
    used = arcs.provenance.of("arcs")
    if arcs.fields is None or used.get("threshold") is None:
        return arcs
    drawn = settings_from(ArcSettings, used)
    if (wanted := suited(drawn, model, len(arcs.space))).drawn_for != "patterns" or wanted == drawn:
        return arcs
    fields, free = (
        _fields_behind(arcs),
        dict[str, Any](resolution=AUTO, resolution_y=0, resolution_z=0),
    )
    if resolved(fields, replace(drawn, **free)) == drawn:
        wanted = replace(wanted, **free)
    log.info("The arcs are drawn again, for patterns. Drawn For in Arc Rasterizer saves that time.")
    return rasterize(fields, wanted)


def _fields_behind(arcs: ArcImages) -> Collection:
    if arcs.fields is None or arcs.provenance.of("arcs").get("threshold") is None:
        raise AtlasError(
            "The model fields needs the fields. Connect Arc Rasterizer to a collection."
        )
    return arcs.fields.take(
        rows_with_ids(arcs.fields.columns["MemberId"], arcs.columns["MemberId"])
    )


def encode_arcs(arcs: ArcImages, settings: EncoderSettings, with_errors: bool = True) -> Latents:
    if settings.model != FIELDS:
        encoder = Encoder(settings, len(arcs.space))
        return _as_latents(encoder.encode_pixels(arcs.pixels, with_errors), arcs, encoder)
    drawing = settings_from(ArcSettings, arcs.provenance.of("arcs"))
    vectors = standardized_fields(_fields_behind(arcs), drawing)
    return Latents(vectors, arcs.columns, arcs.provenance.after("latents", {"model": FIELDS}), arcs)


def _as_latents(encoded: Columns, arcs: ArcImages, encoder: Encoder) -> Latents:
    measures = {name: column for name, column in encoded.items() if name != "vectors"}
    provenance = arcs.provenance.after("latents", encoder.description)
    return Latents(encoded["vectors"], arcs.columns.with_measures(measures), provenance, arcs)


def make_map(latents: Latents, settings: ProjectionSettings) -> Map:
    positions, report = lay_out(latents.vectors, settings)
    return Map.of(latents, positions, settings.as_dict() | report, latent_measures(latents))


def place_in_map(latents: Latents, existing: Map) -> Map:
    """New members at their places in a map that does not move."""
    check_comparable(latents.provenance, existing.provenance)
    check_domain(latents.provenance.of("arcs").get("domain"), existing)
    method, theirs = existing.provenance.of("map")["method"], existing.latents
    if is_upgraded(latents.provenance, existing.provenance):
        theirs = _encoded_again(existing, latents.provenance.of("latents")["model"])
    # Principal axes are of no use to another model's latents, so those go by their neighbours.
    positions = place(
        latents.vectors,
        theirs,
        existing.positions,
        method if theirs is existing.latents else "tsne",
    )
    used = {"method": method, "placed_among": len(theirs)}
    return Map.of(latents, positions, used, placed_measures(latents, theirs, existing.columns))


def _encoded_again(existing: Map, model: str) -> np.ndarray:
    arcs = existing.source.arcs
    if arcs is None or [*arcs.image_shape] != [*existing.provenance.of("arcs")["shape"]]:
        raise AtlasError(
            f"The map was made with an earlier {model} model, and its arc images are not at hand"
            " to be encoded again. Open it from its output folder."
        )
    log.info(f"The map was made with an earlier {model} model, so its arcs are encoded again.")
    pixels = arcs.pixels[arcs.rows_of(existing.columns["MemberId"])]
    return Encoder(EncoderSettings(model=model)).encode_pixels(pixels, False)["vectors"]


def encoder_of(provenance: Provenance) -> Encoder:
    """The model that made some latents, on the CPU, to decode a few of them."""
    used = provenance.of("latents")
    if "sha256" not in used:
        raise AtlasError("These vectors did not come from a network.")
    encoder = Encoder(EncoderSettings(model=used["model"], device="cpu"))
    if encoder.description["sha256"] != used["sha256"]:
        raise AtlasError(f"The model {used['model']} is no longer the one that made this map.")
    return encoder
