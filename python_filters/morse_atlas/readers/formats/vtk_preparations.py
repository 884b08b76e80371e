"""What some of VTK's readers need, lest they drop steps or end the process.

Each function takes a reader and `inform`, which lets that look at the file and returns the times
that it finds. It returns the times at which to read.
"""

import gzip
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.file_errors import check_count

Times = Sequence[Any]
Inform = Callable[[], Times]

_DISTINCT = "Give each a time of its own."


def _legacy(reader: Any, path: Path, _: FieldSettings, inform: Inform) -> Times:
    with path.open("rb") as file:  # VTK 9.7 makes up the rest of a text that ends within a word.
        is_text = [file.readline(1024) for _ in range(3)][2].strip().upper() == b"ASCII"
        if is_text and file.seek(-1, 2) > 0 and not file.read().isspace():
            reader.SetInputString(path.read_text("latin-1") + "\n")
            reader.ReadFromInputStringOn()
    return inform()


def _amr(reader: Any, _path: Path, _: FieldSettings, inform: Inform) -> Times:
    reader.SetMaximumLevelsToReadByDefault(0)  # That is all.
    return inform()


def _vtkhdf(reader: Any, path: Path, _: FieldSettings, inform: Inform) -> Times:
    times = inform()
    if not hasattr(reader, "GetNumberOfSteps"):  # Before VTK 9.3
        with require("h5py", "Reading VTKHDF with this VTK").File(path) as file:
            extent = file["VTKHDF"].attrs.get("WholeExtent", range(6))
            steps = len(file.get("VTKHDF/Steps/Values", [0]))
        if any(extent[k] == extent[k + 1] for k in (0, 2, 4)):
            raise AtlasError("This VTK cannot read a flat image. Use a newer one, or save a .vti.")
        check_count(steps, len(times), "steps", "Use VTK 9.3 or ParaView 5.12, or a newer one.")
    else:
        check_count(reader.GetNumberOfSteps(), len({*times}), "steps", _DISTINCT)
    return times


def _exodus(_reader: Any, path: Path, _: FieldSettings, inform: Inform) -> Times:
    times, counter = inform(), require("vtkmodules.vtkIOExodus", "Exodus").vtkExodusIIReader()
    counter.SetFileName(str(path))
    counter.UpdateInformation()  # The file of a restart may add to these steps.
    check_count(max(counter.GetNumberOfTimeSteps(), len(times)), len(times), "steps", _DISTINCT)
    return times


def _cgns(reader: Any, path: Path, settings: FieldSettings, inform: Inform) -> Times:
    if not reader.CanReadFile(str(path)):
        raise AtlasError("It is no whole CGNS file. Copy it again.")
    times, h5py = inform(), require("h5py", "Reading CGNS")

    def below(nodes: Any, label: bytes) -> list[Any]:
        return [own for node in nodes for own in node.values() if own.attrs.get("label") == label]

    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            for zone in below(below([file], b"CGNSBase_t"), b"Zone_t"):
                solutions = below([zone], b"FlowSolution_t")
                held = Counter(
                    (
                        array.name.rpartition("/")[2],
                        "GridLocation" in array.parent
                        and bytes(array.parent["GridLocation/ data"][()]),
                    )
                    for array in below(solutions, b"DataArray_t")
                )
                count = max(
                    (n for (name, _), n in held.items() if name.startswith(settings.array)),
                    default=1,
                )
                are_listed = any(
                    n.startswith("FlowSolution")
                    for own in below([zone], b"ZoneIterativeData_t")
                    for n in own
                )
                remedy = "List them in FlowSolutionPointers, each with its time."
                check_count(count, min(count, len(times)) if are_listed else 1, "solutions", remedy)
    return times


