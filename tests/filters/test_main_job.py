"""The filters as plain VTK algorithms, which runs on any VTK, with or without ParaView."""

import numpy as np
import pytest
from vtkmodules.vtkFiltersSources import vtkSelectionSource

import morse_atlas as ma
from morse_atlas.filters.arc_rasterizer import ArcRasterizer
from morse_atlas.filters.field_collections import FieldCollection, FieldCollectionReader
from morse_atlas.filters.latent_encoder import LatentEncoder
from morse_atlas.filters.latent_inspector import LatentInspector
from morse_atlas.filters.latent_projector import LatentProjector
from morse_atlas.readers.arc_stacks import arc_stack_of
from morse_atlas.readers.formats.vtk_files import read_vtk
from morse_atlas.readers.vtk_data import rows_of
from tests.support import blocks, connected, grid, result, smooth_fields, write_vtk

FIELDS = smooth_fields(8, 30, 60)


@pytest.fixture(params=["volume", "blocks", "files"])
def crops(request, tmp_path):
    if request.param == "files":
        for step, field in enumerate(FIELDS):
            write_vtk(tmp_path / f"step{step}.vti", grid(field))
        return connected(FieldCollectionReader(), FileNames=str(tmp_path), Crop=30)
    data = grid(FIELDS) if request.param == "volume" else blocks(*map(grid, FIELDS))
    return connected(FieldCollection(), data, Crop=30)


def test_from_fields_to_the_gallery(crops):
    arcs = connected(ArcRasterizer(), crops, ThresholdMode="Absolute", Threshold=0.05)
    scatter = connected(LatentProjector(), connected(LatentEncoder(), arcs), Method="pca")
    inspector, chosen = connected(LatentInspector(), scatter, port=1), vtkSelectionSource()
    chosen.SetFieldType(1)
    chosen.AddID(-1, 11)
    inspector.SetInputConnection(2, chosen.GetOutputPort())

    images = ma.arc_images([half for f in FIELDS for half in np.hsplit(f, 2)], threshold=0.05)
    assert np.array_equal(arc_stack_of(result(arcs))[0], images)
    assert np.allclose(
        rows_of(result(scatter))["X"], ma.project(ma.encode(images), method="pca")[:, 0], atol=1e-3
    )
    assert rows_of(result(inspector, 5))["CropX"].tolist() == [30]
    assert np.array_equal(
        rows_of(result(inspector, 6).GetBlock(0))["Field"], FIELDS[5, :, 30:].ravel()
    )


@pytest.mark.parametrize(
    ("properties", "options"),
    [
        ({}, {}),
        ({"ThresholdMode": "Absolute"}, {"threshold": 0}),
        ({"ThresholdMode": "Relative"}, {"relative_threshold": 0.05}),
        ({"ThresholdMode": "Relative", "RelativeThreshold": 0.3}, {"relative_threshold": 0.3}),
        ({"MaskValueMode": "Value", "MaskValue": -1}, {"mask_value": -1}),
        ({"Periodic": "x"}, {"periodic": "x"}),
    ],
)
def test_each_mode_draws_what_the_function_does(properties, options):
    fields = np.maximum(FIELDS / FIELDS.std(), -1)
    arcs = connected(ArcRasterizer(), grid(fields), **properties)
    assert np.array_equal(arc_stack_of(result(arcs))[0], ma.arc_images(fields, **options))
    assert np.all(np.diff(rows_of(result(arcs, 1))["Pairs"]) <= 0)


def test_the_usual_threshold_follows_the_range_and_no_fill_value():
    field = np.linspace(0, 200, 1800).reshape(30, 60)
    field[:20] = 1e20
    assert connected(ArcRasterizer(), grid(field)).usual_threshold() == pytest.approx(3.3)


def test_separatrices_in_world_units(data):
    folder, arcs = data / "ttk_1.2_output", ArcRasterizer()
    arcs.SetInputDataObject(0, read_vtk(folder / "flow_world_units.t0.vtp"))
    arcs.SetInputDataObject(1, read_vtk(field := folder / "flow_world_units.field.vti"))
    assert np.array_equal(
        arc_stack_of(result(arcs))[0], ma.arc_images(ma.read_fields(field), threshold=0)
    )


def test_a_failure_empties_the_output_until_it_is_mended(crops, one_error):
    arcs = connected(ArcRasterizer(), crops)
    assert result(arcs).GetDimensions() == (64, 64, 16)
    crops.SetArray("speed")
    assert not result(arcs).GetNumberOfPoints() and "no array 'speed'" in one_error()
    crops.SetArray("f")
    assert result(arcs).GetDimensions() == (64, 64, 16)
