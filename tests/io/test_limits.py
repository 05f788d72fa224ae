"""A small packed file that is past the limits is refused before it is held in memory."""

import gzip
import os
import tracemalloc

import pytest

from omniga_weka import InputError, read_data

NUMERIC = "@attribute x numeric\n"
ARFF = "@relation r\n" + NUMERIC
MILLION = 1_000_000


def packed(path, head, piece, times):
    """Gzip files may be joined, so the piece is packed once."""
    path.write_bytes(gzip.compress(head.encode()) + gzip.compress(piece.encode()) * times)
    return path


@pytest.mark.parametrize(
    ("name", "head", "piece", "unit"),
    [
        ("rows.csv", "a,b\n", lambda: "1,2\n" * MILLION, "rows"),
        ("cells.csv", "", lambda: ("," * 9999 + "\n") * 400, "cells"),
        ("columns.csv", "", lambda: ("1," * 200_000 + "\n") * 10, "columns"),
        ("line.csv", "a,b\n", lambda: "1," * MILLION, "a line is over"),
        ("rows.arff", ARFF + "@data\n", lambda: "1\n" * MILLION, "rows"),
        ("sparse.arff", ARFF + NUMERIC * 999 + "@data\n", lambda: "{}\n" * MILLION, "cells"),
        ("columns.arff", ARFF, lambda: NUMERIC * 100_000, "columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_file_past_a_limit_is_refused_in_little_memory(
    tmp_path, monkeypatch, name, head, piece, unit
):
    monkeypatch.setattr("omniga_weka.core.limits.MAX_ROWS", MILLION // 5)  # Tracing is slow.
    monkeypatch.setattr("omniga_weka.core.limits.MAX_CELLS", 5 * MILLION)
    path = packed(tmp_path / f"{name}.gz", head, piece(), times=500)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"{unit}.* limit"):
            read_data(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100 * MILLION


@pytest.mark.parametrize(
    ("limit", "unit"), [("source.MAX_CHARACTERS", "characters"), ("arff.MAX_ARFF_LINES", "lines")]
)
def test_comments_count_towards_a_limit_too(tmp_path, monkeypatch, limit, unit):
    monkeypatch.setattr(f"omniga_weka.io.{limit}", 1000)
    with pytest.raises(InputError, match=f"limit of 1,000 {unit}"):
        read_data(packed(tmp_path / "notes.arff.gz", ARFF, "%\n", times=1001))


def test_a_pipe_is_read_although_it_cannot_be_read_twice():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write("a,b\n1,x\n2,y\n")
    with os.fdopen(reading):
        assert read_data(f"/dev/fd/{reading}").frame["b"].tolist() == ["x", "y"]
