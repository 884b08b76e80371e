import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.reporting import recorded
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.readers.labels import labelled

NUMBERS = (1, 2, 3, 10)
SERIES = {"File": [f"s{k}.npy" for k in NUMBERS], "Time": [1.0, 2.0, 3.0, 10.0]}
STEPS = {"File": ["a.nc", "a.nc", "b.nc", "b.nc"], "Time": np.float32([0.1, 0.2, 0.1, 0.2])}
RUNS = {"Source": ["r1/s*.npy"] * 2 + ["r2/s*.npy"] * 2, "File": ["s1.npy", "s2.npy"] * 2}
NUMBERED = {"File": ["001.tif", "002.tif", "003.tif", "004.tif"]}


@pytest.fixture
def label(tmp_path):
    def columns_with(text, members=SERIES, files=None):
        (tmp_path / "labels.csv").write_bytes(text.encode())
        members = {"MemberId": np.arange(4)} | {k: np.array(v) for k, v in members.items()}
        return labelled(members, tmp_path / "labels.csv", files)

    return columns_with


def test_coordinates_along_runs_and_times_are_labels():
    along = {"kind": ("run", ["a", "b"]), "index": ("time", [0.5, 0.1])}
    array = xr.DataArray(np.zeros((2, 2, 5, 6)), along, ("run", "time", "y", "x"))
    columns = ma.read_fields(array).columns
    assert {*columns.named("label")} == {*along} and columns.named("run") == ["run"]
    assert columns["kind"].tolist() == [*"aabb"] and columns["index"].tolist() == [0.5, 0.1] * 2


def test_an_unquoted_thousands_separator_shifts_no_column(label):
    with pytest.raises(ma.AtlasError, match="has 3 cells"):
        label("dose,kind\n1,200.5,a\n2,300.5,b\n4,100.5,c\n900,d\n")


@pytest.mark.parametrize("header", ["File", "filename", "Image ID", "Échantillon", ""])
@pytest.mark.parametrize(
    "form", ["s{}.npy", "s{}", "S{}.NPY", "s{}.tif", "./in/s{}.npy", "C:\\My data\\s{}.npy"]
)
def test_file_names_are_found_in_any_column(label, header, form):
    rows = [f"{form.format(k)},{kind}" for k, kind in [(1, "a"), (10, "d"), (2, "b"), (3, "c")]]
    columns = label("\n".join([f"{header},kind", *rows]))
    assert columns["kind"].tolist() == [*"abcd"] and columns.named("label") == ["kind"]


@pytest.mark.parametrize(
    ("members", "text"),
    [
        (SERIES, "kind\na\nb\nc\nd\n"),
        (SERIES, "member_id;kind\n3;d\n0;a\n2;c\n1;b\n"),
        (SERIES, "time,kind\n10,d\n1.0,a\n2,b\n3,c\n4,e\n"),
        (SERIES, "\ufeffsep=;\r\nfile;kind\r\ns10;d\r\ns1;a\r\n;\r\ns2;b\r\ns3;c\r\ns4;e\r\n"),
        (SERIES, "My runs,,\n\nf,kind,note\ns10,d\ns1,a,odd\ns2,b\ns3,c\n"),
        (SERIES, "MemberId,name,kind\n0,s1,a\n1,s10,d\n2,s2,b\n3,s3,c\n"),
        (SERIES, "after,file,kind\ns3,s10,d\n,s1,a\ns1,s2,b\ns2,s3,c\n"),
        (STEPS, "file,time,kind\nb,0.2,d\nb,0.1,c\na,0.1,a\na,0.2,b\n"),
        (STEPS, "file,kind\nb,c\nb,d\na,a\na,b\n"),
        (RUNS, "f,kind\nD:\\r2\\s2.npy,d\nr2/s1,c\nr1/s1,a\nr1/s2,b\nr3/s1,e\n"),
        (RUNS | {"Run": [1, 1, 2, 2]}, "run,f,kind\n2,s2,d\n2,s1,c\n1,s1,a\n1,s2,b\n"),
        (NUMBERED, "picture,kind\n4,d\n1,a\n2,b\n3,c\n"),
        ({"File": ["a.npy"] * 4}, "kind,dose\na,1\nb,2\nc,3\nd,4\n"),
        ({"File": ["1.npy"] * 2 + ["2.npy"] * 2}, "n,kind\n1,a\n2,b\n3,c\n4,d\n"),
        ({"File": ["3.npy", "2.npy", "1.npy", "0.npy"]}, "MemberId,kind\n0,a\n1,b\n2,c\n3,d\n"),
        (NUMBERED, "class,kind\n2,a\n1,b\n2,c\n1,d\n"),
        ({"Source": ["é.h5", "x.h5", "y.h5", "z.h5"]}, "v,kind\nz,d\ne\u0301,a\nx,b\ny,c\n"),
        (
            {"Date": [f"2024-01-{day}T00:00:00" for day in (10, 11, 20, 21)]},
            "date,kind\n2024-01-21,d\n2024-01-10 00:00,a\n2024-01-11,b\n2024-01-20,c\n",
        ),
    ],
)
def test_labels_find_their_members(label, members, text):
    assert label(text, members)["kind"].tolist() == [*"abcd"]