def _xdmf(reader: Any, path: Path, settings: FieldSettings, inform: Inform) -> Times:
    root = ElementTree.parse(path).getroot()
    includes = [node for node in root.iter() if node.tag.endswith("XInclude}include")]
    for other in (path.parent / node.attrib["href"] for node in includes if node.get("href")):
        ElementTree.parse(other)
    if any("https:" in node.tag for node in includes):  # As DOLFINx spells the namespace.
        for node in root.iter():
            node.tag = node.tag.replace("{https:", "{http:")
            if node.get("Format") in ("HDF", "Binary") and not node.get("Reference"):
                node.text = os.path.join(path.parent, (node.text or "").strip())  # noqa: PTH118
        reader.folder = TemporaryDirectory()  # It lasts as long as the reader.
        ElementTree.ElementTree(root).write(mended := Path(reader.folder.name, path.name))
        reader.SetFileName(str(mended))
    inform()
    # It would give a mesh that is only there to be included the arrays of its first step.
    grids = [*root.iter("Grid")]
    filled = {grid.get("Name") for grid in grids if grid.find(".//Attribute") is not None}
    for bare in {grid.get("Name") for grid in grids} - filled - {None} if filled else ():
        reader.SetGridStatus(bare, 0)
    # It fails on the vectors of a 2D grid, so it reads no array but the wanted ones.
    arrays = {node.get("Name", ""): node for node in root.iter("Attribute")}
    if settings.array in arrays or (arrays and not settings.array):
        kinds = {
            n: Candidate(1 + (a.get("Center", "Node") == "Node"), "Vector" in a.attrib.values())
            for n, a in arrays.items()
        }
        for name in arrays.keys() - chosen(kinds, settings) - {"vtkGhostType"}:
            reader.SetPointArrayStatus(name, 0)
    times = inform()
    steps = [len(g.findall("Grid")) for g in grids if g.get("CollectionType") == "Temporal"]
    check_count(max([len(times), *steps]), len(times), "steps", _DISTINCT)
    return times


def _openfoam(reader: Any, path: Path, settings: FieldSettings, inform: Inform) -> Times:
    """A field is read alone, at the times that hold it, from the parts if those have more."""

    def fields_of(case: Path) -> dict[str, dict[float, bytes]]:
        found: dict[str, dict[float, bytes]] = {}
        for folder in (own for own in case.glob("*") if re.fullmatch(r"-?\d[-+.e\d]*", own.name)):
            for file in filter(Path.is_file, [*folder.glob("*"), *folder.glob("*/*")]):
                with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as opened:
                    head = opened.read(4096)
                # Initial conditions that are uniform are no field.
                is_field = float(folder.name) or re.search(rb"internalField\s+nonuniform", head)
                if is_field and (kind := re.search(rb"class\s+vol(\w+)Field", head)):
                    found.setdefault(file.name.removesuffix(".gz"), {})[float(folder.name)] = kind[
                        1
                    ]
        return found

    whole, parts = fields_of(path.parent), fields_of(path.parent / "processor0")
    kinds = {n: Candidate(1, b"Vector" in own.values()) for n, own in (whole | parts).items()}
    if any(path.parent.glob("processors*")) and not any(map(any, whole.values())):
        raise AtlasError("Its results are collated. Run reconstructPar first.")
    names = chosen(kinds, settings)
    ours, theirs = (found.get(names[0], {}).keys() for found in (whole, parts))
    reader.SetCaseType(int(theirs <= ours))  # 1 is the reconstructed case.
    stated = ours if theirs <= ours else theirs
    check_count(len(ours - {0} | stated), len(stated), "steps", "Run reconstructPar for the rest.")
    times = [time for time in inform() if time in stated]
    reader.DisableAllCellArrays()
    reader.DisableAllPointArrays()
    for name in names:
        reader.SetCellArrayStatus(name, 1)
    check_count(len(stated), len(times), "steps", "Remove the times that have no mesh.")
    return times


PREPARATIONS = {
    "GenericDataObject": _legacy,
    "XMLUniformGridAMR": _amr,
    "HDF": _vtkhdf,
    "IOSS": _exodus,
    "CGNS": _cgns,
    "Xdmf": _xdmf,
    "POpenFOAM": _openfoam,
}
