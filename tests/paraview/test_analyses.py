"""Group Members, Group Comparison and Time Analysis, as pvpython users call them."""

import numpy as np
import pytest

from morse_atlas.readers.vtk_data import rows_of
from tests.ensembles import LEANING_LEFT, write_ensemble
from tests.support import output, steps, table


@pytest.fixture
def latents(pv, tmp_path):
    fields = pv.FieldCollectionReader(FileNames=[str(write_ensemble(tmp_path))])
    return pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields))


def test_groups_make_a_map_whose_clusters_can_be_compared(pv, latents):
    groups = pv.GroupMembers(Input=latents, GroupBy="sim")
    scatter = pv.LatentProjector(Input=groups, Method="pca")
    rows = table(scatter)
    assert rows["sim"][rows["Cluster"] == rows["Cluster"][0]].tolist() == LEANING_LEFT
    assert len(table(groups, 1)) == 9 and np.all(table(groups, 2)["Apart"] == 1)
    assert output(pv.LatentInspector(Input=pv.OutputPort(scatter, 1))).GetNumberOfPoints()

    for source in groups, pv.OutputPort(scatter, 1):
        comparison = pv.GroupComparison(Input=source)
        found, arcs = table(comparison, 3), rows_of(output(comparison).GetBlock(0))
        assert "PValue" not in found and "PValue" not in arcs and arcs["Largest"].any()
        assert found["MembersA"] == found["MembersB"] == 16


def test_a_comparison_moves_runs_and_lies_on_the_data(pv, latents, tmp_path):
    side = [*map(str, LEANING_LEFT)]
    comparison = pv.GroupComparison(Input=latents.Input, By="sim", Side=side)
    assert table(comparison, 3)["PValue"] == pytest.approx(1 / 35)
    assert steps(comparison)["comparison"]["blocks"] == "runs (sim)"
    arcs, fields = (output(comparison, port).GetBlock(0) for port in (0, 1))
    assert rows_of(arcs)["Significant"].any() and rows_of(fields)["FieldDifference"].any()
    for data in arcs, fields, output(comparison, 2):
        left, right, bottom, top = data.GetBounds()[:4]
        assert 9.9 < left < right < 13.2 and -0.1 < bottom < top < 3.2
    output(pv.SaveFigure(Input=comparison, FileName=str(tmp_path / "sides.pdf")))
    assert (tmp_path / "sides.pdf").read_bytes().startswith(b"%PDF")


def test_a_selection_is_compared_with_the_rest_without_a_test(pv, latents, one_error):
    points = pv.OutputPort(pv.LatentProjector(Input=latents, Method="pca"), 1)
    comparison = pv.GroupComparison(Input=points)
    comparison.UpdatePipeline()
    assert "Select some members, or set By" in one_error()
    ids = [part for row in range(5) for part in (-1, row)]
    comparison.Selection = pv.IDSelectionSource(FieldType="POINT", IDs=ids)
    found = table(comparison, 3)
    assert (found["MembersA"], found["MembersB"]) == (5, 27) and "PValue" not in found


def test_time_analysis_gives_tables_key_frames_and_a_chart(pv, latents):
    analysis = pv.TimeAnalysis(Input=latents, KeyFrames=3)
    assert np.isnan(table(analysis, 3)["Period"]).tolist() == [True] * 8
    assert table(analysis)["Time"][:4].tolist() == [0, 0.5, 1, 1.5]
    frames = table(pv.FieldCollection(Input=pv.OutputPort(analysis, 1)))
    assert 16 <= len(frames["MemberId"]) <= 24
    assert table(analysis, 2)["Distance"].max() > 0 and np.ptp(table(analysis, 4)["Colours"])
