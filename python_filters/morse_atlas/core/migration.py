"""All that brings what earlier releases stored into today's format. No other module knows them."""

import base64
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from itertools import combinations, permutations, product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from morse_atlas.core.members import STANDARD_ROLES, MemberTable, Role, with_independent_members
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.tables import Columns, table_from
from morse_atlas.core.version import FORMAT_VERSION

Record = Mapping[str, Any]

# Before format 4, NIfTI, MRC and a volume's z were read as they are stored. This marks such inputs.
MAY_BE_TURNED = "may_be_turned"

# Format 1 named each step after its filter's label, and declared no roles.
_FORMAT_1_STEPS = {
    "Field Collection Reader": "fields",
    "Arc Rasterizer": "arcs",
    "Latent Encoder": "latents",
    "Latent Projector": "map",
}
_FORMAT_1_MEASURES = ("Cells", "NoData", "ReconstructionError", "Period", "Phase", "X", "Y", "Z")
# Format 2 had one role, place, for runs and their parts, and told them apart by name.
_FORMAT_2_RUNS = re.compile(
    r"(run|sim|simulation|reali[sz]ation)[ _]?(id|no|number)?|member|ensemble|number", re.I
)
_FORMAT_2_ANGLES = ("phi", "theta")
# What earlier releases took for granted where a file is now refused, or read otherwise.
_ONCE_ASSUMED: list[dict[str, Any]] = [
    *({"flow_axes": axes} for axes in ("east-north", "grid")),
    {"spacing": (1, 1)},
    *({"axes": axes} for axes in ("yx", "tyx", "tzyx")),
]


def is_earlier(record: Record) -> bool:
    return bool(record.get("format_version", 1) < FORMAT_VERSION)


def provenance_and_roles(record: Record) -> tuple[Provenance, dict[str, Role]]:
    if (version := record.get("format_version", 1)) == 1:
        return _from_format_1(record.get("steps", {})), dict.fromkeys(_FORMAT_1_MEASURES, "measure")
    provenance, roles = Provenance(record["steps"], record["fingerprint"]), dict(record["roles"])
    if version == 2:
        if "draws" in provenance.of("arcs"):
            provenance = provenance.after("arcs", {"boundary_arcs": False})
        roles = _roles_from_format_2(roles, provenance)
    if "MemberId" in roles:  # With labels, format 3 took every member for a run.
        roles["MemberId"] = "identity"
    read, names = provenance.of("fields"), " ".join(provenance.of("fields").get("file_names", ()))
    if read.get("volumes") or re.search(r"(?i)\.(nii|mrc|map|rec)\b", names):
        provenance = provenance.after("fields", {MAY_BE_TURNED: True})
    if provenance.of("tracks").get("is_spherical"):
        provenance = provenance.after("fields", {"is_spherical": True})
    for step in provenance.steps.keys() & {"groups", "time", "tracks", "comparison"}:
        # The options were not kept apart from what was chosen. Only a command recorded `by`.
        if step != "comparison" or provenance.of(step).get("by"):
            provenance = provenance.after(step, {"options": provenance.of(step)})
    return provenance, roles


def _roles_from_format_2(stored: Mapping[str, str], provenance: Provenance) -> dict[str, Role]:
    files = provenance.of("fields").get("file_names", ())
    is_cinema = any(name.rstrip("/").endswith(".cdb") for name in files)
    roles: dict[str, Any] = dict(stored)
    for name, role in stored.items():
        if name == "Base" or (role in ("place", "label") and _FORMAT_2_RUNS.fullmatch(name)):
            roles[name] = "run"
        elif role == "place":
            is_parameter = is_cinema and name not in _FORMAT_2_ANGLES
            roles[name] = STANDARD_ROLES.get(name, "run" if is_parameter else "level")
    return with_independent_members(roles)


def _from_format_1(labelled: Mapping[str, Any]) -> Provenance:
    steps = {
        _FORMAT_1_STEPS.get(label, label.lower().replace(" ", "_")): dict(used)
        for label, used in labelled.items()
    }
    if "fields" in steps:
        steps["fields"]["periodic"] = "none"  # No arc crossed a seam.
    if "resolution" in (arcs := steps.get("arcs", {})):
        arcs["shape"] = [arcs["resolution_y"] or arcs["resolution"], arcs["resolution"]]
        if isinstance(arcs["threshold"], str):  # TTK's arcs, whose threshold is not known.
            arcs["threshold"] = None
    if judged := steps.get("persistence_barcode"):
        judged |= {"unresolved": {}, "sources": ["de-noised points"] * 3}
    return Provenance(steps)


def readings(used: Record) -> Iterator[dict[str, Any]]:
    """The settings with which a result's files may have been read, but for their labels."""
    for assumed in [{}, *_ONCE_ASSUMED * ("spacing" not in used)]:
        yield {**used, **assumed, "labels": ""}
    if used.get(MAY_BE_TURNED):
        flips = [axes for count in range(4) for axes in combinations(range(3), count)]
        for turn in product(permutations(range(3)), flips):
            yield {**used, "labels": "", "turn": turn}


def drawing_of_map(provenance: Provenance, columns: MemberTable) -> dict[str, Any]:
    """Further options under which new members are drawn like those of an earlier map."""
    if provenance.of("arcs").get("boundary_arcs") is False and "MaskedValue" in columns.named(
        "measure"
    ):
        # Format 2 searched for walls, and new members must lose the same ones.
        return {"mask_value": float(np.nanmedian(columns["MaskedValue"]))}
    return {}


