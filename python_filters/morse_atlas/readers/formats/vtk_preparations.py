"""What some of VTK's readers need, lest they drop steps or end the process.

Each function takes a reader and `inform`, which lets that look at the file and returns the times
that it finds. It returns the times at which to read.
"""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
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

ALL_ARRAYS = "*"
DISTINCT = "Give each a time of its own."
_TOPOLOGIES = re.compile(
    r"(?i)poly\w+|mixed|triangle|quadrilateral|tetrahedron|pyramid|wedge|hexahedron|[23]d\w+mesh"
    r"|edge_3|tri(angle)?_6|quad(rilateral)?_[89]|tet(rahedron)?_10|pyramid_13|wedge_1[58]"
    r"|hex(ahedron)?_2[047]"
)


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
    if not hasattr(reader, "GetNumberOfSteps"):  # Before VTK 9.3
        inform()
        with require("h5py", "Reading VTKHDF with this VTK").File(path) as file:
            check_count(len(file.get("VTKHDF/Steps/Values", [0])), 1, "steps", "Use a newer VTK.")
            extent = file["VTKHDF"].attrs.get("WholeExtent", range(6))
        if any(extent[k] == extent[k + 1] for k in (0, 2, 4)):
            raise AtlasError("This VTK cannot read a flat image. Use a newer one, or save a .vti.")
    return inform()


def _exodus(_reader: Any, path: Path, _: FieldSettings, inform: Inform) -> Times:
    times, counter = inform(), require("vtkmodules.vtkIOExodus", "Exodus").vtkExodusIIReader()
    counter.SetFileName(str(path))
    counter.UpdateInformation()  # The file of a restart may add to these steps.
    check_count(max(counter.GetNumberOfTimeSteps(), len(times)), len(times), "steps", DISTINCT)
    return times


def _cgns(reader: Any, path: Path, settings: FieldSettings, inform: Inform) -> Times:
    times, h5py = inform(), require("h5py", "Reading CGNS")

    def below(nodes: Any, label: bytes) -> list[Any]:
        return [own for node in nodes for own in node.values() if own.attrs.get("label") == label]

    with h5py.File(path) if h5py.is_hdf5(path) else nullcontext({}) as file:
        for zone in below(below([file], b"CGNSBase_t"), b"Zone_t"):
            held = Counter[tuple[str, bytes]]()
            for own in below([zone], b"FlowSolution_t"):
                place = bytes(own["GridLocation/ data"][()]) if "GridLocation" in own else b"Vertex"
                arrays = own.keys() - {"GridLocation", "Rind"}
                held.update((name, place) for name in arrays if name.startswith(settings.array))
            count, lists = max(held.values(), default=1), below([zone], b"ZoneIterativeData_t")
            read = len(times) if any("FlowSolution" in key for own in lists for key in own) else 1
            check_count(count, min(count, read), "solutions", "List them in FlowSolutionPointers.")
    return times


def _xdmf(reader: Any, path: Path, settings: FieldSettings, inform: Inform) -> Times:
    root = ElementTree.parse(path).getroot()
    for node in root.iter("Topology"):
        if not _TOPOLOGIES.fullmatch(kind := node.get("TopologyType", node.get("Type", "Mixed"))):
            raise AtlasError(f"VTK cannot read its cells, {kind}. Save the field on linear cells.")
    if any(node.tag.startswith("{https:") for node in root.iter()):  # DOLFINx's XInclude
        for node in root.iter():
            node.tag = node.tag.replace("{https:", "{http:")
            if node.get("Format") in ("HDF", "Binary") and not node.get("Reference"):
                node.text = str(path.parent / (node.text or "").strip())
        reader.folder = TemporaryDirectory()  # It lasts as long as the reader.
        ElementTree.ElementTree(root).write(mended := Path(reader.folder.name, path.name))
        reader.SetFileName(str(mended))
    inform()
    # It lends the first array to grids that lack it, and fails on the vectors of a 2D grid.
    arrays = {node.get("Name", ""): node.attrib.values() for node in root.iter("Attribute")}
    kinds = {n: Candidate(2 - ("Cell" in own), "Vector" in own) for n, own in arrays.items()}
    wanted = {*(chosen(kinds, settings) if kinds and settings.array in ("", *kinds) else kinds)}
    for name in kinds.keys() - wanted - {"vtkGhostType"}:
        reader.SetPointArrayStatus(name, 0)
    grids = [*root.iter("Grid")]
    filled = [g for g in grids if wanted & {node.get("Name") for node in g.iter("Attribute")}]
    bare = {g.get("Name") for g in grids if filled} - {g.get("Name") for g in filled}
    for name in map(reader.GetGridName, range(reader.GetNumberOfGrids())):
        reader.SetGridStatus(name, re.sub(r"\[\d+]$", "", name) not in bare)
    times = inform()
    steps = [len(g.findall("Grid")) for g in filled if g.get("CollectionType") == "Temporal"]
    check_count(max([len(times), *steps]), len(times), "steps", DISTINCT)
    if len(_times_of(g for g in root.findall("Domain/Grid") if g in filled)) > 1:
        raise AtlasError("Its grids have different times. Put them in a temporal collection.")
    lacking = _times_of(grids) - _times_of(filled or grids)
    return [time for time in times if time not in lacking] or times


def _times_of(grids: Iterable[ElementTree.Element]) -> set[float]:
    return {float(time.attrib["Value"]) for grid in grids for time in grid.findall("Time[@Value]")}


def _openfoam(reader: Any, path: Path, settings: FieldSettings, inform: Inform) -> Times:
    """A field is read alone, at the times that hold it, from the parts if those have more."""

    def fields_of(case: Path) -> dict[str, dict[float, bytes]]:
        found: dict[str, dict[float, bytes]] = defaultdict(dict)
        for folder in (own for own in case.glob("*") if re.fullmatch(r"-?\d[-+.e\d]*", own.name)):
            for file in filter(Path.is_file, [*folder.glob("*"), *folder.glob("*/*")]):
                with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as opened:
                    head = opened.read(4096)
                # Initial conditions that are uniform are no field.
                is_field = float(folder.name) or re.search(rb"internalField\s+nonuniform", head)
                if is_field and (kind := re.search(rb"class\s+vol(\w+)Field", head)):
                    found[file.name.removesuffix(".gz")][float(folder.name)] = kind[1]
        return found

    whole, parts = fields_of(path.parent), fields_of(path.parent / "processor0")
    kinds = {n: Candidate(1, b"Vector" in own.values()) for n, own in (whole | parts).items()}
    if any(path.parent.glob("processors*")) and not any(map(any, whole.values())):
        raise AtlasError("Its results are collated. Run reconstructPar first.")
    names = [*kinds] if settings.array == ALL_ARRAYS else chosen(kinds, settings)
    ours, theirs = (found[names[0]].keys() for found in (whole, parts))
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
