"""Save Report."""

from tests.ensembles import LEANING_LEFT, write_ensemble
from tests.report.reading import embedded, figures, words
from tests.support import table


def test_it_saves_a_map_with_the_results_beside_it(pv, tmp_path):
    fields = pv.FieldCollectionReader(FileNames=[str(write_ensemble(tmp_path))])
    latents = pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields))
    scatter = pv.LatentProjector(Input=latents, Method="pca")
    sides = pv.GroupComparison(Input=scatter, By="sim", Side=[*map(str, LEANING_LEFT)])
    results = [pv.GroupMembers(Input=latents, GroupBy="sim"), pv.FeatureTracker(Input=fields)]
    path = tmp_path / "plumes.html"
    saver = pv.SaveReport(Input=[sides, scatter, *results], FileName=str(path), ColourBy="Time")
    assert table(saver)["File"].tolist() == [str(path)]
    page = path.read_text("utf-8")
    for said in table(sides, 3)["Finding"][0], "Groups by sim", "There are tracks", "Read 32":
        assert said in words(page)
    assert len(figures(page)) == 4 and tmp_path.name not in page
    assert "field" in embedded(page, "pictures")["sheets"][0]
    assert embedded(page, "data")["colourBy"] == "Time"
    path.unlink()
    saver.GetClientSideObject().Save()
    assert path.exists()


def test_it_takes_fields_from_any_source_and_a_part_of_a_map(pv, tmp_path):
    fields = pv.FieldCollection(Input=pv.Wavelet())
    scatter = pv.LatentProjector(Input=pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields)))
    part = pv.Threshold(Input=pv.OutputPort(scatter, 1), Scalars=["POINTS", "MemberId"])
    part.LowerThreshold, part.UpperThreshold = 5, 9
    pv.SaveReport(Input=part, FileName=str(tmp_path / "r.html")).UpdatePipeline()
    (sheet,) = embedded((tmp_path / "r.html").read_text("utf-8"), "pictures")["sheets"]
    assert [text.split()[0] for text in sheet["captions"]] == [f"#{k}" for k in range(5, 10)]
    assert "field" in sheet


def test_a_map_of_groups_shows_a_member_of_each(pv, tmp_path):
    arcs = pv.ArcRasterizer(Input=pv.FieldCollectionReader(FileNames=["ensemble:4"]))
    groups = pv.GroupMembers(Input=pv.LatentEncoder(Input=arcs), GroupBy="Run")
    scatter = pv.LatentProjector(Input=groups, Method="pca")
    pv.SaveReport(Input=scatter, FileName=str(tmp_path / "r.html")).UpdatePipeline()
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "4 groups of one Run" in words(page) and "by the model 'default'" in words(page)
    assert embedded(page, "pictures")["count"] == 4


def test_it_needs_one_map_of_arcs(pv, tmp_path, one_error):
    name = str(tmp_path / "r.html")
    pv.SaveReport(Input=pv.Sphere(), FileName=name).UpdatePipeline()
    assert "at most one Latent Projector" in one_error()
    cloud = pv.LatentProjector(Input=pv.TopologicalDenoise(Input=pv.NoisyShape()), Method="pca")
    pv.SaveReport(Input=cloud, FileName=name).UpdatePipeline()
    assert "No arc images" in one_error() and not [*tmp_path.iterdir()]
