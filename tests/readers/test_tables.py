import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import morse_atlas as ma
from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.readers.points import read_points

POINTS = [[0.5, -1.25], [2.75, 1e-3], [-3.5, 4.0]]
ROWS = "0.5,-1.25\n2.75,1e-3\n-3.5,4\n"


def points_in(tmp_path, text, *columns):
    (tmp_path / "p.csv").write_bytes(text.encode())
    return read_points(tmp_path / "p.csv", columns)[0].tolist()


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "x,y\n" + ROWS,
        "\ufeffx,y\r\n" + ROWS.replace("\n", "\r\n"),
        "x;y\n" + ROWS.replace(",", ";").replace(".", ","),
        ROWS.replace(",", "\t").replace(".", ","),
        ROWS.replace(",", "   "),
        "# x y\n" + ROWS.replace(",", " "),
        'x,y\n"0,5","-1,25"\n"2,75","0,001"\n"-3,5",4\n',
        "Survey of 2026\n\nx,y\n" + ROWS,
        "Survey,\n,\nx,y\n" + ROWS + ",\n\n",
        "sep=;\nx;y\n" + ROWS.replace(",", ";"),
        "x, y,\n0.5, -1.25,\n\n2.75, 1e-3,\n-3.5, 4,\n",
        "id,x,y\n17,0.5,-1.25\n4,2.75,1e-3\n99,-3.5,4\n",
        "a,b,PointID,name\n0.5,-1.25,17,p\n2.75,1e-3,4,q\n-3.5,4,99,r\n",
        "x,y,label\n0.5,-1.25,0\n2.75,1e-3,0\n-3.5,4,1\n",
        "1,0.5,-1.25\n2,2.75,1e-3\n3,-3.5,4\n",
        ",0,1\n0,0.5,-1.25\n1,2.75,1e-3\n2,-3.5,4\n",
        "0,1\n" + ROWS,
        '"x","y"\n"1",0.5,-1.25\n"2",2.75,1e-3\n"3",-3.5,4\n',
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, text):
    assert points_in(tmp_path, text) == POINTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("17,0.5,1.5\n4,2.5,1.5\n99,3.5,4.5\n", "'column1' holds whole numbers"),
        ("x;y\n1,234;5,678\n2,345;6,789\n", "decimal comma or a thousands separator"),
        ("x,y\n0.5,1.5\n2.5,oops\n3.5,4.5\n", "also 'oops'"),
        ("x,y\n0.5,1.5\n2.5\n3.5,4.5\n", "has 1 cells where the others have 2"),
        ("x,y\n", "no rows"),
        ("", "empty"),
        ("name\nfirst\nsecond\n", "No column holds coordinates"),
    ],
)
def test_an_ambiguous_table_is_named(tmp_path, text, cause):
    with pytest.raises(ma.AtlasError, match=f"p.csv: .*{cause}"):
        points_in(tmp_path, text)


def test_columns_can_be_chosen(tmp_path):
    assert points_in(tmp_path, "n,a\n7,0.5\n4,2.5\n", "a", "n") == [[0.5, 7], [2.5, 4]]


def test_other_formats_of_points(tmp_path):
    from morse_atlas.filters.convert import to_points
    from tests.support import write_vtk

    np.save(tmp_path / "p.npy", POINTS)
    savemat(tmp_path / "p.mat", {"cloud": POINTS, "count": 3})
    write_vtk(tmp_path / "p.vtp", to_points(np.array(POINTS)))
    for name in ("p.npy", "p.mat", "p.vtp"):
        assert read_points(tmp_path / name)[0][:, :2].tolist() == POINTS
    savemat(tmp_path / "p.mat", {"a": POINTS, "b": POINTS})
    with pytest.raises(ma.AtlasError, match="one of 'a', 'b'"):
        read_points(tmp_path / "p.mat")


@given(st.lists(st.text(st.sampled_from("=+-@\"',;<>$ é\n1")), min_size=1, max_size=4))
def test_written_text_stays_text(tmp_path, labels):
    write_table(tmp_path / "t.csv", {"=name": np.array(labels), "X": -np.ones(len(labels))})
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    for (cell, _), label in zip(rows, ["=name", *labels], strict=True):
        assert cell in (label, "'" + label) and not cell.startswith(tuple("=+-@"))
    assert rows[1][1] == "-1.0"


@pytest.fixture
def labelled(tmp_path):
    for name in ("f1", "f2"):
        np.save(tmp_path / f"{name}.npy", np.zeros((4, 8)))

    def columns_with(text):
        (tmp_path / "labels.csv").write_text(text)
        return ma.read_fields(tmp_path / "*.npy", crop=4, labels=tmp_path / "labels.csv").columns

    return columns_with


@pytest.mark.parametrize(
    "text",
    [
        "kind\nwild type\nwild type\n007\n007\n",
        "kind\nwild type\n007\n",
        "member_id;kind\n3;007\n0;wild type\n2;007\n1;wild type\n",
        "file,kind\nf2.npy,007\nf1.npy,wild type\nf3.npy,other\n",
    ],
)
def test_labels_find_their_members(labelled, text):
    assert labelled(text)["kind"].tolist() == ["wild type"] * 2 + ["007"] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind\na\nb\nc\n", "3 rows below its header, for 4 members"),
        ("MemberId,kind\n1,a\n2,a\n3,b\n4,b\n", "no member 4"),
        ("MemberId,kind\n1,a\n1,b\n", "more than one row"),
        ("File,kind\nf1,a\n", "matches no member"),
    ],
)
def test_labels_that_do_not_fit_are_named(labelled, text, cause):
    with pytest.raises(ma.AtlasError, match=cause):
        labelled(text)
