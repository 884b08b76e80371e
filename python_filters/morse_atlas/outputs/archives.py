"""Tables and arrays in NumPy's archives, as files and as text inside a state."""

import base64
import io
import json
import zipfile
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from morse_atlas.core.records import to_json
from morse_atlas.core.tables import Columns
from morse_atlas.outputs.folders import check_record

_CHUNK = 3 * 2**14  # A multiple of 3, so that the lines join into one base64 text.


def table_arrays(columns: Columns, name: str = "columns") -> dict[str, np.ndarray]:
    """A table as arrays for `np.savez`, whose keys cannot be just any text."""
    return {name: np.array([*columns], str)} | {
        f"{name}_{k}": c for k, c in enumerate(columns.values())
    }


def table_from(arrays: dict[str, np.ndarray], name: str = "columns") -> Columns:
    return {str(column): arrays[f"{name}_{k}"] for k, column in enumerate(arrays[name])}


def pack(record: dict[str, Any], arrays: dict[str, Any]) -> list[str]:
    """As lines of text for a filter's Stored property."""
    packed = io.BytesIO()
    arrays = arrays | {"record": np.frombuffer(to_json(record).encode(), np.uint8)}
    # np.savez_compressed has no quick level.
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in arrays.items():
            is_dense = np.asarray(values).dtype == np.float16  # Latents hardly shrink, and slowly.
            archive.compression = zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, values, allow_pickle=False)
    packed.seek(0)
    return [base64.b64encode(line).decode() for line in iter(partial(packed.read, _CHUNK), b"")]


def unpack(lines: Sequence[str], kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    arrays = dict(np.load(io.BytesIO(base64.b64decode("".join(lines))), allow_pickle=False))
    return check_record(json.loads(arrays.pop("record").tobytes()), kind), arrays
