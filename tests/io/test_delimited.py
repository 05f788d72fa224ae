import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omniga_weka import DataWarning, InputError, read_data, read_table

HEADER = "id,level,count,site,outcome\n"
ROWS = """K1,8.87,1247,harbour,relapse
K2,-1.68,61,hill,stable
K3,,20,Zürich,stable
K4,1208.25,46,hill,relapse
K5,0.5,44,harbour,relapse
K6,1.3,40,hill,stable
"""
CLEAN = HEADER + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "id": ["K1", "K2", "K3", "K4", "K5", "K6"],
        "level": [8.87, -1.68, np.nan, 1208.25, 0.5, 1.3],
        "count": [1247, 61, 20, 46, 44, 40],
        "site": ["harbour", "hill", "Zürich", "hill", "harbour", "hill"],
        "outcome": ["relapse", "stable", "stable", "relapse", "relapse", "stable"],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "data.csv").write_bytes(text.encode(options.get("encoding", "utf-8")))
        return read_data(tmp_path / "data.csv", **options)

    return read


def column(cells, separator=","):
    return "".join(
        f"{cell}{separator}{label}\n"
        for cell, label in zip(["x", *cells], "y" + "ab" * 999, strict=False)
    )


SAME = {
    "clean": CLEAN,
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "thousands points": EUROPEAN.replace("1208", "1.208").replace("1247", "1.247"),
    "thousands spaces": EUROPEAN.replace("1208", "1\xa0208"),
    "thousands commas": CLEAN.replace("1208.25", '"1,208.25"').replace("1247", '"1,247"'),
    "stray spaces": CLEAN.replace(",", " , "),
    "quotes": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "blank rows": "\n" + CLEAN + ",,,,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + ROWS.replace("\n", ",\n"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "accountant's minus": CLEAN.replace("-1.68", "(1.68)"),
    "whole number with a point": CLEAN.replace("61", "61.0"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "NUL padding": CLEAN.replace("hill", "hi\0ll"),
    **{f"missing as {na}": CLEAN.replace(",,", f",{na},") for na in ("NA", "?", "#DIV/0!", "-")},
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_an_ordinary_file_equals_a_clean_one(read, text):
    data = read(text)
    pd.testing.assert_frame_equal(data.frame, EXPECTED, check_exact=True)
    assert data.notes == ()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Cohort, 2024\n\n" + CLEAN, "line 1"),
        ('# A "title\n"on two\nlines"\n' + CLEAN, "line 2"),
        ("Exported,2024-01-05,by,ab\n" + CLEAN, "line 1"),
        (CLEAN.replace("K3", "\n,,,,\n  \nK3"), "lines 4-6: empty"),
        (",Blood,,Place,\n" + CLEAN, "line 1"),
        (HEADER + ",mg/L,10^9/L,,\n" + ROWS, "line 2, which holds units"),
        (CLEAN + "Total,1217.24,1458,,\n", "line 8"),
        (CLEAN + "Total,1217.24\n", "line 8"),
        (CLEAN + "\nMean,243.4,243,,\n* measured twice\n", "line 9"),
        (CLEAN.replace("harbour,relapse", "harbour,Relapse.", 1), "'Relapse.' as 'relapse'"),
        (CLEAN.replace("\n", ",\n").replace("stable,", "stable,ask Jo", 1), "column 6"),
    ],
)
def test_what_surrounds_the_table_is_skipped_and_named(read, text, note):
    data = read(text)
    pd.testing.assert_frame_equal(data.frame, EXPECTED, check_exact=True)
    assert note in " ".join(data.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (",,\n,,\n", "is empty"),
        (HEADER, "no rows"),
        (CLEAN.replace("0.5", "<0.5"), "'<0.5' in column 'level', line 6"),
        (column(["<0.5", 1.5, 2.5, 3.5]), "'<0.5' in column 'x', line 2"),
        (column(["<0.5"] * 50 + [1.5, 2.5, 3.5]), "'<0.5' in column 'x', line 2"),
        (column([1.5, 2.5, 3.5, "10²"]), "'10²'"),
        (CLEAN.replace("0.5", '"0,5"'), "'0,5' in column 'level'"),
        (CLEAN.replace("0.5", "0,5"), "line 6 has 6 values for 5 columns"),
        (column([1] * 200 + ["2,5"]), "line 202 has 3 values"),
        (CLEAN.replace("K3,,", "K3,"), "line 4 has 4 of 5 values"),
        (CLEAN[:-15], "line 7 has 3 of 5 values"),
        (CLEAN.replace("count", "level"), "2 columns are named 'level'"),
        (CLEAN.replace("K5,0.5,44,harbour,", 'K5,0.5,44,harbour,"'), "quotation mark"),
        (column(["1.234", "2.500"], ";"), "--decimal"),
        (column(["1,234", "2,500"], "\t"), "--decimal"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=r"data\.csv: ") as error:
        read(text)
    assert message in str(error.value)


def test_options_settle_what_is_ambiguous(read):
    text = column(["1.234", "2.500"], ";")
    assert read(text, decimal=".").frame.x.tolist() == [1.234, 2.5]
    assert read(text, decimal=",").frame.x.tolist() == [1234, 2500]
    assert read(column([1, 2], " "), separator="space").frame.x.tolist() == [1, 2]
    assert read(column([1.5, 2.5, "<1"]), text_columns=["X"]).frame.x[2] == "<1"


def test_a_decimal_comma_far_down_decides_for_the_whole_file(read):
    values = read(column([1] * 300 + ["1.234", "2,5"], ";")).frame.x
    assert values.tolist()[-2:] == [1234, 2.5]


def test_the_encoding_is_never_guessed(read, tmp_path):
    pd.testing.assert_frame_equal(read(EUROPEAN, encoding="cp1252").frame, EXPECTED)
    with pytest.raises(InputError, match="--encoding cp1252"):
        read_data(tmp_path / "data.csv")
    with pytest.raises(InputError, match="not a known encoding"):
        read_data(tmp_path / "data.csv", encoding="klingon")


def test_gzip_is_unpacked_and_must_be_whole(tmp_path):
    path = tmp_path / "data.csv.gz"
    path.write_bytes(gzip.compress(CLEAN.encode()))
    pd.testing.assert_frame_equal(read_data(path).frame, EXPECTED)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="gzip"):
        read_data(path)
    with pytest.raises(InputError, match=r"absent\.csv: no such file"):
        read_data(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "oral", "none at all", "oral"],
        ["AA", "Aa", "aa", "Aa", "AA", "aa"],
        ["none", "1", "2", "none"],
        ["A", "a", "A", "a"],
        ["ab12", "AB12", "Ab12"],
        ["1", "2", "3a", "3b", "4"],
        ["TRUE", "FALSE", "TRUE"],
        ["-", "+", "-"],
    ],
)
def test_categories_stay_as_spelled(read, cells):
    assert read(column(cells)).frame.x.tolist() == cells
    assert read("z," + column(cells).replace("\n", "\n0.5,")[:-4]).frame.x.tolist() == cells


