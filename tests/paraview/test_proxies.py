"""The filters of the main job, through ParaView's proxies."""

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.filters.catalog import FILTERS
from tests.support import (
    blocks,
    grid,
    output,
    smooth_fields,
    source_of,
    stack,
    steps,
    table,
    write_vtk,
)

EXACT = {"ThresholdMode": "Absolute", "Threshold": 0}


def series(pv, folder, fields):
    names = [str(write_vtk(folder / f"step_{k}.vti", grid(f))) for k, f in enumerate(fields)]
    return pv.XMLImageDataReader(FileName=names)


@pytest.fixture
def pipeline(pv):
    fields = pv.SyntheticFields(Count=40, Size=64)
    arcs = pv.ArcRasterizer(Input=fields, ThresholdMode="Absolute", Threshold=0.04)
    latents = pv.LatentEncoder(Input=arcs)
    return fields, arcs, latents, pv.LatentProjector(Input=latents, Method="pca")


@pytest.mark.parametrize("declared", FILTERS, ids=lambda declared: declared.label)
def test_panels_have_the_declared_defaults_and_tooltips(pv, declared):
    group = "filters" if declared.inputs else "sources"
    proxy = pv.servermanager.ProxyManager().GetPrototypeProxy(
        group, f"MorseAtlas{declared.__name__}"
    )
    assert hasattr(pv, declared.label.replace(" ", ""))
    assert (
        proxy.GetHints().FindNestedElementByName("ShowInMenu").GetAttribute("category")
        == "Morse Atlas"
    )
    for shown in declared.properties():
        element = proxy.GetProperty(shown.camel_name)
        values = tuple(map(element.GetElement, range(element.GetNumberOfElements())))
        assert values == (tuple(shown.default) if shown.several else (shown.default,))
        assert element.GetDocumentation().GetDescription().strip() == shown.help


def test_the_pipeline_equals_the_functions(pipeline):
    fields, arcs, latents, scatter = pipeline
    collection = fields.GetClientSideObject().GetOutputDataObject(0)
    images, columns = stack(arcs)
    assert collection.GetNumberOfRows() == 40 and images.shape == (40, 64, 64)
    assert arcs.GetDataInformation().GetBounds() == (0, 63, 0, 63, 0, 39)
    assert np.allclose(table(latents)["Latent"], ma.encode(images), atol=1e-4)
    rows = table(scatter)
    assert np.array_equal(
        np.c_[rows["X"], rows["Y"]], ma.project(table(latents)["Latent"], method="pca")
    )
    assert (
        np.array_equal(rows["Family"], columns["Family"])
        and output(scatter, 1).GetNumberOfPoints() == 40
    )
    record = steps(scatter)
    assert record["arcs"]["threshold"] == 0.04 and len(record["latents"]["sha256"]) == 64


def test_changing_the_projection_recomputes_nothing_else(pipeline):
    *upstream, scatter = pipeline
    before = table(scatter)["X"].copy(), [output(proxy).GetMTime() for proxy in upstream]
    scatter.Method = "tsne"
    assert not np.allclose(table(scatter)["X"], before[0])
    assert [output(proxy).GetMTime() for proxy in upstream] == before[1]


@pytest.mark.parametrize(
    ("drawing", "model", "cause"),
    [
        ({"Threshold": 0.04}, "hrnet", "another model"),
        ({"Threshold": 0.05}, "default", "threshold 0.04"),
        ({"Threshold": 0.04, "Resolution": 32}, "default", "32 x 32"),
    ],
)
def test_members_made_otherwise_are_not_placed(pv, pipeline, one_error, drawing, model, cause):
    arcs = pv.ArcRasterizer(Input=pipeline[0], ThresholdMode="Absolute", **drawing)
    placed = pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs, Model=model), Map=pipeline[3])
    assert not output(placed).GetNumberOfRows() and cause in one_error()


def test_progress_is_reported(pv):
    arcs, seen = pv.ArcRasterizer(Input=pv.SyntheticFields(Count=100), **EXACT), []
    arcs.GetClientSideObject().AddObserver(
        "ProgressEvent", lambda own, _: seen.append(own.GetProgress())
    )
    output(arcs)
    assert any(0 < share < 1 for share in seen)


@pytest.mark.parametrize("form", ["steps", "steps read again", "blocks", "volume", "inputs"])
def test_every_form_of_input_gives_the_same_members(pv, tmp_path, monkeypatch, form):
    fields = smooth_fields(4)
    if form == "steps read again":
        monkeypatch.setattr("morse_atlas.readers.vtk_stacks.KEPT_KIB", 0)
    made = {
        "steps": lambda: series(pv, tmp_path, fields),
        "blocks": lambda: source_of(pv, blocks(*map(grid, fields))),
        "volume": lambda: source_of(pv, grid(fields)),
        "inputs": lambda: [source_of(pv, grid(field)) for field in fields],
    }
    column = {"steps": "Time", "blocks": "Block", "volume": "Slice", "inputs": "Source"}[
        form.split()[0]
    ]
    source = made[form.split()[0]]()
    for members in [pv.FieldCollection(Input=source), *([] if form == "inputs" else [source])]:
        arcs = pv.ArcRasterizer(Input=members, **EXACT)
        images, columns = stack(arcs)
        assert np.array_equal(images, ma.arc_images(fields, threshold=0))
        assert columns[column].tolist() == columns["MemberId"].tolist() == [0, 1, 2, 3]
        done = output(arcs).GetMTime()
        arcs.UpdatePipeline(2.0)
        assert output(arcs).GetMTime() == done


