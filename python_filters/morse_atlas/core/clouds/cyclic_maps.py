"""The loops of a collection: its members' angles, as columns of its map."""

from dataclasses import replace
from functools import partial

from morse_atlas.core.clouds.denoising import denoised
from morse_atlas.core.clouds.point_tables import PointTable
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.core.clouds.studies import Study
from morse_atlas.core.maps.projection import Map


def with_angles(scatter: Map, group_by: str, settings: BarcodeSettings) -> Map:
    """The map with the columns Loop, Angle, Angle2..., by which it is then coloured."""
    table = PointTable({**scatter.columns, "Latent": scatter.latents}, ["Latent"])
    treat = partial(denoised, settings=DenoiseSettings(seed=settings.seed))
    study = Study.of(table, PointSettings(group_by=group_by), treat)
    barcodes = study.barcodes(settings)
    used = settings.as_dict() | {"group_by": group_by} | barcodes.findings
    return replace(
        scatter,
        columns=scatter.columns.with_measures(study.angles(barcodes).columns),
        provenance=scatter.provenance.after("persistence_barcode", used),
    )
