"""Patterns, restarts and calendars: which fields are one run, and when each is."""

import json
from pathlib import Path

import cftime
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.fields.collection import ArrayStack
from morse_atlas.core.fields.times import synchronise
from tests.readers.support import columns_of, fields_of, places_of, save, write


def timed(name, times, value=0, units="days since 2000-01-01", calendar="standard"):
    values = np.full((len(times), 4, 6), value) + 0.0
    Path(name).parent.mkdir(exist_ok=True)
    time = "time", times, {"units": units, "calendar": calendar}
    return write(name, time=time, f=("time y x", values))


def firsts(*inputs):
    return fields_of(*inputs)[:, 0, 0].tolist()


def test_a_pattern_says_what_each_part_of_a_path_is():
    cases = [(r, t, z) for r in ("a_1", "b") for t in (2, 10) for z in (5, 20)]
    save(*(f"set{run}/{level}_{time}_{run}" for run, time, level in cases))
    columns = columns_of(pattern := "set{run}/{level}_{time}_{run}.npy")
    assert [*zip(columns["Run"], columns["Time"], columns["Level"], strict=True)] == cases
    assert firsts(pattern) == [*range(8)] and places_of(pattern) == {"Run": "run", "Level": "level"}


def test_what_a_pattern_leaves_open_is_read_as_usual():
    save(*(f"{kind}/m{run}_{step}" for kind in ("dry", "wet") for run in (1, 2) for step in (3, 4)))
    assert columns_of("dry/m{run}_*.npy")["Time"] == [3, 4, 3, 4]
    columns = columns_of("{kind}/m{run}_{time}.npy")
    assert len({*columns["Run"]}) == 4 and {*columns["kind"]} == {"dry", "wet"}
    assert columns_of("dry/m1_{dose}.npy").keys() == {"MemberId", "File", "dose"}


def test_a_patterns_time_may_be_a_date_and_must_be_there():
    save("a_b_2020-01-31", "a_b_2020-02-01T06")
    columns = columns_of("{run}_{time}.npy")
    assert (
        columns["Date"] == ["2020-01-31 00:00", "2020-02-01 06:00"] and columns["Run"][0] == "a_b"
    )
    save("a_b_last")
    with pytest.raises(ma.AtlasError, match=r"a_b_last\.npy: It does not fit the pattern"):
        ma.read_fields("{run}_{time}.npy")


@pytest.mark.parametrize(
    ("names", "pattern", "times"),
    [
        (["case1.9", "case1.10"], "case{run}.{time}.npy", [9, 10]),
        (["f_1.9", "f_1.10"], "f_1.{time}.npy", [9, 10]),
        (["p0.25", "p0.5"], "p{time}.npy", [0.25, 0.5]),
    ],
)
def test_a_number_that_may_be_two_needs_a_pattern(names, pattern, times):
    save(*names)
    with pytest.raises(ma.AtlasError, match="one number or two. Give a pattern"):  # noqa: RUF043
        ma.read_fields("*.npy")
    assert columns_of(pattern)["Time"] == times


@pytest.mark.parametrize("form", ["member_{}", "sample{}", "case{0}/f", "run{0}_seed{0}"])
def test_numbered_members_are_independent_and_have_no_time(form):
    save(*map(form.format, (2, 3, 10)))
    assert "Time" not in columns_of("**/*.npy") and places_of("**/*.npy") == {}
    assert firsts("**/*.npy") == [0, 1, 2]


def test_slices_and_channels_in_names_are_no_runs():
    save(*(f"t{t}_z{z}_ch{c}" for t in (1, 2) for z in (4, 8) for c in (0, 1)))
    assert places_of("*.npy") == {"Slice": "level", "Channel": "channel"}
    assert columns_of("*.npy")["Time"] == [1] * 4 + [2] * 4


def test_files_of_one_name_are_told_apart_by_their_folders():
    save("a/x/f_1", "a/x/f_2", "a/y/f_1", "a/y/g_2")
    assert columns_of("a")["File"] == ["x/f_1.npy", "x/f_2.npy", "y/f_1.npy", "y/g_2.npy"]
    assert columns_of("a/x")["File"] == ["f_1.npy", "f_2.npy"]


def test_the_order_of_unnumbered_inputs_is_kept():
    save(*(names := ["a/x", "b/y", "a/z", "b/w"]))
    assert firsts(*(f"{name}.npy" for name in names)) == [0, 1, 2, 3]


