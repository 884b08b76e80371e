"""Latent Encoder."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.models.settings import EncoderSettings, ErrorSettings
from morse_atlas.filters.base import Filter, Input, Output


class LatentEncoder(Filter):
    """Turns each arc image into a latent vector, with a shipped or your own TorchScript model."""

    label = "Latent Encoder"
    inputs = (Input("Input", ("vtkImageData",), "The Images of Arc Rasterizer."),)
    outputs = (Output("Latents", "vtkTable", "Member columns, Latent and ReconstructionError."),)
    settings = EncoderSettings, ErrorSettings

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.models.encoding import Encoder
        from morse_atlas.filters.convert import to_table
        from morse_atlas.readers.arc_stacks import arc_stack_of

        images, columns = arc_stack_of(self.input())
        encoder = Encoder(self.settings_of(EncoderSettings))
        if self.settings_of(ErrorSettings).reconstruction_error:
            latents, errors = encoder.encode_with_error(images)
        else:
            latents, errors = encoder.encode(images), None
        self.chosen |= encoder.description
        self.attachments |= {"images": (images, columns), "encoder": encoder}
        judged = {} if errors is None else {"ReconstructionError": errors}
        return [to_table(columns | {"Latent": latents} | judged)]
