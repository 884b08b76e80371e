"""Imports point one way, between the layers and between the folders of the core."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "python_filters/morse_atlas"

# From the lowest to the highest.
LAYERS = [
    "core",
    "readers",
    "figures",
    "outputs",
    "analyses",
    "report",
    "api",
    "filters",
    "views",
    "plugin",
    "cli",
]
CORE = [
    "vectors",
    "time",
    "morse",
    "fields",
    "generators",
    "arcs",
    "models",
    "maps",
    "features",
    "analysis",
    "prediction",
    "findings",
    "clouds",
    "pipeline",
]
MAY_USE = {
    "vtk": set(),
    "vtkmodules": {"readers", "filters", "views", "plugin"},
    "paraview": {"views", "plugin"},
}


def imported_by(path):
    """Every import, also those inside functions and those for type checkers."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(("folder", "order"), [("", LAYERS), ("core/", CORE)])
def test_a_folder_imports_only_those_below_it(folder, order):
    assert {path.parent.name for path in PACKAGE.glob(f"{folder}*/__init__.py")} == {*order}
    prefix = "morse_atlas." + folder.replace("/", ".")
    for height, name in enumerate(order):
        above = tuple(f"{prefix}{other}." for other in order[height + 1 :])
        for path in (PACKAGE / folder / name).rglob("*.py"):
            assert not [used for used in imported_by(path) if used.startswith(above)], path


def test_only_some_layers_use_vtk():
    for path in PACKAGE.glob("*/**/*.py"):
        for library in {name.split(".")[0] for name in imported_by(path)} & MAY_USE.keys():
            assert path.relative_to(PACKAGE).parts[0] in MAY_USE[library], path


def test_the_api_has_no_cycle():
    modules = {path.stem: {*imported_by(path)} for path in PACKAGE.glob("api/*.py")}
    inside = "morse_atlas.api."
    uses = {m: {n.split(".")[2] for n in used if inside in n} for m, used in modules.items()}
    assert {*TopologicalSorter(uses).static_order()} == modules.keys()


def test_loading_the_plugin_imports_no_heavy_library(pvpython):
    heavy = "{'torch', 'numba', 'sklearn', 'scipy', 'bokeh'}"
    assert (
        "set()" in pvpython(f"import sys; ArcRasterizer; print({heavy} & {{*sys.modules}})").stdout
    )
