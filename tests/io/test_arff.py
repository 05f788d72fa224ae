import gzip

import pandas as pd
import pytest

from omniga_weka import DataWarning, InputError, read_data, read_table

HEADER = """% A comment
@RELATION study
@attribute id string
@attribute 'size µm' integer [1,9]
@attribute outcome {"slow, late", 'Orlan\\'s', 京都}
@data
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "data.arff").write_bytes(text.encode())
        return read_data(tmp_path / "data.arff")

    return read


def test_types_quotes_and_missing_values(read):
    data = read("\ufeff" + HEADER + "007,0.1,京都\r\n?,?,'Orlan\\'s', % note\r\nb,3e2,?")
    labels = ["slow, late", "Orlan's", "京都"]
    expected = {
        "id": ["007", float("nan"), "b"],
        "size µm": [0.1, None, 300],
        "outcome": pd.Categorical(["京都", "Orlan's", None], labels),
    }
    pd.testing.assert_frame_equal(data.frame, pd.DataFrame(expected), check_exact=True)
    assert data.weights is None


def test_sparse_rows_in_gzip(tmp_path):
    path = tmp_path / "data.arff.gz"
    path.write_bytes(gzip.compress((HEADER + "{0 a, 1 2.5, 2 京都}\n{}\n").encode()))
    assert read_data(path).frame.fillna({"id": "none"}).to_dict("list") == {
        "id": ["a", "none"],
        "size µm": [2.5, 0],
        "outcome": ["京都", "slow, late"],
    }


def test_weights_are_returned_or_warned_of(read, tmp_path):
    assert read(HEADER + "a,1,京都,{3}\nb,2,京都\n{1 2},{0.5}").weights.tolist() == [3, 1, 0.5]
    with pytest.warns(DataWarning, match="sample_weight"):
        read_table(tmp_path / "data.arff")


def test_dates_are_as_written(read):
    # New York's clocks skipped this hour.
    text = '@relation r\n@attribute at date "dd MMM yyyy HH:mm"\n@data\n"10 Mar 2024 02:30"\n?\n'
    assert read(text).frame["at"].tolist() == [pd.Timestamp("2024-03-10 02:30"), pd.NaT]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "a,1,京都\nb,2,京都,81\n", "line 8: 4 values for 3 attributes"),
        (HEADER + "a,1,gelatin\n", "line 7: nominal value not declared in header at 'gelatin'"),
        (HEADER + "a,1\nb,2,京都\n", "line 7: premature end of line"),
        (HEADER + "a,high,京都\n", "line 7: number expected at 'high'"),
        (HEADER + "a,1,京都,{heavy}\n", "line 7: a weight"),
        (HEADER + "a,1,京都,{-1}\n", "line 7: a weight"),
        (HEADER, "no rows"),
        ("@relation r\n@attribute a numeric", "premature end of file"),
        ("@relation r\n@attribute a {x,y", "line 2"),
        ("@relation r\n@attribute a real\n@attribute a real\n@data\n1,2", "'a'"),
        ("a,b\n1,2\n", "@relation expected"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=r"data\.arff: ") as error:
        read(text)
    assert message in str(error.value)