def test_nested_blocks_with_empty_ones_and_other_sizes(pv):
    from vtkmodules.vtkCommonDataModel import vtkImageData

    fields = [smooth_fields(1, 9 + 5 * k, 30 - k, seed=k)[0] for k in range(3)]
    nested = blocks(
        blocks(grid(fields[0]), None, vtkImageData()),
        blocks(blocks(grid(fields[1]))),
        grid(fields[2]),
    )
    images, columns = stack(pv.ArcRasterizer(Input=source_of(pv, nested), **EXACT))
    assert np.array_equal(images, ma.arc_images(fields, threshold=0))
    assert columns["MemberId"].tolist() == [0, 1, 2]


def test_blocks_are_real_members_and_their_lack_is_reported(pv, vtk_warnings):
    fields = pv.SyntheticFields(Count=12, Size=32, BlockCount=5)
    whole, _ = stack(pv.ArcRasterizer(Input=fields, **EXACT))
    images, columns = stack(pv.ArcRasterizer(Input=pv.OutputPort(fields, 1), **EXACT))
    assert np.array_equal(images, whole[:5]) and columns["Variant"].tolist() == [0, 1, 2, 3, 4]
    assert any("Only 5 of 12" in text for text in vtk_warnings)


def test_all_members_arrive_as_blocks_unless_a_count_is_set(pv):
    fields = pv.SyntheticFields(Count=12, Size=32)
    whole, _ = stack(pv.ArcRasterizer(Input=fields, **EXACT))
    assert fields.GetClientSideObject().GetOutputDataObject(1).GetNumberOfBlocks() == 9
    passed = pv.PassArrays(Input=pv.OutputPort(fields, 1), PointDataArrays=["Field"])
    assert np.array_equal(stack(pv.ArcRasterizer(Input=passed, **EXACT))[0], whole)


def test_a_helper_array_is_not_the_default(pv):
    field = smooth_fields(1)[0]
    source = source_of(pv, grid(-field, "a_Order", height=field))
    images, _ = stack(pv.ArcRasterizer(Input=pv.FieldCollection(Input=source), **EXACT))
    assert np.array_equal(images, ma.arc_images(field, threshold=0))


def test_a_threshold_that_is_not_used_is_reported(pv, vtk_warnings):
    output(pv.ArcRasterizer(Input=source_of(pv, grid(smooth_fields(1))), Threshold=0.5))
    assert "ThresholdMode is Auto" in vtk_warnings[0]


def test_a_renamed_array_is_named_and_mended(pv, one_error):
    named = pv.Calculator(
        Input=source_of(pv, grid(smooth_fields(3))), Function="f", ResultArrayName="g"
    )
    arcs = pv.ArcRasterizer(Input=pv.FieldCollection(Input=named, Array="g"), **EXACT)
    scatter = pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs))
    assert len(table(scatter)["X"]) == 3
    named.ResultArrayName = "h"
    assert not table(scatter) and not output(arcs).GetNumberOfPoints()
    assert "no array 'g'. Set array to one of 'f', 'h'" in one_error()
    named.ResultArrayName = "g"
    assert len(table(scatter)["X"]) == 3


def test_a_deleted_file_is_named_and_mended(pv, tmp_path, one_error):
    np.save(path := tmp_path / "fields.npy", smooth_fields(3))
    arcs = pv.ArcRasterizer(Input=pv.FieldCollectionReader(FileNames=[str(path)]), **EXACT)
    assert len(stack(arcs)[0]) == 3
    path.unlink()
    arcs.Resolution = 32
    scatter = pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs))
    assert not table(scatter) and not output(arcs).GetNumberOfPoints()
    assert "fields.npy: There is no such file" in one_error()
    np.save(path, smooth_fields(5))
    pv.ReloadFiles(arcs.Input)
    assert len(table(scatter)["X"]) == 5


