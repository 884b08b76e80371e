import csv

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morse_atlas.outputs.csv_tables import write_table
from morse_atlas.readers.text_tables import read_table

TEXTS = st.text(st.sampled_from("=+-@\"',;|\t#<$ é\na")).map(str.strip)


@given(st.lists(st.tuples(TEXTS, st.floats()), min_size=1, max_size=5))
def test_a_table_holds_no_formula_and_reads_back_the_same(tmp_path, rows):
    labels, numbers = map(np.array, zip(*rows, strict=True))
    columns = {"MemberId": np.arange(len(rows)), "=name": labels, "X": np.append(numbers[1:], -1)}
    write_table(tmp_path / "t.csv", columns)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not any(row[1].startswith(tuple("=+-@")) for row in csv.reader(file))
    np.testing.assert_equal(read_table(tmp_path / "t.csv", has_header=True), columns)


def test_only_text_beyond_ascii_gets_a_byte_order_mark(tmp_path):
    for label, start in [("mutant", b"MemberId"), ("µm", b"\xef\xbb\xbfMemberId")]:
        write_table(tmp_path / "t.csv", {"MemberId": np.arange(1), "kind": np.array([label])})
        assert (tmp_path / "t.csv").read_bytes().startswith(start)


def test_components_become_columns_and_replace_none(tmp_path):
    write_table(tmp_path / "t.csv", {"v_0": np.array([7]), "v": np.float32([[0.1, -2]])})
    assert (tmp_path / "t.csv").read_text() == "v_0,v_0_,v_1\n7,0.1,-2.0\n"
