"""The work of morse-atlas embed."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from morse_atlas.cli.inputs import INPUT_SETTINGS, collection_in
from morse_atlas.cli.options import settings_in
from morse_atlas.core.arcs.images import ArcImages, review, threshold_for
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.placement import placed_in
from morse_atlas.core.maps.plots import plot_curve, plot_map
from morse_atlas.core.maps.projection import make_map
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.measuring import measure, measure_on_cluster
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.reporting import log
from morse_atlas.readers.generated import is_generated
from morse_atlas.readers.results import check_folder, results_folder
from morse_atlas.readers.saved_maps import DATA_FILES, KIND, SavedMap, read_folder
from morse_atlas.views.saved_view import write_map_view

_FILES = (*DATA_FILES, "scatter.png", "threshold.png", "view.pvsm")


def embed(arguments: argparse.Namespace) -> None:
    earlier = read_folder(arguments.into) if arguments.into else None
    drawing, encoding = _settings_like(earlier, arguments)
    projection = settings_in(arguments, ProjectionSettings)
    collection = collection_in(arguments)
    encoder = Encoder(encoding)
    sha256 = encoder.description["sha256"]
    if earlier and sha256 != earlier.steps["Latent Encoder"]["sha256"]:
        raise AtlasError(f"{arguments.into} was made with another model. Give that one as --model.")
    check_folder(arguments.output, KIND, _FILES)

    threshold, curve = threshold_for(collection, drawing)
    if arguments.scheduler:
        measures = measure_on_cluster(
            arguments.scheduler, collection, drawing, threshold, encoding, sha256
        )
    else:
        measures = measure(collection, drawing, threshold, encoder)
    images, cells, latents, errors = measures
    arcs = ArcImages(images, cells, threshold, curve)
    review(arcs, collection, drawing)
    columns = (
        collection.columns
        | arcs.columns
        | ({} if errors is None else {"ReconstructionError": errors})
    )
    scatter = (
        placed_in(earlier.map, latents, columns)
        if earlier
        else make_map(latents, columns, projection)
    )

    steps = {
        "Field Collection Reader": _inputs_of(arguments),
        "Arc Rasterizer": drawing.as_dict() | {"threshold": threshold},
        "Latent Encoder": encoding.as_dict() | encoder.description | {"model": encoding.model},
        "Latent Projector": projection.as_dict() | scatter.report,
    }
    saved = SavedMap(scatter, images, steps)
    record = saved.record | {"messages": arguments.messages}
    with results_folder(arguments.output, record, _FILES) as folder:
        saved.write(folder)
        plot_map(folder / "scatter.png", scatter, earlier.map if earlier else None)
        if curve:
            plot_curve(folder / "threshold.png", curve)
        write_map_view(folder / "view.pvsm", saved)
    log.info(f"The map is in {arguments.output}. Explore it with morse-atlas open.")


def _settings_like(
    earlier: SavedMap | None, arguments: argparse.Namespace
) -> tuple[ArcSettings, EncoderSettings]:
    """Members can only be compared with an earlier map's if they are drawn and encoded alike."""
    given = vars(arguments)
    if earlier:
        if arguments.into.resolve() == arguments.output.resolve():
            raise AtlasError("The output would replace the map that --into names. Choose another.")
        given = (
            earlier.steps["Arc Rasterizer"]
            | {"model": earlier.steps["Latent Encoder"]["model"]}
            | given
        )
    encoding = settings_from(EncoderSettings, given)
    if Path(encoding.model).is_file():
        encoding = replace(encoding, model=str(Path(encoding.model).absolute()))
    return settings_from(ArcSettings, given), encoding


def _inputs_of(arguments: argparse.Namespace) -> dict[str, Any]:
    names = [
        n if is_generated(n) else str(Path(n).expanduser().absolute()) for n in arguments.inputs
    ]
    options = [settings_in(arguments, group).as_dict() for group in INPUT_SETTINGS]
    return {"file_names": names} | {name: value for part in options for name, value in part.items()}
