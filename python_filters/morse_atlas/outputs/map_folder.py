"""The output folder of a map: its data, its pictures and its view."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from matplotlib.figure import Figure

from morse_atlas.core.maps.projection import Map
from morse_atlas.figures.maps import map_figure
from morse_atlas.figures.style import save_figure
from morse_atlas.outputs.folders import check_folder, results_folder
from morse_atlas.outputs.map_view import write_map_view
from morse_atlas.outputs.saved_maps import DATA_FILES, KIND, record_of, to_stored, write_data

FILES = (*DATA_FILES, "scatter.png", "threshold.png", "view.pvsm")


def check_map_folder(folder: Path, inputs: Iterable[Path]) -> None:
    check_folder(folder, KIND, FILES, inputs)


def write_map_folder(
    folder: Path, scatter: Map, behind: Map | None, curve: Figure | None, messages: Sequence[str]
) -> None:
    """behind: the map that these members were placed in. curve: the persistence curve, if any."""
    with results_folder(folder, record_of(scatter) | {"messages": messages}, FILES) as scratch:
        # Writing and compressing release the interpreter, so they go on beside the drawing.
        with ThreadPoolExecutor() as pool:
            data, stored = (
                pool.submit(write_data, scratch, scatter),
                pool.submit(to_stored, scatter, folder),
            )
            save_figure(map_figure(scatter, behind), scratch / "scatter.png")
            if curve:
                save_figure(curve, scratch / "threshold.png")
            write_map_view(scratch / "view.pvsm", scatter, stored.result())
            data.result()