@pytest.mark.parametrize(
    ("step", "name", "value", "cause"),
    [
        (0, "Count", 0, "count must be"),
        (1, "Resolution", 0, "resolution must be"),
        (2, "Model", "nowhere.pt", "nowhere.pt"),
        (2, "Model", __file__, "TorchScript"),
        (3, "Perplexity", -1, "perplexity must be"),
        (3, "Columns", ["Family"], "no numeric column 'Family'"),
    ],
)
def test_a_failure_is_one_line_leaves_nothing_and_is_recovered_from(
    pipeline, one_error, step, name, value, cause
):
    proxy, scatter = pipeline[step], pipeline[-1]
    good, before = getattr(proxy, name), table(scatter)["X"].copy()
    good = list(good) if name == "Columns" else good
    setattr(proxy, name, value)
    assert not table(scatter) and not output(scatter, 1).GetNumberOfPoints()
    assert cause in one_error()
    setattr(proxy, name, good)
    assert np.array_equal(table(scatter)["X"], before)


def test_wrong_inputs_name_the_remedy(pv, one_error):
    for make, remedy in [
        (lambda: pv.ArcRasterizer(Input=pv.Elevation(Input=pv.Superquadric())), "use Slice"),
        (lambda: pv.LatentEncoder(Input=pv.Wavelet()), "Connect Arc Rasterizer"),
    ]:
        output(make())
        assert remedy in one_error()


def test_a_curved_surface_passes_through_a_collection_to_its_features(pv):
    torus = pv.Elevation(Input=pv.Superquadric(), LowPoint=[-1, 0, 0], HighPoint=[1, 0, 0])
    fields = pv.FieldCollection(Input=torus)
    assert output(fields, 1).GetBlock(0).GetBounds() == pytest.approx(output(torus).GetBounds())
    assert table(pv.FeatureTracker(Input=fields, Kind="maxima"))["Value"].max() > 0.74


def test_the_anomalies_of_a_mesh_are_tracked_on_its_vertices(pv):
    disk = pv.Disk(RadialResolution=12, CircumferentialResolution=48)
    hill = "exp(-50 * ((coordsX - 0.75)^2 + coordsY^2))"
    hills = [pv.Calculator(Input=disk, Function=f"{height} * {hill}") for height in (1, 1.5)]
    anomalies = pv.FieldCollection(Input=hills, Subtract="mean")
    assert table(pv.FeatureTracker(Input=anomalies))["Value"].max() == pytest.approx(0.25, abs=0.01)


def test_identical_and_empty_members_keep_their_rows(pv):
    fields = np.ones((6, 9, 9))
    fields[2] = np.nan
    arcs = pv.ArcRasterizer(Input=source_of(pv, grid(fields)))
    rows = table(pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs)))
    assert rows["NoData"].tolist() == [0, 0, 1, 0, 0, 0] and np.isfinite(rows["X"]).all()


def test_a_saved_stack_keeps_its_columns(pv, pipeline, tmp_path):
    pv.SaveData(name := str(tmp_path / "arcs.vti"), pipeline[1])
    again, first = table(pv.LatentEncoder(Input=pv.OpenDataFile(name))), table(pipeline[2])
    assert again.keys() == first.keys() and all(np.array_equal(again[k], first[k]) for k in first)


def test_any_numeric_table_is_projected_without_its_id(pv):
    from morse_atlas.filters.convert import to_table

    values = np.random.default_rng(0).normal(size=(30, 3))
    columns = {"id": np.arange(30) * 7} | dict(zip("XYw", values.T, strict=True))
    rows = table(pv.LatentProjector(Input=source_of(pv, to_table(columns)), Method="pca"))
    assert np.allclose(np.c_[rows["X"], rows["Y"]], ma.project(values, method="pca"))
    assert np.array_equal(rows["X_"], values[:, 0])


def test_members_are_placed_in_an_existing_map(pv, pipeline):
    *_, scatter = pipeline
    scatter.Method = "tsne"
    arcs = pv.ArcRasterizer(
        Input=pv.SyntheticFields(Count=7, Size=64), ThresholdMode="Absolute", Threshold=0.04
    )
    placed = pv.LatentProjector(Input=pv.LatentEncoder(Input=arcs), Map=scatter)
    images = stack(pipeline[1])[0]
    for image, x in zip(images[:7], table(placed)["X"], strict=True):
        is_equal = (images == image).all(axis=(1, 2))  # Their latents differ only by round-off.
        assert np.abs(table(scatter)["X"][is_equal] - x).min() < 1e-3


@pytest.mark.parametrize("name", ["l.png", "l.tif", "l.jpg"])
@pytest.mark.parametrize("bands", [(), (3,)])
def test_a_picture_gives_the_same_arcs_as_on_the_command_line(pv, tmp_path, name, bands):
    from PIL import Image

    pixels = np.random.default_rng(0).integers(0, 256, (15, 21, *bands), np.uint8)
    Image.fromarray(pixels).save(path := tmp_path / name)
    readers = {".png": pv.PNGSeriesReader, ".tif": pv.TIFFSeriesReader, ".jpg": pv.JPEGSeriesReader}
    images, _ = stack(pv.ArcRasterizer(Input=readers[path.suffix](FileNames=[str(path)]), **EXACT))
    assert np.array_equal(images, ma.arc_images(ma.read_fields(path), threshold=0))