def test_a_file_without_a_header_loses_no_row(label):
    assert label("s10.npy,d\ns1.npy,a\ns2.npy,b\ns3.npy,c\n")["column2"].tolist() == [*"abcd"]


def test_folders_tell_files_apart(label):
    files = [f"/data/{run}/s{k}.npy" for run in "xy" for k in (1, 2)]
    with recorded() as messages:
        columns = label("f,kind\ny/s1.npy,c\nx/s1.npy,a\nz/s2.npy,e\n", {}, files)
    assert columns["kind"].tolist() == ["a", "", "c", ""] and "no row for 2" in messages[-1]


@pytest.mark.parametrize(("name", "kept_as"), [("time", "time"), ("Time", "Time_")])
def test_a_label_file_may_have_its_own_time(label, name, kept_as):
    columns = label(f"File,{name}\ns1.npy,10\ns10.npy,1\ns2.npy,3\ns3.npy,2\n")
    assert columns[kept_as].tolist() == [10, 3, 2, 1] and columns.roles[kept_as] == "label"
    assert columns["Time"].tolist() == SERIES["Time"]
    assert label(f"f,{name}\nb,90\na,0\n", STEPS)[kept_as].tolist() == [0, 0, 90, 90]


def test_members_without_times_may_get_them(label):
    columns = label("Time,Run\n0,a\n5,a\n0,b\n5,b\n", {})
    assert columns.named("time") == ["Time"] and columns.named("run") == ["Run"]


@pytest.mark.parametrize(
    "texts",
    [
        ["1_11", "11_1", "1_1", "2"],
        ["1.1", "1.10", "2", "3"],
        ["1.8", "1.9", "1.10", "1.11"],
        ["007", "8", "9", "10"],
        ["NA", "EU", "null", "None"],
        ["NA", "NA", "NA", "NA"],
        ["TRUE", "false", "1/2", "2024-03-01"],
        ["3E5", "1E2", "2", "3"],
        ["12345678901234567890", "12345678901234567891", "1", "2"],
    ],
)
def test_text_is_kept_as_written(label, texts):
    assert label("\n".join(["kind", *(f'"{text}"' for text in texts)]))["kind"].tolist() == texts


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        ("1 -2 30 4", [1, -2, 30, 4]),
        ("0.10 1.20 -0.00 0.00", [0.1, 1.2, 0, 0]),
        ("0.5 1.0 1.25 1e3", [0.5, 1, 1.25, 1000]),
        ("1,200.5 3 1,000,000 0.5", [1200.5, 3, 1e6, 0.5]),
        ("1.200,5 3 1'000 -7,25", [1200.5, 3, 1000, -7.25]),
        ("0,5 NA 1,250 2", [0.5, np.nan, 1.25, 2]),
    ],
)
def test_numbers_stay_numbers_above_a_row_of_totals(label, texts, numbers):
    rows = [f"s{k};{text}" for k, text in zip(NUMBERS, texts.split(), strict=True)]
    columns = label("\n".join(["file;dose", ";mg", *rows, "Total;-"]))
    np.testing.assert_array_equal(columns["dose"], numbers)


