"""The output folder of a map: its data, its pictures and its view."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.tables import Columns
from morse_atlas.figures.maps import plot_curve, plot_map
from morse_atlas.outputs.folders import check_folder, results_folder
from morse_atlas.outputs.map_view import write_map_view
from morse_atlas.outputs.saved_maps import DATA_FILES, KIND, record_of, to_stored, write_data

FILES = (*DATA_FILES, "scatter.png", "threshold.png", "view.pvsm")


def check_map_folder(folder: Path, inputs: Iterable[Path]) -> None:
    check_folder(folder, KIND, FILES, inputs)


def write_map_folder(
    folder: Path, scatter: Map, behind: Map | None, curve: Columns, messages: Sequence[str]
) -> None:
    """behind: the map that these members were placed in. curve: the persistence curve, if any."""
    with results_folder(folder, record_of(scatter) | {"messages": messages}, FILES) as scratch:
        write_data(scratch, scatter)
        plot_map(scratch / "scatter.png", scatter, behind)
        if curve:
            plot_curve(scratch / "threshold.png", curve)
        write_map_view(scratch / "view.pvsm", scatter, to_stored(scatter, folder))
