"""CSV, TSV and other delimited text as a grid of cells."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

import pandas as pd

from omniga_weka.core.coding.numbers import MISSING
from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import MAX_LINE_CHARACTERS, check_size
from omniga_weka.io.header import (
    HEAD_ROWS,
    TAIL_ROWS,
    Header,
    Row,
    count_footer_rows,
    find_header,
)
from omniga_weka.io.options import ReadOptions
from omniga_weka.io.rows import Cells, Grid
from omniga_weka.io.source import Blocks

# Commas come last because they also occur in decimals and names, so a tie goes against them.
_SEPARATORS = "\t;|,"
_SEPARATOR_WORDS = {"tab": "\t", r"\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(rb'"?sep=([^\w"\n])"?\n')
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
# Lines of cells that pandas may read, since there is one way to: 12 and 1.5, but not 012 or 1.500.
_WHOLE = re.compile(r"(?:(?:0|-?[1-9]\d{0,14})\n)+")
_PLAIN_FRACTION = {
    mark: re.compile(rf"^-?(?:0[{mark}]\d+|\d+[{mark}](?:\d\d?|\d{{4,}}|\d+[eE].+))$", re.MULTILINE)
    for mark in ".,"
}
# Before 3.1, pandas' default parser can be one bit off.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def delimited_within_limits(blocks: Blocks, separator: str | None, options: ReadOptions) -> Blocks:
    """Each line after the first counts as a row, as wide as the widest of the first lines."""
    lines = width = 0
    for block in blocks:
        if len(block) > MAX_LINE_CHARACTERS and not block.endswith(b"\n"):
            raise InputError(f"a line is over the limit of {MAX_LINE_CHARACTERS:,} characters.")
        if not lines:
            *_, head = _opened(block, separator, options)
            width = max(map(len, head), default=0)
        lines += block.count(b"\n")
        check_size(lines - 1, width)
        yield block


def _opened(
    utf8: bytes, separator: str | None, options: ReadOptions
) -> tuple[bytes, str, list[list[str]]]:
    """The text as plain CSV, its separator, and its first rows."""
    if hint := _EXCEL_HINT.match(utf8):
        separator = separator or hint[1].decode()
        utf8 = utf8[hint.end() - 1 :]
    separator = _checked(separator) if separator else _find_separator(utf8, options.skip_lines)
    utf8 = _plain_csv(utf8, separator, options.skip_lines)
    return utf8, separator, list(islice(_records(utf8, separator), HEAD_ROWS))


def read_delimited(utf8: bytes, separator: str | None, options: ReadOptions) -> Grid:
    utf8, separator, head = _opened(utf8, separator, options)
    header = find_header(head, "line", options)
    sample = head[header.first_data :]
    header = _with_row_names(header, sample)
    width = max([len(header.names), *map(len, sample)])
    check_size(utf8.count(b"\n") - header.first_data, len(header.names))
    names = [name or f"column {at}" for at, name in enumerate(header.names, start=1)]
    as_text = options.kinds(names, header.names).as_text
    columns = zip(names, zip_longest(*filter(None, sample), fillvalue=""), strict=False)
    starts = {
        at: "\n".join(cells) + "\n"
        for at, (name, cells) in enumerate(columns)
        if name not in as_text
    }
    whole = {at for at, text in starts.items() if _WHOLE.fullmatch(text)}
    plain = {
        mark: {at for at, text in starts.items() if mark in text and form.search(text)}
        for mark, form in _PLAIN_FRACTION.items()
        if mark != separator
    }
    mark = max(plain, key=lambda mark: len(plain[mark]))
    try:
        cells = _parse(utf8, separator, mark, header.first_data, width, whole, plain[mark])
    except pd.errors.ParserError:
        _refuse_ragged(utf8, separator, header)
        raise InputError("a quotation mark opens a value that never closes.") from None
    # pandas pads a short row with missing values, so most files need no second look.
    if len(cells) > len(header.names) or pd.isna(cells[-1]).any():
        _refuse_ragged(utf8, separator, header)
    return Grid(header, cells[: len(header.names)], "line", separator, mark)


def _plain_csv(utf8: bytes, separator: str, skip: Collection[int]) -> bytes:
    """With the lines to skip emptied, and double quotes for the single ones that Weka writes."""
    quoted = rb'"(?:[^"]|"")*"'
    gap = re.escape(separator.encode())
    start = rb"(?:^|(?<=" + gap + rb")) *"
    if b"'" in utf8:
        single = rb"'((?:[^'\\\n]|\\.)*)'(?= *(?:" + gap + rb"|$))"
        utf8 = re.sub(rb"(?m)%b(?:%b|%b)" % (start, quoted, single), _double_quoted, utf8)
    if not skip:
        return utf8
    records = re.finditer(rb"(?m)(?:%b%b|[^\n])*\n?" % (start, quoted), utf8)
    first = list(islice(records, max(skip)))
    lines = (b"\n" if at in skip else record[0] for at, record in enumerate(first, start=1))
    return b"".join(lines) + utf8[first[-1].end() :]


def _double_quoted(value: re.Match[bytes]) -> bytes:
    if value[1] is None:
        return value[0]
    text = re.sub(rb"\\([nrt\\'\"%])", lambda found: _ESCAPES.get(found[1], found[1]), value[1])
    return b'"' + text.replace(b'"', b'""') + b'"'


def _checked(separator: str) -> str:
    separator = _SEPARATOR_WORDS.get(separator, separator)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f"--separator must be one character, tab or space, not {separator!r}.")
    return separator


def _records(utf8: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8")
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error:
        raise InputError(
            "a value is too long. Look for a quotation mark that never closes, or name the"
            " separator with --separator."
        ) from None


def _find_separator(utf8: bytes, skip: Collection[int]) -> str:
    """The one that cuts the most lines into one number of values."""

    def regularity(separator: str) -> int:
        try:
            start = _plain_csv(utf8[: 2**21], separator, skip)
            widths = Counter(map(len, islice(_records(start, separator), HEAD_ROWS // 2)))
        except InputError:
            return 0
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=regularity)
    return best if regularity(best) else ","


def _with_row_names(header: Header, sample: Sequence[Row]) -> Header:
    """R's write.table leaves out the header's first cell, the one above its row names."""
    rows = [row for row in sample if row]
    if (
        len(header.names) > 1
        and {len(row) for row in rows} == {len(header.names) + 1}
        and len({row[0] for row in rows}) == len(rows) > 2
        and any(row[-1].strip() for row in rows)
    ):
        note = "The header is one name short: took the first column for row names, as R does."
        return replace(header, names=("", *header.names), notes=(*header.notes, note))
    return header


def _parse(
    utf8: bytes, separator: str, mark: str, skip: int, width: int, whole: set[int], plain: set[int]
) -> list[Cells]:
    """Columns that start with `whole` numbers or `plain` fractions are left to pandas, for speed.

    All other cells stay as they were typed.
    """
    # The first column keeps its NA, or a row of NAs would pass for a blank one.
    missing: Any = {at: MISSING if at and at in plain else [""] for at in range(width)}
    frame = pd.read_csv(
        io.BytesIO(utf8),
        sep=separator,
        names=range(width),
        skiprows=skip,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=missing,
        low_memory=False,
        decimal=mark,
        dtype=dict.fromkeys(set(range(width)) - whole - plain, object) or None,
        **_EXACT,
    )
    if not isinstance(frame.index, pd.RangeIndex):
        raise pd.errors.ParserError
    columns = [column.to_numpy() for _, column in frame.items()]
    # A later 1.000 among whole numbers may be a thousand.
    if doubtful := {at for at in whole if columns[at].dtype.kind == "f"}:
        return _parse(utf8, separator, mark, skip, width, whole - doubtful, plain)
    return columns


def _refuse_ragged(utf8: bytes, separator: str, header: Header) -> None:
    width = len(header.names)
    named = max((at + 1 for at, name in enumerate(header.names) if name), default=0)
    records = islice(enumerate(_records(utf8, separator), start=1), header.first_data, None)
    tail: deque[Row] = deque(maxlen=TAIL_ROWS)
    line = short_line = short_width = 0
    for line, row in records:
        tail.append(row)
        if len(row) > width and "".join(row[width:]).strip():
            raise InputError(
                f"line {line} has {len(row)} values for {width} columns. Put quotes round a value"
                f" that holds {separator!r}, or name another separator with --separator."
            )
        if len(row) < named and not short_line and "".join(row).strip():
            short_line, short_width = line, len(row)
    if 0 < short_line <= line - count_footer_rows(tail):
        raise InputError(
            f"line {short_line} has {short_width} of {named} values. An empty cell still needs"
            f" its {separator!r}."
        )
