"""The results of morse-atlas denoise, as text inside a state."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from morse_atlas.core.provenance import Provenance
from morse_atlas.core.records import from_record, to_record
from morse_atlas.core.tables import Columns, table_arrays, table_from
from morse_atlas.outputs.archives import pack, unpack

KIND = "Morse Atlas de-noising"


@dataclass(frozen=True)
class SavedCloud:
    """positions, data_positions: where the moved points and the input are drawn.

    data_columns: the angles of the input's drawn points; lines: where the loops are drawn.
    """

    columns: Columns
    positions: np.ndarray
    data_positions: np.ndarray
    bars: Columns
    picture: np.ndarray
    provenance: Provenance
    data_columns: Columns = field(default_factory=dict)
    lines: Sequence[np.ndarray] = ()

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
            table_from(arrays, "data") if "data" in arrays else {},
            [arrays[f"line{number}"] for number in range(record.get("lines", 0))],
        )

    @property
    def record(self) -> dict[str, Any]:
        return {"format": KIND} | to_record(self.provenance, {})

    def stored(self) -> list[str]:
        arrays = {
            "positions": self.positions,
            "data_positions": self.data_positions,
            "picture": np.frombuffer(self._png(), np.uint8),
        }
        arrays |= {f"line{number}": line for number, line in enumerate(self.lines)}
        arrays |= table_arrays(self.columns) | table_arrays(self.bars, "bars")
        arrays |= table_arrays(self.data_columns, "data")
        return pack(self.record | {"lines": len(self.lines)}, arrays)

    def _png(self) -> bytes:
        file = io.BytesIO()
        Image.fromarray(self.picture).save(file, "png")
        return file.getvalue()
