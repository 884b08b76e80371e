"""Latent Encoder."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.models.settings import EncoderSettings, ErrorSettings
from morse_atlas.filters.base import Filter, Input, Output


class LatentEncoder(Filter):
    """Turns each arc image into a latent vector, with a shipped or your own TorchScript model.

    The model pattern takes larger images, and draws them itself if the fields are upstream.
    """

    label = "Latent Encoder"
    step = "latents"
    inputs = (Input("Input", ("vtkImageData",), "The Images of Arc Rasterizer."),)
    outputs = (
        Output("Latents", "vtkTable", "Member columns, Latent and any ReconstructionError."),
    )
    settings = EncoderSettings, ErrorSettings

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.pipeline.steps import encode_arcs, redrawn_for
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.results import arcs_from

        arcs, settings = arcs_from(self.input()), self.settings_of(EncoderSettings)
        arcs = redrawn_for(settings.model, arcs)
        latents = encode_arcs(arcs, settings, self.settings_of(ErrorSettings).reconstruction_error)
        self.attach(latents)
        return [to_table(latents.columns.with_measures({"Latent": latents.vectors}))]