def test_thousands_beside_decimal_commas_are_not_fractions(label):
    columns = label("dose;count\n0,5;1.200,0\n1.250,75;15\n2;23.000\n3;7\n")
    assert columns["count"].tolist() == [1200, 15, 23000, 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind\na\nb\nc\n", "3 rows below its header, for 4 members"),
        ("MemberId,kind\n1,a\n2,a\n3,b\n4,b\n", "no member 4"),
        ("MemberId,kind\n1,a\n1,b\n", "more than one row"),
        ("f,kind\ns1,a\ns2,b\ns1,b\n", "more than one row"),
        ("File,kind\nt1,a\nt2,b\nt3,c\nt4,d\n", "matches no member's file"),
        ("f,kind\nt1.npy,a\nt2.npy,b\nt3.npy,c\nt4.npy,d\n", "matches no member's file"),
        ("f kind\ns1.npy a\ns10.npy d\ns2.npy b\ns3.npy c\n", "matches no member's file"),
        ("time,kind\n0,a\n10,b\n20,c\n30,d\n", "time '0' matches no member's"),
        ("a,b,kind\ns1,s2,a\ns2,s1,b\n", "Call the one that does File"),
        ("n;kind\n1,200;a\n15;b\n3;c\n4;d\n", "'1,200' in column 'n' may have a decimal comma"),
        ("n;kind\n1,200.5;a\n0,5;b\n3;c\n4;d\n", "decimal comma or a thousands separator"),
        ("f,kind\ns1,a\ns10,d\nx,b\ny,c\n", "column 'f' name the members' files"),
        ("MemberId\n0\n1\n2\n3\n", "adds no column"),
    ],
)
def test_labels_that_do_not_fit_are_named(label, text, cause):
    with pytest.raises(ma.AtlasError, match=f"labels.csv: .*{cause}"):
        label(text)


@given(order=st.permutations(range(4)), delimiter=st.sampled_from(",;\t|"))
def test_the_order_of_rows_never_matters(label, order, delimiter):
    rows = [("name", "rank"), *((f"s{NUMBERS[k]}", str(k)) for k in order)]
    assert label("\n".join(map(delimiter.join, rows)))["rank"].tolist() == [0, 1, 2, 3]


def test_a_written_table_serves_as_labels(label, tmp_path):
    first = label("f,kind\nb,-é\na,007\n", STEPS)
    write_table(tmp_path / "scatter.csv", first.take(np.array([3, 1, 0, 2])))
    again = label((tmp_path / "scatter.csv").read_text(encoding="utf-8"), STEPS)
    assert {k: v.tolist() for k, v in again.items()} == {k: v.tolist() for k, v in first.items()}


@pytest.mark.parametrize(
    "text", ["kind\na\na\nb\nb\n", "kind\na\nb\n", "picture,kind\nf10,b\nf2,a\nf3,other\n"]
)
def test_crops_get_the_labels_of_their_files(tmp_path, text):
    for name in ("f2", "f10"):
        np.save(tmp_path / f"{name}.npy", np.zeros((4, 8)))
    (tmp_path / "labels.csv").write_text(text)
    fields = ma.read_fields(tmp_path / "*.npy", crop=4, labels=tmp_path / "labels.csv")
    assert fields.columns["kind"].tolist() == [*"aabb"]


@pytest.mark.parametrize("key", ["", "MemberId", "Run"])
@pytest.mark.parametrize("name", ["treated", "seed", "case", "sample_id"])
def test_labels_change_no_role(tmp_path, key, name):
    rows = [f"{k},{k % 2}" if key else f"{k % 2}" for k in range(2 if key == "Run" else 6)]
    (tmp_path / "a.csv").write_text("\n".join([f"{key},{name}".strip(","), *rows]))
    plain, both = (
        ma.read_fields(np.zeros((2, 3, 5, 6)), axes="rtyx", labels=labels).columns
        for labels in ("", tmp_path / "a.csv")
    )
    assert both.roles == plain.roles | {name: "label"}


def test_labels_do_not_split_the_runs_that_there_are(label):
    assert label("run,kind\n1,a\n1,a\n2,b\n2,b\n", {"Source": [0] * 4}).named("run") == ["Source"]


def test_a_space_that_does_not_break_makes_no_other_class(label):
    assert len({*label("kind\nwild type\nwild\N{NO-BREAK SPACE}type\nb\nb\n")["kind"]}) == 2
