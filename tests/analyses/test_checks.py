"""The checks that every declared analysis must pass."""

import html
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

import morse_atlas as ma
from morse_atlas.core.clouds.settings import PointSettings
from morse_atlas.core.parameters import parameters_in
from morse_atlas.core.records import to_json
from morse_atlas.core.registry import ANALYSES
from morse_atlas.figures.style import pixels_of
from morse_atlas.outputs.declaration import Table
from morse_atlas.outputs.saved_maps import latents_of
from morse_atlas.readers.points import read_point_table
from tests.support import table

READING = {"array": "height"}
# What each analysis is run with, if not with its defaults.
OPTIONS = {
    "groups": {"group_by": "Run"},
    "comparison": {"by": "Run", "side": ["1", "3", "5", "7"], "permutations": 99},
    "time": {"key_frames": 3},
    "tracks": {"kind": "maxima"},
    "prediction": {"by": "side", "permutations": 19},
}
PATTERN = "run_{run}/t_{time}.nc"

every_analysis = pytest.mark.parametrize("name", [*ANALYSES])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Eight runs, in which a high passes in the north or in the south; their map and tracks."""
    folder, random = tmp_path_factory.mktemp("private"), np.random.default_rng(0)
    y, x = np.ogrid[:20, :28]
    axes = {"y": ("y", y[:, 0], {"units": "km"}), "x": ("x", x[0], {"units": "km"})}
    for run in range(8):
        (folder / f"run_{run}").mkdir()
        north = random.normal(7 + 5 * (run % 2), 0.4)
        for time in range(4):
            high = np.exp(-((x - 8 - 2 * time) ** 2 + (y - north) ** 2) / 14)
            arrays = {"height": (("y", "x"), high, {"units": "m"}), "other": (("y", "x"), -high)}
            path = folder / PATTERN.format(run=run, time=time)
            xr.Dataset(arrays, axes).to_netcdf(path, engine="scipy")
    rows = (f"{run},{'north' if run % 2 else 'south'}" for run in range(8))
    (folder / "labels.csv").write_text("\n".join(["Run,side", *rows]))
    turns = random.uniform(0, 2 * np.pi, 150)
    np.savetxt(folder / "ring.csv", np.c_[np.cos(turns), np.sin(turns)], delimiter=",")
    READING["labels"] = str(folder / "labels.csv")
    ma.embed(folder / PATTERN, resolution=16, method="pca", output=folder / "map", **READING)
    ma.track_features(folder / PATTERN, **OPTIONS["tracks"], **READING).save(folder / "tracks")
    return folder


@pytest.fixture(scope="module")
def results(folder):
    ring = folder / "ring.csv"
    sources = {
        "fields": ma.read_fields(folder / PATTERN, **READING),
        "map": latents_of(ma.load(folder / "map").map),
        "tracks": ma.load(folder / "tracks"),
        "points": replace(read_point_table(ring, PointSettings()), file_name=str(ring)),
    }
    return {
        name: analysis.run(sources[analysis.source], OPTIONS.get(name, {}))
        for name, analysis in ANALYSES.items()
    }


def assert_same(found, expected):
    assert [*found] == [*expected]
    for name, column in expected.items():
        if column.dtype.kind in "OU":
            assert found[name].tolist() == column.tolist(), name
        else:
            np.testing.assert_allclose(found[name], column, rtol=1e-4, atol=1e-5, err_msg=name)


def assert_same_result(found, expected):
    assert type(found) is type(expected) and found.summary == expected.summary
    for name, columns in expected.tables.items():
        assert_same(found.tables[name], columns)
    assert_same(found.arrays, expected.arrays)


def picture(result, width):
    figure = result.plot(width=width)
    figure.set_dpi(40)
    return pixels_of(figure, *(round(40 * side) for side in figure.get_size_inches()))


@every_analysis
def test_it_loads_whole_and_plots_at_three_widths(results, name, tmp_path):
    result = results[name]
    loaded = ma.load(result.save(tmp_path, format="svg"))
    assert_same_result(loaded, result)
    assert [*loaded.messages] == [*result.messages] and loaded.units == result.units
    assert json.loads((tmp_path / "settings.json").read_bytes())["units"] == result.units
    assert to_json(loaded.provenance.steps) == to_json(result.provenance.steps)
    pictures = [picture(loaded, width) for width in (3.3, 7, 12)]
    assert [one.shape[1] for one in pictures] == [132, 280, 480]
    assert all(np.mean(one < 250) > 0.02 for one in pictures)
    assert np.array_equal(pictures[1], picture(result, 7))


@every_analysis
def test_pvpython_gives_the_same_numbers(pv, folder, results, name):
    def filter_of(analysis, source):
        options = OPTIONS.get(analysis.name, {})
        given = {p.camel_name: p.name for p in parameters_in(*analysis.settings)}
        properties = {key: options[own] for key, own in given.items() if own in options}
        return getattr(pv, analysis.label.replace(" ", ""))(Input=source, **properties)

    analysis = ANALYSES[name]
    source = pv.FieldCollectionReader(
        FileNames=[str(folder / PATTERN)], Array="height", Labels=READING["labels"]
    )
    if analysis.source == "tracks":
        source = filter_of(ANALYSES["tracks"], source)
    if analysis.source == "map":
        latents = pv.LatentEncoder(Input=pv.ArcRasterizer(Input=source, Resolution=16))
        source = pv.LatentProjector(Input=latents, Method="pca")
    if analysis.source == "points":
        source = pv.TopologicalDenoise(Input=pv.PointCloudReader(FileName=str(folder / "ring.csv")))
    proxy = filter_of(analysis, source)
    ports = [output.name for output in proxy.GetClientSideObject().outputs]
    for part in analysis.outputs:
        if isinstance(part, Table) and part.port:
            assert_same(table(proxy, ports.index(part.port)), results[name].tables[part.name])


def commands_in(page):
    return html.unescape(re.search('(?s)<pre id="commands"[^>]*>(.*?)</pre>', page)[1]).splitlines()


def run_all(cli, lines, scratch):
    """Run the commands, with their output folders elsewhere. Return those by name."""
    folders = {line.split()[-1]: scratch / line.split()[-1] for line in lines}
    for words in map(shlex.split, lines):
        is_folder = [k == 2 or words[k - 1] in ("-o", "--into") for k in range(len(words))]
        cli(*[folders.get(w, w) if f else w for w, f in zip(words, is_folder, strict=True)][1:])
    return folders


def test_the_commands_in_a_report_give_the_same_numbers(
    cli, folder, results, tmp_path, monkeypatch
):
    page = ma.load(folder / "map").report(*results.values()).html
    assert folder.name not in page and "No command" not in page
    assert {*re.findall(r"separate data \((.*?)\)", page)} == {"ring.csv"}
    monkeypatch.chdir(folder)
    repeated = run_all(cli, commands_in(page), tmp_path)
    assert repeated.keys() == {"map", *results}
    for name, result in results.items():
        assert_same_result(ma.load(repeated[name]), result)


def test_the_commands_repeat_the_map_that_members_were_placed_in(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, fields in zip("ab", np.random.default_rng(0).random((2, 6, 16, 16)), strict=True):
        np.save(f"{name}.npy", fields)
    earlier = ma.embed("a.npy", subtract="mean", mask_value=-1e20, method="pca", output="first")
    placed = [ma.embed("b.npy", into=earlier), ma.embed("b.npy", subtract_from="first", seed=3)]
    for number, atlas in enumerate(placed):
        repeated = run_all(cli, commands_in(atlas.report().html), tmp_path / str(number))
        assert_same(ma.load(repeated["map"]).columns, atlas.columns)


def test_a_report_says_what_is_of_other_data_or_cannot_be_repeated(folder):
    atlas = ma.load(folder / "map")
    other = ma.track_features(folder / PATTERN, array="other")
    page = atlas.report(other, ma.compare(atlas, atlas.columns["Run"] < 4)).html
    assert f"Feature tracks, of separate data ({PATTERN})" in page
    assert re.search("No command repeats .*: groups True against groups False", page)
    assert f"morse-atlas track '{PATTERN}' --array other -o tracks" in commands_in(page)
