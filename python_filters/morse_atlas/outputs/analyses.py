"""The output folders of a comparison and of a time analysis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from morse_atlas.core.analysis.comparison import Comparison, compare_members
from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings
from morse_atlas.core.analysis.sides import sides_by
from morse_atlas.core.analysis.time_series import TimeAnalysis
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.parameters import AUTO, settings_from
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record, to_record
from morse_atlas.core.reporting import muted
from morse_atlas.core.tables import Columns
from morse_atlas.figures.style import FORMATS
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.outputs.folders import check_folder, read_record, results_folder
from morse_atlas.readers.file_errors import errors_naming


@dataclass(frozen=True)
class Folder:
    """A kind of output folder, with its data files and the stem of its figure's name."""

    kind: str
    data_files: tuple[str, ...]
    figure: str

    @property
    def files(self) -> list[str]:
        return [*self.data_files, *(self.figure + suffix for suffix in FORMATS)]

    def check(self, path: Path, inputs: Sequence[Path] = ()) -> None:
        check_folder(path, self.kind, self.files, inputs)

    @contextmanager
    def written(
        self, path: Path, provenance: Provenance, messages: Sequence[str]
    ) -> Iterator[Path]:
        record = {"format": self.kind, **to_record(provenance, {}), "messages": messages}
        with results_folder(path, record, self.files) as scratch:
            yield scratch


COMPARISON = Folder("Morse Atlas comparison", ("comparison.csv", "comparison.npz"), "comparison")
TIME = Folder(
    "Morse Atlas time analysis", ("steps.csv", "lags.csv", "periods.csv", "events.csv"), "time"
)


def write_comparison(folder: Path, found: Comparison) -> None:
    write_table(folder / "comparison.csv", _pixel_table(found))
    np.savez_compressed(folder / "comparison.npz", **found.images, **found.fields)


def read_comparison(folder: Path, scatter: Map) -> Comparison:
    """The test's outcome is read. The means, and where they lie, come from the map again."""
    provenance = from_record(read_record(folder, COMPARISON.kind))[0]
    used = {**provenance.of("comparison"), "level": AUTO}
    choice, test = settings_from(SideSettings, used), settings_from(PermutationSettings, used)
    with errors_naming(path := folder / "comparison.npz"), np.load(path) as file:
        stored = dict(file)
    with errors_naming(folder), muted():
        sides = sides_by(scatter.columns, choice)
        untested = replace(sides, from_images=True)
        found = compare_members(scatter.arcs, scatter.columns, untested, test, choice.runs)
        then, now = stored["Difference"], found.difference
        if then.shape != now.shape or not np.allclose(then, now, atol=1e-4):
            raise AtlasError("It is not a comparison of this map. Run compare again.")
    p_values = None if sides.from_images else stored.get("PValue", np.full(now.shape, np.nan))
    level = provenance.of("comparison")["level"]
    return replace(found, p_values=p_values, level=level, provenance=provenance)


def write_time_analysis(folder: Path, found: TimeAnalysis) -> None:
    tables = found.columns, found.lags, found.periods, found.events
    for name, table in zip(TIME.data_files, tables, strict=True):
        if table:
            write_table(folder / name, table)


def _pixel_table(found: Comparison) -> Columns:
    """A row for each pixel of each channel, at its place in the world."""
    shape = found.difference.shape
    centres = found.geometry.pixel_centres(
        found.by_channel(found.difference).shape[1:], found.is_binary
    )
    places = np.moveaxis(found.geometry.points(*np.ix_(*centres)), -1, 0)
    table = dict(zip("XYZ", places, strict=True))
    if not found.is_binary:
        table["Arcs"] = np.array(["descending", "ascending"]).reshape(2, *[1] * len(centres))
    return {name: np.broadcast_to(v, shape).ravel() for name, v in (table | found.images).items()}
