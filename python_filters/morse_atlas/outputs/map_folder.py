"""The output folder of a map: its data, its pictures and its view."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.fields.means import MEANS_FILE
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.tables import Columns
from morse_atlas.outputs.analyses import write_tables
from morse_atlas.outputs.folders import check_folder, results_folder
from morse_atlas.outputs.map_view import write_map_view
from morse_atlas.outputs.saved_maps import DATA_FILES, KIND, record_of, to_stored, write_data

_GROUP_TABLES = "groups", "distances", "separation"
GROUP_FILES = (*(f"{name}.csv" for name in _GROUP_TABLES), "groups.png")
FILES = (*DATA_FILES, *GROUP_FILES, MEANS_FILE, "scatter.png", "threshold.png", "view.pvsm")


def check_map_folder(folder: Path, inputs: Iterable[Path], has_groups: bool) -> None:
    check_folder(folder, KIND, FILES, inputs, unwritten=() if has_groups else GROUP_FILES)


def write_map_folder(
    folder: Path,
    scatter: Map,
    behind: Map | None,
    curve: Columns,
    groups: Groups | None,
    messages: Sequence[str],
) -> None:
    """behind: the map that these members were placed in. curve: the persistence curve."""
    record = record_of(scatter) | {"messages": messages}
    with results_folder(folder, record, FILES) as scratch, ThreadPoolExecutor() as pool:
        # Writing and compressing release the interpreter, so they go on beside the drawing.
        data = pool.submit(write_data, scratch, scatter)
        stored = pool.submit(to_stored, scatter, folder)
        _write_figures(scratch, scatter, behind, curve)
        if groups:
            write_tables(scratch, groups, _GROUP_TABLES)
            groups.plot(scratch / "groups.png", dpi=150)
        write_map_view(scratch / "view.pvsm", scatter, stored.result())
        data.result()


def _write_figures(folder: Path, scatter: Map, behind: Map | None, curve: Columns) -> None:
    # Matplotlib is slow to import, which here delays nothing else.
    from morse_atlas.figures.curves import curve_figure
    from morse_atlas.figures.maps import map_figure
    from morse_atlas.figures.style import save_figure

    save_figure(map_figure(scatter, behind), folder / "scatter.png")
    if curve:
        save_figure(curve_figure(curve, scatter.provenance), folder / "threshold.png")
