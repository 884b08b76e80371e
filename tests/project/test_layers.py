"""Imports point one way."""

import ast

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "python_filters/morse_atlas"

MAY_IMPORT = {
    "core": set(),
    "readers": {"core", "vtkmodules"},
    "figures": {"core"},
    "outputs": {"core", "readers", "figures"},
    "report": {"core", "readers", "figures", "outputs"},
    "api": {"core", "readers", "figures", "outputs", "report"},
    "filters": {"core", "readers", "figures", "outputs", "report", "vtkmodules"},
    "views": {"core", "readers", "figures", "outputs", "vtkmodules", "paraview"},
    "plugin": {"core", "readers", "figures", "filters", "views", "vtkmodules", "paraview"},
    "cli": {"core", "readers", "figures", "outputs", "report", "api", "views"},
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == MAY_IMPORT.keys()


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    guarded = {*MAY_IMPORT, "vtk", "vtkmodules", "paraview"} - {layer}
    for path in (PACKAGE / layer).rglob("*.py"):
        used = {name.removeprefix("morse_atlas.").split(".")[0] for name in imported_by(path)}
        assert used & guarded <= MAY_IMPORT[layer], path


def test_loading_the_plugin_imports_no_heavy_library(pvpython):
    heavy = "{'torch', 'numba', 'sklearn', 'scipy', 'bokeh'}"
    assert (
        "set()" in pvpython(f"import sys; ArcRasterizer; print({heavy} & {{*sys.modules}})").stdout
    )
