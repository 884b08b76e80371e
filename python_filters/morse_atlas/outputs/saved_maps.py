"""A finished map, as the data files of an output folder and as text inside a state."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.arcs.domains import cut_to
from morse_atlas.core.arcs.images import ArcImages, draw_members
from morse_atlas.core.arcs.levels import as_images, as_pixels
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.checksums import checksums_of
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.means import MEANS_FILE, Means
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.records import from_record, to_record
from morse_atlas.core.reporting import log, muted
from morse_atlas.core.tables import table_arrays, table_from
from morse_atlas.core.units import Units
from morse_atlas.core.vectors.axes import main_scores
from morse_atlas.outputs.archives import pack, unpack
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.outputs.folders import is_as_written, read_record
from morse_atlas.readers.fields import reopened, stored_means
from morse_atlas.readers.file_errors import errors_naming

KIND = "Morse Atlas map"
DATA_FILES = ("scatter.csv", "arcs.npy", "latent.npy", "members.npz")

# ParaView parses a state whole, so a large map's probability images are stored smaller in it.
_MAX_STORED_PIXELS = 2**25
_MAX_HALVINGS = 2
_MAX_STORED_NUMBERS = 2048
_MEMBERS_PER_WRITE = 32
_MEMBERS_REDRAWN = 16
_ROUNDING_SHARE = 0.05


def record_of(scatter: Map) -> dict[str, Any]:
    units = {"units": Units.of(scatter.provenance).by_column(scatter.columns)}
    return {"format": KIND} | to_record(scatter.provenance, scatter.columns.roles) | units


def write_data(folder: Path, scatter: Map) -> None:
    write_table(folder / "scatter.csv", scatter.columns)
    _write_images(folder / "arcs.npy", scatter.arcs.pixels)
    np.save(folder / "latent.npy", scatter.latents)
    np.savez(folder / "members.npz", **_member_arrays(scatter))
    if scatter.arcs.subtracted:
        np.savez(folder / MEANS_FILE, **scatter.arcs.subtracted.as_arrays())


def read_folder(folder: Path | str) -> Map:
    """The map in an output folder of any release, without its fields."""
    folder = Path(folder).expanduser()
    record = read_record(folder, KIND)
    arrays: dict[str, np.ndarray] = {}
    for name, key in ("arcs.npy", "pixels"), ("latent.npy", "latents"), ("members.npz", ""):
        with errors_naming(path := folder / name):
            if not is_as_written(path, record):
                raise AtlasError("It has changed since the map was made. Run embed again.")
            loaded = np.load(path, mmap_mode="r")
            if key == "pixels":
                loaded = as_pixels(loaded, loaded.ndim == 1 + _dimensions(record))
            arrays |= {key: np.array(loaded)} if key else dict(loaded)
    return _assembled(
        record, arrays, stored_means(folder) if MEANS_FILE in record.get("files", ()) else None
    )


def to_stored(scatter: Map, folder: Path | None = None) -> list[str]:
    """Latents are rounded to 16 bits, which is plenty to explore by.

    folder: where the same map is being saved whole, for images that have to be stored smaller.
    """
    pixels, latents = scatter.arcs.pixels, scatter.latents
    if is_smaller := latents.size > _MAX_STORED_PIXELS and latents.shape[1] > _MAX_STORED_NUMBERS:
        latents = main_scores(latents)  # Of the model fields, with a number for each pixel.
    scale = np.abs(latents).max() or np.float32(1)
    arrays = {"latents": (latents / scale).astype(np.float16), "scale": scale}
    record = record_of(scatter)
    if scatter.arcs.is_binary:
        arrays |= {"bits": np.packbits(pixels), "shape": pixels[:, 0].shape}
    else:
        arrays["pixels"] = _fitted(pixels)
        is_smaller |= arrays["pixels"].shape != pixels.shape
    if folder and (is_smaller or scatter.arcs.subtracted):
        record["folder"] = str(folder.absolute())
    return pack(record, arrays | _member_arrays(scatter))


def from_stored(lines: Sequence[str]) -> Map:
    record, arrays = unpack(lines, KIND)
    if "bits" in arrays:
        shape = arrays["shape"]
        arrays["pixels"] = as_pixels(
            np.unpackbits(arrays["bits"], count=shape.prod()).reshape(shape), True
        )
    arrays["latents"] = arrays["latents"].astype(np.float32) * arrays["scale"]
    stored = _assembled(record, arrays)
    if "folder" in record:
        with suppress(AtlasError):
            if (whole := read_folder(record["folder"])).provenance == stored.provenance:
                return whole
        log.info("The view has left its folder, so it shows only what it holds itself.")
    return stored


def with_fields(scatter: Map) -> Map:
    """A saved map with its inputs, opened again from where they were, if that can be done."""
    if "file_names" not in (used := scatter.provenance.of("fields")):
        return scatter
    cut = partial(cut_to, scatter.provenance.of("arcs").get("domain"))
    checksums = scatter.arcs.checksums

    def are_the_same(fields: Collection) -> bool:
        return checksums is None or checksums_of(cut(fields).read(slice(1)))[0] == checksums[0]

    try:
        with muted():
            fields = cut(reopened(used, scatter.columns, are_the_same, scatter.arcs.subtracted))
            if checksums is None:
                _check_by_drawing(fields, scatter.arcs)
    except AtlasError as error:
        log.warning(f"The map opens without its fields. {error}")
        return scatter
    return replace(
        scatter, source=replace(scatter.source, arcs=replace(scatter.arcs, fields=fields))
    )


def latents_of(scatter: Map) -> Latents:
    """What analyses take of a map: its latents, with all its columns and its provenance."""
    return replace(scatter.source, columns=scatter.columns, provenance=scatter.provenance)


def _dimensions(record: dict[str, Any]) -> int:
    return from_record(record)[0].of("arcs").get("dimensions", 2)


def _check_by_drawing(fields: Collection, arcs: ArcImages) -> None:
    """Format 1 kept no checksums, so some members are drawn again and compared."""
    rows = np.unique(np.linspace(0, len(arcs) - 1, _MEMBERS_REDRAWN, dtype=int))
    settings = settings_from(ArcSettings, {**arcs.provenance.of("arcs")})
    now, then = draw_members(fields.take(rows), settings)["pixels"], arcs.pixels[rows]
    # Generated and computed fields round otherwise on another machine, which moves a few pixels.
    if np.any((now != then).sum(axis=(1, 2, 3)) > _ROUNDING_SHARE * (then > 0).sum(axis=(1, 2, 3))):
        raise AtlasError(
            "The input has changed since this map was made, or is now read otherwise. Map it again."
        )


def _member_arrays(scatter: Map) -> dict[str, Any]:
    checksums = scatter.arcs.checksums
    return table_arrays(scatter.columns) | ({} if checksums is None else {"checksums": checksums})


def _assembled(
    record: dict[str, Any], arrays: dict[str, np.ndarray], means: Means | None = None
) -> Map:
    provenance, roles = from_record(record)
    columns = MemberTable(table_from(arrays), roles)
    arcs = ArcImages(arrays["pixels"], columns, provenance, None, arrays.get("checksums"), means)
    return Map(columns, Latents(arrays["latents"], columns, provenance, arcs), provenance)


def _write_images(path: Path, pixels: np.ndarray) -> None:
    """In parts, since probabilities as floats are four times the size of their pixels."""
    header = np.lib.format.header_data_from_array_1_0(as_images(pixels[:1]))
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, header | {"shape": (len(pixels), *header["shape"][1:])}
        )
        for start in range(0, len(pixels), _MEMBERS_PER_WRITE):
            file.write(
                np.ascontiguousarray(as_images(pixels[start : start + _MEMBERS_PER_WRITE])).data
            )


def _fitted(pixels: np.ndarray) -> np.ndarray:
    for _ in range(_MAX_HALVINGS):
        if pixels.size > _MAX_STORED_PIXELS and min(pixels.shape[2:]) > 1:
            parts = np.split(pixels, range(_MEMBERS_PER_WRITE, len(pixels), _MEMBERS_PER_WRITE))
            pixels = np.concatenate([*map(_halved, parts)])
    return pixels


def _halved(pixels: np.ndarray) -> np.ndarray:
    for axis in range(2, pixels.ndim):
        along = np.moveaxis(pixels, axis, 0)
        low, high = along[:-1:2].astype(np.uint16), along[1::2]
        pixels = np.moveaxis((low + high + 1) >> 1, 0, axis)
    return pixels.astype(np.uint8)
