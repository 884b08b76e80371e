import numpy as np
import pytest
from PIL import Image

from morse_atlas.readers.vtk_data import points_of
from tests.support import grid, output, source_of, stack, table

GALLERY, THUMBNAILS, MARKS, CLUSTERS, REPRESENTATIVES, PICKED, PICKED_FIELDS = range(7)
ARCS, CRITICAL_POINTS = 7, 8


@pytest.fixture
def inspector(pv):
    arcs = pv.ArcRasterizer(Input=pv.SyntheticFields(Count=60, Size=48))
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


@pytest.mark.parametrize("field_type", ["CELL", "ROW"])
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


def test_more_like_these_shows_the_others_nearest_to_any_picked_member(inspector):
    latents = table(inspector.Input.Input)["Latent"]
    inspector.Pick, inspector.MemberIds, inspector.MoreLikeThese = "ids", [21, 50], 1
    distances = np.linalg.norm(latents[:, np.newaxis] - latents[[21, 50]], axis=2).min(axis=1)
    assert not {21, 50} & {*picked(inspector)}
    assert distances[picked(inspector)] == pytest.approx(np.sort(distances)[2:14], abs=1e-3)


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


def test_a_selection_keeps_its_members_when_the_map_changes_and_all_are_marked(pv, inspector):
    middle = float(np.quantile(table(inspector, CLUSTERS)["X"], 0.3))
    inspector.Selection = pv.ThresholdSelectionSource(
        ArrayName="X", Thresholds=[middle, 1e9], FieldType="POINT"
    )
    before = picked(inspector)
    inspector.Input.Method = "tsne"
    members = table(inspector, CLUSTERS)
    assert picked(inspector) == before != members["MemberId"][members["X"] >= middle].tolist()
    assert output(inspector, MARKS).GetNumberOfCells() == len(before) > 12


def test_the_gallery_has_the_size_that_is_asked_for(inspector):
    inspector.SheetSize = [333, 217]
    assert output(inspector, GALLERY).GetDimensions() == (333, 217, 1)


def test_save_figure_saves_what_its_input_shows(pv, inspector, tmp_path, one_error):
    sizes = set()
    for source in inspector, inspector.Input, inspector.Input.Input.Input:
        saver = pv.SaveFigure(Input=source, FileName=str(tmp_path / "a.png"), Width=4, Dpi=50)
        saver.UpdatePipeline()
        sizes.add(Image.open(tmp_path / "a.png").size)
    assert len(sizes) == 3 and {width for width, _ in sizes} == {200}
    pv.SaveFigure(Input=pv.Sphere(), FileName=str(tmp_path / "b.pdf")).UpdatePipeline()
    assert "has no figure" in one_error()


def test_the_members_of_the_current_time_are_marked(pv):
    fields = pv.FieldCollectionReader(FileNames=["ensemble:2"])
    latents = pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields))
    marker = pv.TimeMarker(Input=pv.LatentProjector(Input=latents, Method="pca"))
    assert list(marker.TimestepValues) == [*range(12)]
    for time, ids in (3, [3, 15]), (6.8, [7, 19]):
        marker.UpdatePipeline(time)
        rings = marker.GetClientSideObject().GetOutputDataObject(0).GetCellData()
        assert np.asarray(rings.GetArray("MemberId")).tolist() == ids


@pytest.mark.parametrize("drawing", [{}, {"ThresholdMode": "Absolute", "Threshold": 0.1}])
def test_a_picked_complex_lies_on_its_field(pv, drawing):
    y, x = np.mgrid[:40, :60]
    bumps = sum(
        top * np.exp(-((x - at) ** 2 + (y - 20) ** 2) / 90) for top, at in [(2, 15), (1, 45)]
    )
    volume = grid(np.stack([bumps[:, ::-1], bumps, bumps]))
    volume.SetOrigin(100, -7, 0)
    volume.SetSpacing(0.5, 0.5, 3)
    arcs = pv.ArcRasterizer(Input=source_of(pv, volume), **drawing)
    scatter = pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs), Method="pca")
    inspector = pv.LatentInspector(Input=scatter, Pick="ids", MemberIds=[1])
    found, places = table(inspector, CRITICAL_POINTS), points_of(output(inspector, CRITICAL_POINTS))
    maxima = np.flatnonzero(found["CriticalType"] == 2)
    maxima = maxima[np.argsort(-found["Persistence"][maxima])]
    assert np.allclose(places[maxima], [[107.5, 3, 3], [122.5, 3, 3]], atol=0.5)
    assert np.allclose(found["Persistence"][maxima], [2, 0.77], atol=0.12)
    on_arcs = points_of(output(inspector, ARCS))
    assert np.linalg.norm(on_arcs[:, np.newaxis] - places[maxima], axis=2).min(axis=0).max() < 1e-6
    bounds = np.reshape(output(inspector, PICKED_FIELDS).GetBlock(0).GetBounds(), (3, 2))
    assert np.all((bounds[:, 0] - 0.3 <= on_arcs) & (on_arcs <= bounds[:, 1] + 0.3))


def test_a_new_comparison_takes_what_is_selected(pv, inspector):
    chosen = pv.IDSelectionSource(IDs=[-1, 3, -1, 4, -1, 9], FieldType="POINT")
    inspector.Input.SMProxy.SetSelectionInput(1, chosen.SMProxy, 0)
    summary = table(pv.GroupComparison(Input=inspector.Input), 3)
    assert {3, 57} <= {column[0] for column in summary.values()}
