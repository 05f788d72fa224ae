import csv
import errno
import io
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omniga_weka import InputError, ResourceError, read_data, write_table
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.core.atomic import atomic_write

ODD_TEXT = st.text(alphabet="a1 ,?%{}'\"\\\n\r\t@=-é京😀", min_size=1, max_size=5)


@given(st.lists(ODD_TEXT, min_size=2, max_size=5, unique=True), st.floats())
def test_weka_reads_back_any_name_label_and_number(tmp_path_factory, texts, number):
    path = tmp_path_factory.getbasetemp() / "odd name.arff"
    labels = pd.Categorical([*texts, None], texts)
    frame = pd.DataFrame({texts[0]: labels, texts[1]: number})
    write_table(frame, path)
    pd.testing.assert_frame_equal(read_data(path).frame, frame, check_exact=True)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.arff", "out.csv.gz"])
def test_a_written_table_reads_back(tmp_path, name):
    columns = {
        "=id": ["=1+1", "@a", "-b, c", '"d"'],
        "p": [0.1 + 0.2, 1e-300, -1.5, 2.0],
        "day": list(pd.date_range("2024-01-01", periods=4)),
    }
    write_table(pd.DataFrame(columns), tmp_path / name)
    assert read_data(tmp_path / name).frame.to_dict("list") == columns


def test_text_never_acts_as_a_formula(capsys):
    risky = ["=SUM(A1)", "+A1", "-2+3", "@x", "\t=1", "\r=1"]
    harmless = ["-1", "+", "+/-", "a=b"]
    write_table(pd.DataFrame({"=x": pd.Categorical(risky + harmless), "n": -1.5}), None)
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert [row[0][0] for row in rows[:7]] == ["'"] * 7
    assert rows[7:] == [[text, "-1.5"] for text in harmless]


def test_missing_values_are_empty_cells(capsys):
    write_table(pd.DataFrame({"a": ["x", None], "b": [np.nan, 1.5]}), None)
    assert capsys.readouterr().out == "a,b\nx,\n,1.5\n"


def test_a_terminal_gets_no_control_codes(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write_table(pd.DataFrame({"a": ["\x1b[31mred"]}), None)
    assert capsys.readouterr().out == "a\n\\x1b[31mred\n"


def test_a_full_disk_leaves_the_old_file(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(ResourceError, match="model: no space"), atomic_write(path) as file:
        file.write(b"new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["old"]


def test_a_file_that_excel_holds_open_is_kept_and_the_message_says_so(tmp_path, monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(InputError, match=r"out\.csv.*Excel has it open"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "out.csv")
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["old"]


def test_a_writable_file_in_a_read_only_folder_is_refused_before_the_work():
    user = os.geteuid()
    with TemporaryDirectory() as folder:  # Unlike tmp_path, within any user's reach.
        model = Path(folder, "model")
        model.touch()
        model.chmod(0o666)
        check_outputs([model], [])
        assert list(model.parent.iterdir()) == [model]
        model.parent.chmod(0o555)
        os.seteuid(user or 65534)  # Root may write anywhere.
        try:
            with pytest.raises(InputError, match="model: its folder is read-only"):
                check_outputs([model], [])
        finally:
            os.seteuid(user)


def test_replacing_keeps_permissions_and_links(tmp_path):
    path, link = tmp_path / "model", tmp_path / "latest"
    path.write_text("old")
    path.chmod(0o600)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent/out.csv", "folder does not exist"), (".", "is a directory"), ("a.xlsx", ".csv")],
)
def test_a_bad_destination_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / name)
