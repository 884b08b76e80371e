"""Volumes, anomalies and the baseline, through the filters."""

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.readers.vtk_data import columns_of, points_of
from tests.support import output, stack, table, write_vtk


@pytest.fixture
def plumes(pv):
    return pv.FieldCollectionReader(FileNames=["plumes:6"], Volumes=1)


@pytest.mark.parametrize("options", [{}, {"threshold": 0.1}])
def test_the_filters_give_the_images_and_latents_of_the_functions(pv, plumes, options, tmp_path):
    mode = {"ThresholdMode": "Absolute", "Threshold": 0.1} if options else {}
    arcs = pv.ArcRasterizer(Input=plumes, **mode)
    images = ma.arc_images(ma.read_fields("plumes:6"), **options)
    assert np.array_equal(stack(arcs)[0], images)
    saved = pv.XMLImageDataReader(FileName=str(write_vtk(tmp_path / "arcs.vti", output(arcs))))
    for source in arcs, saved:
        assert table(pv.LatentEncoder(Input=source))["Latent"] == pytest.approx(
            ma.encode(images), abs=1e-4
        )


def test_a_comparison_and_a_members_lines_lie_on_the_volume(pv, plumes):
    scatter = pv.LatentProjector(
        Input=pv.LatentEncoder(Input=pv.ArcRasterizer(Input=plumes)), Method="pca"
    )
    comparison = pv.GroupComparison(Input=scatter, By="X")
    assert output(comparison).GetBlock(0).GetBounds() == pytest.approx([0, 47, 0, 47, 0, 63], abs=1)
    assert output(comparison, 2).GetNumberOfPolys() > 0
    viewer = pv.MemberViewer(Input=scatter)
    assert output(viewer).GetBlock(0).GetDimensions() == (48, 48, 64)
    assert np.ptp(points_of(output(viewer, 1))[:, 2]) > 55


def test_new_members_need_the_maps_means_and_its_quantity(pv, tmp_path, one_error):
    atlas = ma.embed("flow:12", subtract="mean", method="pca", output=tmp_path / "map")
    existing = pv.SavedMap(Folder=str(tmp_path / "map"))
    fields = pv.FieldCollection(Input=pv.FieldCollectionReader(FileNames=["flow:12"]))
    placed = pv.LatentProjector(
        Input=pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields)), Map=existing
    )
    assert not table(placed) and "Other means" in one_error()
    fields.SubtractFrom = str(tmp_path / "map")
    assert table(placed)["X"] == pytest.approx(atlas.positions[:, 0], abs=1e-2)
    fields.Crop = 50
    assert not table(placed) and "crop" in one_error()


def test_the_baseline_and_a_shared_scale_are_properties(pv):
    arcs = pv.ArcRasterizer(Input=pv.FieldCollectionReader(FileNames=["synth:5"]), Scale="shared")
    found = columns_of(output(pv.LatentEncoder(Input=arcs, Model="fields")).GetRowData())
    expected = ma.embed("synth:5", model="fields", scale="shared", method="pca").latents
    assert found["Latent"] == pytest.approx(expected)
