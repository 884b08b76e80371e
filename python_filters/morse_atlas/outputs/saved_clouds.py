"""The results of morse-atlas denoise, as files and as text inside a state."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record, to_record
from morse_atlas.core.tables import Columns
from morse_atlas.outputs.archives import pack, table_arrays, table_from, unpack
from morse_atlas.outputs.csv_tables import write_table

KIND = "Morse Atlas de-noising"
DATA_FILES = ("points.csv", "barcode.csv", "barcode.png")


@dataclass(frozen=True)
class SavedCloud:
    """positions, data_positions: where the moved points and the input are drawn."""

    columns: Columns
    positions: np.ndarray
    data_positions: np.ndarray
    bars: Columns
    picture: np.ndarray
    provenance: Provenance

    @classmethod
    def from_stored(cls, lines: Sequence[str]) -> "SavedCloud":
        record, arrays = unpack(lines, KIND)
        return cls(
            table_from(arrays),
            arrays["positions"],
            arrays["data_positions"],
            table_from(arrays, "bars"),
            np.array(Image.open(io.BytesIO(arrays["picture"].tobytes()))),
            from_record(record)[0],
        )

    @property
    def record(self) -> dict[str, Any]:
        return {"format": KIND} | to_record(self.provenance, {})

    def write(self, folder: Path) -> None:
        points, bars, picture = (folder / name for name in DATA_FILES)
        write_table(points, self.columns)
        write_table(bars, self.bars)
        picture.write_bytes(self._png())

    def stored(self) -> list[str]:
        arrays = {
            "positions": self.positions,
            "data_positions": self.data_positions,
            "picture": np.frombuffer(self._png(), np.uint8),
        }
        return pack(
            self.record, arrays | table_arrays(self.columns) | table_arrays(self.bars, "bars")
        )

    def _png(self) -> bytes:
        file = io.BytesIO()
        Image.fromarray(self.picture).save(file, "png")
        return file.getvalue()
