"""A finished map, as an output folder and as text inside a state."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.settings import CropSettings, FieldSettings, LabelSettings
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.reporting import muted
from morse_atlas.readers import results
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.csv_writer import write_table
from morse_atlas.readers.fields import open_inputs, prepared
from morse_atlas.readers.formats.numpy_files import mapped, npz_arrays

KIND = "Morse Atlas map"
DATA_FILES = ("scatter.csv", "arcs.npy", "latent.npy", "members.npz")


@dataclass(frozen=True)
class SavedMap:
    """steps: the settings and choices of each step, under its filter's label."""

    map: Map
    images: np.ndarray
    steps: dict[str, dict[str, Any]]

    def fields(self) -> Collection:
        """The inputs, opened again from where they were."""
        used = self.steps["Field Collection Reader"]
        settings = settings_from(FieldSettings, used)
        with muted():
            whole = open_inputs(used["file_names"], settings)
            fields = prepared(whole, settings, settings_from(CropSettings, used), LabelSettings())
        if len(fields) != len(self.images):
            raise AtlasError("The input files have changed since this map was made.")
        return fields

    @property
    def record(self) -> dict[str, Any]:
        return results.new_record(KIND, self.steps)

    def write(self, folder: Path) -> None:
        write_table(folder / "scatter.csv", self.map.columns)
        np.save(folder / "arcs.npy", self.images)
        np.save(folder / "latent.npy", self.map.latents)
        np.savez(folder / "members.npz", **results.table_arrays(self.map.columns))

    def stored(self) -> list[str]:
        """Latents are rounded to 16 bits, which is plenty to explore by."""
        scale = np.abs(self.map.latents).max() or np.float32(1)
        arrays = {
            "latents": (self.map.latents / scale).astype(np.float16),
            "scale": scale,
            "bits": np.packbits(self.images),
            "shape": self.images.shape,
        }
        return results.pack(self.record, arrays | results.table_arrays(self.map.columns))


def _assembled(
    record: dict[str, Any], images: np.ndarray, arrays: dict[str, np.ndarray]
) -> SavedMap:
    steps = record["steps"]
    scatter = Map(arrays["latents"], results.table_from(arrays), steps["Latent Projector"])
    return SavedMap(scatter, images, steps)


def from_stored(lines: Sequence[str]) -> SavedMap:
    record, arrays = results.unpack(lines, KIND)
    images = np.unpackbits(arrays["bits"], count=arrays["shape"].prod()).reshape(arrays["shape"])
    latents = arrays["latents"].astype(np.float32) * arrays["scale"]
    return _assembled(record, images, arrays | {"latents": latents})


def read_folder(folder: Path | str) -> SavedMap:
    folder = Path(folder).expanduser()
    with blaming(folder / results.RECORD):
        record = results.check_record(json.loads((folder / results.RECORD).read_bytes()), KIND)
    arrays: dict[str, np.ndarray] = {}
    for name in ("arcs.npy", "latent.npy", "members.npz"):
        with blaming(path := folder / name):
            arrays |= npz_arrays(path) if name == "members.npz" else {name: np.array(mapped(path))}
    return _assembled(record, arrays["arcs.npy"], arrays | {"latents": arrays["latent.npy"]})