def loadable_model(content: bytes, metadata: Record) -> bytes:
    """Format 1 names the Lanczos operator, which it never calls and an older torch lacks."""
    if metadata.get("format_version") != 1:
        return content
    mended = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(mended, "w") as new:
        for name in old.namelist():
            entry = old.read(name)
            if name.endswith(".py"):
                entry = entry.replace(b"_upsample_lanczos2d_aa", b"_upsample_bicubic2d_aa")
            new.writestr(name, entry)
    return mended.getvalue()


def has_retired_network(metadata: Record) -> bool:
    """Whether a model is a compact one of format 1, which runs but cannot be built again."""
    return metadata.get("format_version") == 1 and bool(metadata["any_size"])


def result_in_view(record: Record, arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The contents of the tracks, or of the de-noised cloud, that a view holds."""
    if "bars" in arrays:
        return {"own": _cloud(record, arrays)}
    own = {name: table_from(arrays, name) for name in ("points", "features", "events")}
    for size in own["points"].keys() & {"Area", "Volume"}:  # These were the whole cell's.
        own["points"][f"Cell{size}"] = own["points"][size]
    columns = MemberTable(table_from(arrays), provenance_and_roles(record)[1])
    return {"own": own | {"columns": columns}, "members": columns, "sample": record["sample"]}


def result_in_folder(folder: Path, record: Record) -> dict[str, Any]:
    """The contents of an analysis from its other files. Before format 4, none held it whole."""
    provenance = provenance_and_roles(record)[0]
    if (view := folder / "view.pvsm").name in record["files"]:
        lines = ElementTree.parse(view).iterfind(".//*[@name='Stored']/Element")
        packed = base64.b64decode("".join(line.attrib["value"] for line in lines))
        arrays = dict(np.load(io.BytesIO(packed)))
        contents = result_in_view(json.loads(arrays["record"].tobytes()), arrays)
        contents["own"] |= {name: _table(folder / f"{name}.csv") for name in ("angles", "loops")}
        return contents
    if provenance.of("time"):
        return {"own": _time_analysis(folder)}
    return {"own": _comparison(folder, provenance.of("comparison"), record["messages"])}


def _cloud(record: Record, arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    bars = table_from(arrays, "bars")
    return {
        "points": table_from(arrays),
        "barcode": bars if "PValue" in bars else {"PValue": np.nan * bars["Birth"]} | bars,
        "angles": {},
        "loops": {},
        "positions": arrays["positions"],
        "lines": [arrays[f"line{number}"] for number in range(record.get("lines", 0))],
        "data_positions": arrays["data_positions"],
        "data_angles": table_from(arrays, "data") if "data" in arrays else {},
    }


def _time_analysis(folder: Path) -> dict[str, Any]:
    names = "steps", "lags", "periods", "events"
    steps, lags, periods, events = (_table(folder / f"{name}.csv") for name in names)
    places = [*periods][1 : [*periods].index("Steps")]
    columns = MemberTable(steps, {name: STANDARD_ROLES.get(name, "run") for name in places})
    return {"columns": columns, "lags": lags, "periods": periods, "events": events}


def _comparison(folder: Path, used: Record, messages: list[str]) -> dict[str, Any]:
    with np.load(folder / "comparison.npz") as file:
        stored = dict(file)
    pixels, shape = _table(folder / "comparison.csv"), stored["Difference"].shape
    is_binary, said = "Arcs" not in pixels, " ".join(messages)
    sizes = [int(n.replace(",", "")) for n in re.findall(r", with ([\d,]+) members?\.", said)]
    untested = np.full(shape, np.nan) if "units" in used else None
    centres = np.stack([pixels[axis].reshape(shape) for axis in "XYZ"], -1)
    centres = centres if is_binary else centres[0]
    fields = np.array([stored["FieldA"], stored["FieldB"]]) if "FieldA" in stored else None
    return {
        "names": tuple(used["sides"]),
        "sizes": tuple(sizes) or (0, 0),
        "means": np.array([stored["MeanA"], stored["MeanB"]]),
        "p_values": stored.get("PValue", untested),
        "level": used["level"],
        "geometry": _geometry(centres, centres.shape[:-1] if fields is None else fields.shape[1:]),
        "is_binary": is_binary,
        "is_regression": not sizes,
        "field_means": fields,
    }


def _geometry(centres: np.ndarray, shape: tuple[int, ...]) -> Any:
    """The grid of this shape that covers the same domain as the pixels with these centres."""
    from scipy.interpolate import make_interp_spline

    from morse_atlas.core.fields.geometry import Geometry

    for axis, (pixels, samples) in enumerate(zip(centres.shape, shape, strict=False)):
        line = make_interp_spline((np.arange(pixels) + 0.5) / pixels, centres, 1, axis=axis)
        centres = line((np.arange(samples) + 0.5) / samples)
    if len(shape) == 2:
        return Geometry.through(centres)
    rise = centres[:, 0, 0] - centres[0, 0, 0]
    direction = rise[-1] / np.linalg.norm(rise[-1])
    return Geometry.through(centres[0]).extruded(rise @ direction, direction)


def _table(path: Path) -> Columns:
    import pandas

    if not path.exists():
        return {}
    read = pandas.read_csv(
        path, keep_default_na=False, na_values="nan", float_precision="round_trip"
    )
    numbers = read.select_dtypes("number")
    return {name: read[name].to_numpy(None if name in numbers else str) for name in read}