def test_text_columns_keep_their_spelling(read):
    frame = read("id,x,y,\n007,0.5,01,\n010,1.5,02,\n", text_columns=["ID", -1, "absent"]).frame
    assert frame.to_dict("list") == {"id": ["007", "010"], "x": [0.5, 1.5], "y": ["01", "02"]}


def test_percentages_and_prices_are_numbers(read):
    assert read(column(["12.3%", "100%"])).frame.x.tolist() == [0.123, 1]
    assert read(column(["$12.30", '"$1,000.00"'])).frame.x.tolist() == [12.3, 1000]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/2024", "2/3/2024"],
        ["31.1.24", "3.2.24"],
        ["31 Jan 2024", "3 Feb 2024"],
    ],
)
def test_dates_are_dates(read, cells):
    dates = read(column(cells)).frame.x
    assert dates.tolist() == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 3)]


def test_dates_that_read_both_ways_are_not_guessed(read):
    data = read(column(["01/02/2024", "03/04/2024"]))
    assert list(data.frame) == ["y"]
    assert "day first or month first" in data.notes[0]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, [f"column {n}" for n in range(1, 6)], 6),
        ("1.5,2,0\n2.5,1,1\n0.5,3,0\n", ["column 1", "column 2", "column 3"], 3),
        ("1.5,0,\n2.5,1,\n0.5,0,\n", ["column 1", "column 2"], 3),
        ("0,1,2\n2.5,1,1\n0.5,3,0\n", ["0", "1", "2"], 2),
        ("7157,1956,kind\n1.5,2,a\n2.5,1,b\n3.5,1,b\n", ["7157", "1956", "kind"], 3),
        (",x,y\n0,1.5,a\n1,2.5,b\n", ["column 1", "x", "y"], 2),
        ("x,y\nr1,1.5,a\nr2,2.5,b\nr3,0.5,a\n", ["column 1", "x", "y"], 3),
        ("x,,y\n1.5,2,a\n2.5,1,b\n", ["x", "column 2", "y"], 2),
        ("x,y\n1.5,a\n", ["x", "y"], 1),
        ("x\n1.5\n2.5\n", ["x"], 2),
        ("x,z\n1.5,2\nNA,NA\n,\n2.5,3\n", ["x", "z"], 3),
        ("smoker,sex,y\nyes,f,a\nno,m,b\nyes,f,b\n", ["smoker", "sex", "y"], 3),
        ("id,x,z\nK1,-,-\nK2,1.5,2\nK3,2.5,3\nK4,,\n", ["id", "x", "z"], 4),
    ],
)
def test_names_and_data_are_told_apart(read, text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8), st.booleans(), st.booleans())
def test_numbers_are_read_to_the_exact_double(tmp_path_factory, values, commas, padded):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    text = column([0.5, *(repr(value) + "\xa0" * padded for value in values)], ";")
    path.write_text(text.replace(".", ",") if commas else text, encoding="utf-8")
    assert read_data(path).frame.x.tolist()[1:] == values


@given(st.text(alphabet='ab1.,;"\n\t -%', max_size=40))
def test_any_text_gives_a_table_or_an_input_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        assert len(read_data(path).frame) > 0
    except InputError as error:
        assert "\n" not in str(error)


def test_read_table_splits_off_the_target_and_passes_on_notes(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("A title\n" + CLEAN, encoding="utf-8")
    with pytest.warns(DataWarning, match="A title"):
        assert read_table(path)[1].name == "outcome"
    path.write_text(CLEAN, encoding="utf-8")
    features, labels = read_table(path, "Site")
    assert (list(features), labels.name) == (["id", "level", "count", "outcome"], "site")
    with pytest.raises(InputError, match="no column 'ward'"):
        read_table(path, "ward")


def test_too_many_columns_are_refused(read):
    names = ",".join(f"x{number}" for number in range(100_001))
    with pytest.raises(InputError, match="100,001 columns"):
        read(names + "\n" + "1," * 100_000 + "1\n")
