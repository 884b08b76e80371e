"""Parameters of making a map."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.models.settings import DeviceName
from morse_atlas.core.parameters import Settings, parameter, seed_parameter


@dataclass(frozen=True)
class ProjectionSettings(Settings):
    method: Literal["tsne", "pca", "umap"] = parameter(
        "tsne", "t-SNE and UMAP keep neighbours together; PCA keeps the main directions."
    )
    dimensions: int = parameter(2, "A flat map, or one in space.", minimum=2, maximum=3)
    perplexity: float = parameter(
        30,
        "About how many neighbours t-SNE attends to. It is lowered if there are too few members.",
        minimum=1,
        maximum=500,
        only_if=("method", "tsne"),
    )
    neighbours: int = parameter(
        15,
        "How many neighbours UMAP attends to.",
        minimum=2,
        maximum=500,
        only_if=("method", "umap"),
    )
    seed: int = seed_parameter("the layout")
    device: DeviceName = parameter(
        "auto", "Where t-SNE runs. Auto takes a CUDA GPU for thousands of members.", advanced=True
    )


@dataclass(frozen=True)
class ColumnSettings(Settings):
    columns: tuple[str, ...] = parameter(
        (),
        "The columns to project. With none, Latent, or else those that are not ids or labels.",
        advanced=True,
    )
