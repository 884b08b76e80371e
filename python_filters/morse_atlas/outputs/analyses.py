"""The output folders of a comparison and of a time analysis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morse_atlas.core.analysis.comparison import Comparison
from morse_atlas.core.analysis.time_series import TimeAnalysis
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import to_record
from morse_atlas.core.tables import Columns
from morse_atlas.figures.style import FORMATS
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.outputs.folders import check_folder, results_folder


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
