import numpy as np
import pytest

from morse_atlas.readers.vtk_data import points_of
from tests.support import output, stack, table

GALLERY, THUMBNAILS, MARKS, CLUSTERS, REPRESENTATIVES, PICKED, PICKED_FIELDS = range(7)


@pytest.fixture
def inspector(pv):
    arcs = pv.ArcRasterizer(Input=pv.SyntheticFields(Count=60, Size=96))
    scatter = pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs), Method="pca")
    return pv.LatentInspector(Input=pv.OutputPort(scatter, 1))


def picked(inspector):
    return table(inspector, PICKED)["MemberId"].tolist()


def test_it_starts_with_a_typical_member_of_each_cluster(inspector):
    at_first, inspector.Pick = picked(inspector), "typical"
    assert len(at_first) == 12 and at_first[: len(picked(inspector))] == picked(inspector)
    members = table(inspector, CLUSTERS)
    assert table(inspector, PICKED)["Cluster"].tolist() == [*range(members["Cluster"].max() + 1)]
    assert picked(inspector) == table(inspector, REPRESENTATIVES)["MemberId"].tolist()
    assert output(inspector, THUMBNAILS).GetNumberOfCells() > 100


@pytest.mark.parametrize("field_type", ["POINT", "CELL", "ROW"])
def test_it_follows_the_selection(pv, inspector, field_type):
    before = table(inspector)["Colours"].copy()
    for ids in ([3, 17], [5]):
        pairs = [part for row in ids for part in (-1, row)]
        chosen = pv.IDSelectionSource(IDs=pairs, FieldType=field_type)
        inspector.Input.SMProxy.SetSelectionInput(int(field_type != "ROW"), chosen.SMProxy, 0)
        assert picked(inspector) == ids
    assert not np.array_equal(table(inspector)["Colours"], before)


def test_the_lens_picks_what_lies_under_it(inspector):
    positions = points_of(output(inspector, CLUSTERS))
    radius = np.ptp(positions) / 5
    inspector.Pick, inspector.LensCenter, inspector.LensRadius = "lens", list(positions[9]), radius
    assert (
        picked(inspector)
        == np.flatnonzero(np.linalg.norm(positions - positions[9], axis=1) <= radius).tolist()
    )
    inspector.LensCenter = [1e9, 0, 0]
    assert picked(inspector) == []


def test_neighbours_are_nearest_in_latent_space(inspector):
    latents = table(inspector.Input.Input)["Latent"]
    inspector.Pick, inspector.Member, inspector.GallerySize = "neighbours", 21, 4
    distances = np.linalg.norm(latents - latents[21], axis=1)
    assert picked(inspector)[0] == 21
    assert np.array_equal(distances[picked(inspector)], np.sort(distances)[:4])


def test_outliers_are_the_most_novel(inspector):
    inspector.Pick = "outliers"
    assert picked(inspector)[0] == np.argmax(table(inspector, CLUSTERS)["Novelty"])


@pytest.mark.parametrize("port", [PICKED, PICKED_FIELDS])
def test_picked_members_go_on_through_the_filters(pv, inspector, port):
    inspector.Pick, inspector.MemberIds = "ids", [41, 2]
    first = inspector.Input.Input.Input
    first.ThresholdMode, first.Threshold = "Absolute", 0.04
    again = pv.ArcRasterizer(
        Input=pv.OutputPort(inspector, port), ThresholdMode="Absolute", Threshold=0.04
    )
    images, columns = stack(again)
    assert columns["MemberId"].tolist() == [41, 2] and np.array_equal(
        images, stack(first)[0][[41, 2]]
    )


def test_an_unknown_member_is_named(inspector, one_error):
    inspector.Pick, inspector.MemberIds = "ids", [60]
    assert not table(inspector, PICKED) and "no member 60" in one_error()
    inspector.MemberIds = [59]
    assert picked(inspector) == [59]