@pytest.mark.parametrize("form", ["pvd", "series", "cinema", "files", "axis"])
@pytest.mark.parametrize(
    ("times", "kept"),
    [([0, 1, 2, 3, 4, 1, 2, 3, 4, 5], [0, 5, 6, 7, 8, 9]), ([0, 0, 1, 2, 2, 3], [1, 2, 4, 5])],
)
def test_a_restart_replaces_the_steps_that_it_repeats(form, times, kept, caplog):
    rows = [(time, timed(f"a.cdb/s_{k}.nc", [time], k)) for k, time in enumerate(times)]
    sets = "".join(f'<DataSet timestep="{time}" file="{name}"/>' for time, name in rows)
    Path("a.pvd").write_text(f"<VTKFile><Collection>{sets}</Collection></VTKFile>")
    Path("a.series").write_text(json.dumps({"files": [{"name": n, "time": t} for t, n in rows]}))
    Path("a.cdb/data.csv").write_text("time,FILE\n" + "".join(f"{t},../{n}\n" for t, n in rows))
    timed("a.nc", times, np.arange(len(times))[:, None, None])
    name = {"cinema": "a.cdb", "files": "a.cdb/s_*.nc", "axis": "a.nc"}.get(form, f"a.{form}")
    columns = columns_of(name)
    assert firsts(name) == kept and columns["MemberId"] == [*range(len(kept))]
    assert places_of(name) == {} and f"replace {len(times) - len(kept)} earlier" in caplog.text


def test_a_series_that_starts_over_is_another_run_and_a_placeholder_repeats_nothing():
    assert columns_of(timed("a.nc", [0, 1, 2, 0, 1]))["Run"] == [0, 0, 0, 1, 1]
    assert len(ma.read_fields(timed("a.nc", [0, 0, 0]))) == 3


def test_a_file_that_starts_late_in_another_continues_it():
    timed("start.nc", range(8), 1), timed("more.nc", range(6, 10), 2)
    assert firsts("*.nc") == [1] * 6 + [2] * 4 and places_of("*.nc") == {}
    timed("more.nc", range(2, 10), 2)
    assert columns_of("*.nc")["Run"] == ["more"] * 8 + ["start"] * 8


def test_parts_continue_within_each_folder_and_stated_runs_never_do():
    for run in "calm", "wild":
        timed(f"{run}/jan.nc", [0, 1]), timed(f"{run}/feb.nc", [31, 32])
    columns = columns_of("*/*.nc")
    assert columns["Time"] == [0, 1, 31, 32] * 2 and places_of("*/*.nc") == {"Run": "run"}
    timed("member_1.nc", range(8)), timed("member_2.nc", range(6, 10))
    assert columns_of("member_*.nc")["Run"] == [1] * 8 + [2] * 4


def test_numbered_steps_may_change_their_grid_and_folders_called_runs_are_runs():
    for step in 1, 2, 3:
        write(f"f_{step}.nc", time=("", step / 2), f=("y x", np.ones((5, 5 + step))))
        timed(f"run{step}/last.nc", [10 + step / 100])
    assert places_of("f_*.nc") == {} and columns_of("run*")["Run"] == ["run1", "run2", "run3"]


def test_numbered_files_that_partly_overlap_need_a_pattern():
    for number, times in enumerate([range(9), range(2, 12), range(12, 15)]):
        timed(f"out{number}.nc", times, number)
    with pytest.raises(ma.AtlasError, match="some overlap. Give a pattern"):  # noqa: RUF043
        ma.read_fields("out*.nc")
    assert firsts("out{time}.nc") == [0] * 2 + [1] * 10 + [2] * 3
    assert len(ma.read_fields("out{run}.nc")) == 22


CALENDARS = ["standard", "noleap", "360_day", "all_leap", "julian", "proleptic_gregorian"]


@given(st.permutations(CALENDARS), st.integers(1700, 2200), st.sampled_from([0, 6, 12]))
def test_equal_dates_get_equal_times_in_any_calendars(calendars, year, hour):
    stacks = []
    for number, calendar in enumerate(calendars[:3]):
        units = f"days since {1600 + 100 * number}-01-01"
        start = cftime.date2num(cftime.datetime(year, 1, 20, hour, calendar=calendar), units)
        stacks.append(ArrayStack(np.zeros((80, 2, 2)), {"Time": start + np.arange(80)}))
        stacks[-1].clock = units, calendar
    synchronise(stacks)
    first = dict(zip(*map(stacks[0].columns.get, ("Date", "Time")), strict=True))
    for stack in stacks[1:]:
        dates, times = stack.columns["Date"], stack.columns["Time"]
        shared = [
            (first[date], time) for date, time in zip(dates, times, strict=True) if date in first
        ]
        assert len(shared) > 70 and np.allclose(*np.transpose(shared), rtol=0, atol=1e-6)
        assert np.all(np.diff(times) > 0)


def test_files_in_two_calendars_are_two_runs():
    timed("a.nc", [0, 1], calendar="noleap"), timed("b.nc", [2, 3], calendar="360_day")
    assert columns_of("*.nc")["Run"] == ["a", "a", "b", "b"]


def test_files_that_state_different_levels_are_one_run():
    for level in 500, 850:
        stated = {"time": ("time", [0, 1]), "p": ("p", [level], {"units": "hPa"})}
        write(f"air_{level}.nc", **stated, f=("time p y x", np.zeros((2, 1, 4, 6))))
    assert places_of("*.nc") == {"p": "level"}
