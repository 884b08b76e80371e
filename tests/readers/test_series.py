"""Order, times and runs, from file names and indexes."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import morse_atlas as ma
from morse_atlas.core.members import PLACE
from morse_atlas.readers.fields import reopened
from morse_atlas.readers.numbering import numbers_in
from tests.readers.support import columns_of, fields_of, save


@pytest.mark.parametrize(
    "times",
    [
        {"step_2": 2, "step_10": 10, "step_011": 11},
        {"data_801": 801, "data_802": 802, "data_805": 805},
        {"flow.1": 1, "flow.2": 2, "flow.10": 10},
        {"t0.25": 0.25, "t0.5": 0.5, "t1": 1},
        {"t0.01": 0.01, "t0.02": 0.02, "t0.03": 0.03},
        {"t0p5": 0.5, "t1p0": 1, "t10p25": 10.25},
        {"f_190010": 190010, "f_200010": 200010},
        {"a-1": 1, "a-2": 2, "a-10": 10},
        {"t_-2": -2, "t_-1": -1, "t_0.5": 0.5},
        {"u_5.0e-01": 0.5, "u_1.0e+00": 1, "u_1.5e+01": 15},
        {"re100_v2_3": 3, "re100_v2_20": 20},
        {"out_0001_t0.5": 0.5, "out_0002_t1.5": 1.5},
    ],
    ids=lambda times: next(iter(times)),
)
def test_the_number_in_the_name_gives_order_and_time(times):
    save(*times)
    Path("._junk.npy").write_text("left by another system")
    for inputs in (["."], ["*.npy"], sorted(Path().glob("[!.]*"))):
        assert fields_of(*inputs)[:, 0, 0].tolist() == list(range(len(times)))
        assert columns_of(*inputs)["Time"] == list(times.values())
        assert "Run" not in columns_of(*inputs)


@pytest.mark.parametrize(
    "form",
    ["run{0}_t{1}", "t{1}_run{0}", "{0}_{1}", "n{1}_member{0}"],
)
def test_two_numbers_are_a_run_and_a_step(form, caplog):
    caplog.set_level("INFO")
    save(*(form.format(run, step) for run in (2, 10) for step in (0, 5, 10)))
    columns = ma.read_fields("*.npy").columns
    assert columns["Run"].tolist() == [2] * 3 + [10] * 3 and columns.named(*PLACE) == ["Run"]
    assert columns["Time"].tolist() == [0, 5, 10] * 2
    assert caplog.messages == ["Read 6 fields from 6 files: 2 runs, 3 times from 0 to 10."]


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 1700)), min_size=2), st.integers(0, 5))
def test_names_give_back_the_numbers_that_made_them(pairs, width):
    pairs = sorted(pairs | {(10, 1701)})
    runs, steps = numbers_in([f"sim{run}_t{step:0{width}}" for run, step in pairs])
    assert [*zip(runs.values, steps.values, strict=True)] == pairs
    assert (runs.role, steps.role) == ("run", "time")


@pytest.mark.parametrize("form", ["sst_{}-{}-{}", "{}{}{}", "v2_{}_{}_{}T0000"])
def test_dates_in_names_are_dates(form):
    days = ["2019-12-31", "2020-01-01", "2020-03-01"]
    save(*(form.format(*day.split("-")) for day in days))
    columns = columns_of("*.npy")
    assert columns["Date"] == days and np.diff(columns["Time"]).tolist() == [1, 60]
    assert "Run" not in columns


@pytest.mark.parametrize("inputs", [["all"], ["all/*"], ["all/*/*.npy"], ["all/calm", "all/wild"]])
def test_sibling_folders_are_runs(inputs):
    save(*(f"all/{run}/f_{step}" for run in ("calm", "wild") for step in (1, 2)))
    columns = columns_of(*inputs)
    assert columns["Run"] == ["calm", "calm", "wild", "wild"] and columns["Time"] == [1, 2, 1, 2]


def test_two_series_in_a_folder_are_runs():
    save("a_1", "a_2", "b_1", "b_2")
    assert columns_of(".")["Run"] == columns_of("*")["Run"] == ["a", "a", "b", "b"]


def test_runs_at_one_time_are_no_series():
    save("run1_t7", "run2_t7")
    assert columns_of(".")["Run"] == [1, 2] and columns_of(".")["Time"] == [7, 7]


@pytest.mark.parametrize("inputs", [".", "*/p.npy"])
def test_folders_named_for_times_are_steps(inputs):
    save("0.5/p", "2/p", "10/p")
    columns = columns_of(inputs)
    assert columns["Time"] == [0.5, 2, 10] and "Run" not in columns and "Source" not in columns


@pytest.mark.parametrize("form", ["step{1}_re{0}", "t{1}_tile{0}"])
def test_a_number_after_an_unknown_word_needs_a_pattern(form):
    save(*(form.format(other, step) for other in (2, 10) for step in (0, 5)))
    with pytest.raises(ma.AtlasError, match="may count runs, or parts of one"):
        ma.read_fields("*.npy")
    assert columns_of(form.format("{run}", "{time}") + ".npy")["Run"] == [2, 2, 10, 10]


def test_numbered_stacks_stand_alone():
    save("sample_1", "sample_2", shape=(2, 5, 6))
    columns = columns_of("*.npy", slices_are_time=True)
    assert columns["Run"] == [1, 1, 2, 2] and columns["Time"] == [0, 1, 0, 1]
    assert "Slice" not in ma.read_fields("*.npy", slices_are_time=True).columns.named(*PLACE)


def test_pictures_are_slices_unless_their_names_say_time():
    for name in ("z4", "z8", "frame4", "frame8"):
        Image.new("L", (4, 4)).save(f"{name}.png")
    assert "Time" not in columns_of("z*") and columns_of("z*")["Slice"] == [0, 1]
    for fields in ma.read_fields("z*", slices_are_time=True), ma.read_fields("frame*"):
        assert fields.columns["Time"].tolist() == [4, 8] and not fields.columns.named(*PLACE)


def test_a_series_file_gives_the_times():
    save("s_0", "s_1", "s_2")
    files = [{"name": f"s_{k}.npy", "time": time} for k, time in enumerate((0, 0.5, 2))]
    Path("s.npy.series").write_text(json.dumps({"file-series-version": "1.0", "files": files}))
    assert columns_of("s.npy.series")["Time"] == columns_of(".")["Time"] == [0, 0.5, 2]


def test_cinema_skips_empty_cells_and_columns_that_only_start_like_file():
    save("a.cdb/0", "a.cdb/1")
    Path("a.cdb/data.csv").write_text("file_size,FILE\n10,0.npy\n15,\n20,1.npy\n")
    assert fields_of("a.cdb")[:, 0, 0].tolist() == [0, 1]
    assert columns_of("a.cdb")["file_size"] == [10, 20]


def test_cinemas_parameters_tell_runs_apart_and_its_measures_do_not():
    rows = [(re, angle, time) for re in (100, 200) for angle in (0, 5) for time in (1, 2, 3)]
    save(*(f"a.cdb/{k}" for k in range(len(rows))))
    lines = [f"{k * 7 % 11},{t * 10},{re},{a},{t},{k}.npy" for k, (re, a, t) in enumerate(rows)]
    Path("a.cdb/data.csv").write_text("\n".join(["drag,step,re,angle,time,FILE", *lines]))
    assert ma.read_fields("a.cdb").columns.named(*PLACE) == ["re", "angle"]


@pytest.mark.parametrize("inputs", [".", "*.npy", "**/*.npy"])
def test_a_maps_own_files_are_no_input(inputs):
    save("f_1", "f_2", "arcs", "map/latent", ".morse-atlas-unfinished-x/arcs")
    for folder, own in (Path(), "arcs.npy"), (Path("map"), "latent.npy"):
        record = {"format": "Morse Atlas map", "files": [own, "settings.json"]}
        (folder / "settings.json").write_text(json.dumps(record))
    assert columns_of(inputs)["File"] == ["f_1.npy", "f_2.npy"]
    assert len(ma.read_fields("arcs.npy")) == 1


def test_real_ensemble(data):
    pytest.importorskip("vtkmodules", reason="needs ParaView, or the extra vtk")
    assert ma.read_fields(data / "heated_cylinder.cdb").columns.named(*PLACE) == ["sim"]
    loose = columns_of(data / "heated_cylinder.cdb/data")
    assert loose["Run"][::10] == list(range(1, 9)) and loose["Time"][4:7] == [3.9, 4, 4.2]


def test_members_are_reopened_in_the_order_that_was_saved():
    save("flow.1", "flow.2", "flow.10")
    saved = {
        "MemberId": np.arange(3),
        "File": np.array(["flow.1.npy", "flow.10.npy", "flow.2.npy"]),
    }
    fields = reopened({"file_names": ["*.npy"]}, saved)
    assert [fields.field(row)[0, 0] for row in range(3)] == [0, 2, 1]
    Path("flow.2.npy").rename("flow.3.npy")
    with pytest.raises(ma.AtlasError, match="have changed"):
        reopened({"file_names": ["*.npy"]}, saved)
