"""What goes into a report, what stays out of it, and what it refuses."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.files import shipped_models
from morse_atlas.core.provenance import Provenance
from morse_atlas.report import methods
from morse_atlas.report.paths import Redactor
from morse_atlas.report.sections import redacted
from tests.ensembles import LEANING_LEFT, write_ensemble
from tests.report.reading import embedded, figures, words
from tests.support import smooth_fields, unpacked


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    ma.embed(write_ensemble(folder), group_by="sim", method="pca", output=folder / "map")
    return folder


@pytest.fixture(scope="module")
def small():
    return ma.embed(smooth_fields(6), method="pca")


def test_the_command_takes_the_folders_of_other_commands(cli, folder, tmp_path):
    cli("compare", folder / "map", "--by", "sim", "--side", *LEANING_LEFT, "-o", tmp_path / "c")
    cli("time", folder / "map", "--key-frames", 3, "-o", tmp_path / "t")
    tracks = ma.track_features(folder / "runs.cdb")
    results = tmp_path / "c", tmp_path / "t", tracks.save(tmp_path / "f")
    cli("report", folder / "map", *results, "-o", tmp_path / "new/r.html", "--colour-by", "Cells")
    page, atlas = (tmp_path / "new/r.html").read_text("utf-8"), ma.load(folder / "map")
    said = ma.compare(atlas, "sim", side=LEANING_LEFT).summary, atlas.groups.summary, tracks.summary
    told = "1, 3, 4, 8; 2, 5, 6, 7", "key_frames = 3", "relabelled 8 runs", "Read 32 fields"
    assert all(sentence in words(page) for sentence in (*said, *told))
    assert len(figures(page)) == 4 and embedded(page, "data")["colourBy"] == "Cells"


def test_groups_and_time_come_by_themselves(folder, small):
    page = ma.load(folder / "map").report().html
    assert "Groups by sim: The 8 groups form 2 clusters" in words(page)
    assert "Time: There is no period" in words(page) and len(figures(page)) == 2
    page = small.report().html
    assert not figures(page) and embedded(page, "data")["steps"] is None


def test_results_need_no_path_before_them(small):
    found = ma.compare(small.images, np.arange(6) < 3)
    assert found.summary in words(small.report(found).html)


def test_it_holds_no_path(tmp_path):
    names = [tmp_path / "private one/deep/a", tmp_path / "secret/deeper/b"]
    for seed, name in enumerate(names):
        name.mkdir(parents=True)
        for step, field in enumerate(smooth_fields(3, seed=seed)):
            np.save(name / f"step_{step}.npy", field)
    model = shutil.copy(shipped_models()["default"], names[0] / "mine.pt")
    lines = ["origin", *(f"/as/typed/scan {k}.tif" for k in range(6))]
    (labels := names[1] / "labels.csv").write_text("\n".join(lines))
    atlas = ma.embed(names, model=model, labels=labels, method="pca", group_by="Source")
    warnings = f"{model} is old.", f"See '{tmp_path}/else/where.txt', in m/s."
    atlas = replace(atlas, messages=[*atlas.messages, *warnings])
    page = atlas.report(ma.compare(atlas, "origin"), ma.group_members(atlas, "File")).html
    ours = words(page) + str(embedded(page, "data"))
    ours += str([sheet["captions"] for sheet in embedded(page, "pictures")["sheets"]])
    assert not [part for part in ("private", "secret", "deep") if part in ours]
    assert tmp_path.name not in page and str(shipped_models()["default"].parent) not in page
    for kept in "a/step_0.npy", "/as/typed/scan 5.tif", "mine.pt is old.", "'where.txt', in m/s.":
        assert kept in ours


def test_figures_get_no_path_either(small):
    paths = np.array([f"/home/me/{name}.vti" for name in "aabbcc"])
    atlas = replace(small, map=replace(small.map, columns=small.columns | {"File": paths}))
    figure = redacted(ma.group_members(atlas, "File"), Redactor()).plot()
    texts = {text.get_text() for text in figure.findobj(lambda part: hasattr(part, "get_text"))}
    assert "a.vti" in texts and not any("home" in text for text in texts)


@pytest.mark.parametrize("change", ["removed", "changed"])
def test_without_its_fields_a_map_shows_its_arcs(cli, tmp_path, change):
    np.save(source := tmp_path / "fields.npy", smooth_fields(6))
    ma.embed(source, method="pca", threshold=0.05, output=tmp_path / "map")
    cli("compare", tmp_path / "map", "--by", "X", "--dpi", 20, "-o", tmp_path / "sides")
    source.unlink() if change == "removed" else np.save(source, smooth_fields(6, seed=1))
    said = cli("report", tmp_path / "map", tmp_path / "sides", "-o", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    (sheet,) = embedded(page, "pictures")["sheets"]
    assert "without their fields" in said or "without its fields" in said
    assert "field" not in sheet and sheet["rows"] == [*range(6)] and len(figures(page)) == 1
    assert "only their arcs" in words(page) and "binary image of 64" in words(page)


@pytest.mark.parametrize("name", ["format1/map", "format2/walled", "format2/runs"])
def test_maps_of_earlier_releases_give_reports(opened, tmp_path, name):
    atlas = ma.load(unpacked(name.split("/")[0], tmp_path) / name.split("/")[1])
    page = opened(atlas.report(tmp_path / "r.html").path)
    assert page.value("tileOf.size") == len(atlas) and page.texts("#views .arcs")


def test_odd_members_give_a_report(opened, tmp_path):
    fields = [*smooth_fields(2), np.full((24, 32), np.nan), np.zeros((9, 60)), np.eye(40) * 1e30]
    columns = {"size": np.array([1, np.nan, np.inf, 2, 3]), "flag": np.arange(5) > 2}
    atlas = ma.embed(ma.read_fields(fields).with_columns(columns), method="pca")
    page = opened(atlas.report(tmp_path / "r.html", colour_by="size").path)
    assert len(page.texts("#gallery .name")) >= 4
    assert embedded(ma.embed(fields[:1]).report().html, "pictures")["count"] == 1


def test_a_placed_map_says_so(small):
    text = words(ma.embed(smooth_fields(3, seed=1), into=small).report().html)
    assert "placed in an earlier PCA map of 6 members" in text


def test_the_methods_name_what_differs_from_the_defaults():
    steps = {
        "fields": {"file_names": ["/data/sst.nc"], "crop": 32, "axes": "", "subtract": "cycle"},
        "latents": {"model": "fields"},
        "map": {"method": "umap", "perplexity": 30.0, "neighbours": 15, "seed": 4},
    }
    text = methods.paragraph(methods.steps_in(Provenance(steps), Redactor()))
    assert text.startswith("The fields were read from sst.nc (crop = 32") and "axes" not in text
    assert "mean cycle was subtracted" in text and "standardized fields" in text
    assert "by UMAP (neighbours = 15, seed = 4)." in text


def test_it_replaces_only_an_earlier_report(small, tmp_path):
    path = small.report(tmp_path / "r.html", title="First").path
    assert small.report(path, title="Second").html == path.read_text("utf-8")
    path.write_text("<p>My own page</p>")
    with pytest.raises(ma.AtlasError, match="not an earlier report"):
        small.report(path)
    assert path.read_text() == "<p>My own page</p>" and [*tmp_path.iterdir()] == [path]


def test_failures_are_one_line_and_write_nothing(cli, folder, small, tmp_path):
    out, other = tmp_path / "r.html", small.save(tmp_path / "other")
    cli("compare", other, "--by", "X", "--dpi", 20, "-o", tmp_path / "sides")
    for arguments, cause in [
        ([folder / "map", "-o", folder / "map/scatter.csv"], "must end in .html"),
        ([tmp_path / "none", "-o", out], "no such file"),
        ([folder / "map", other, "-o", out], "shows one map"),
        ([folder / "map", tmp_path / "sides", "-o", out], "other fields than this map"),
        ([other, "-o", out, "--colour-by", "nothing"], "no column 'nothing'"),
        ([other, "-o", other / "scatter.csv/r.html"], "cannot be written"),
    ]:
        assert cause in cli("report", *arguments, fails=True)
    (tmp_path / "sides/result.npz").write_bytes(b"")
    assert "has changed" in cli("report", other, tmp_path / "sides", "-o", out, fails=True)
    with pytest.raises(ma.AtlasError, match="got ndarray"):
        small.report(out, small.images)
    assert not out.exists()
