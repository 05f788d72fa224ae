"""Writing a table as CSV, TSV or ARFF."""

import gzip
import os
import re
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from omniga_weka.core.atomic import atomic_write
from omniga_weka.core.errors import InputError
from omniga_weka.io.arff import arff_lines

# A number such as -1 is no formula, and nor is a label made of signs alone, such as +/-.
_FORMULA = re.compile(r"\s*(?:[=@]|(?![+-][\d.]+(?:[eE][+-]?\d+)?\Z|[+/-]+\Z)[+-])")
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str] | None) -> None:
    """Write UTF-8 in the format that the name gives, or CSV on standard output for None."""
    if path is None:
        _print(_delimited(frame, ","))
        return
    target = Path(path)
    is_packed = target.suffix.lower() == ".gz"
    plain = target.with_suffix("") if is_packed else target
    match plain.suffix.lower():
        case ".arff":
            text = "".join(arff_lines(frame, plain.stem))
        case ".xlsx" | ".xls" | ".ods":
            raise InputError(f"Cannot write {path}: name a .csv, .tsv or .arff file.")
        case suffix:
            text = _delimited(frame, "\t" if suffix == ".tsv" else ",")
    with atomic_write(target) as file:
        file.write(gzip.compress(text.encode(), mtime=0) if is_packed else text.encode())


def _print(text: str) -> None:
    if sys.stdout is None:
        raise InputError("stdout is closed, so name a file to write.")
    if sys.stdout.isatty():
        text = _TERMINAL_CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
    if hasattr(sys.stdout, "buffer"):
        # UTF-8 whatever the locale, so that `> out.csv` equals `-o out.csv`.
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
    else:
        sys.stdout.write(text)
    sys.stdout.flush()


def _delimited(frame: pd.DataFrame, separator: str) -> str:
    guarded = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufM":
            guarded.isetitem(position, frame.iloc[:, position].astype(object).map(_guarded).array)
    header = [_guarded(str(name)) for name in frame.columns]
    return guarded.to_csv(index=False, header=header, sep=separator, lineterminator="\n")


def _guarded(cell: Any) -> Any:
    """A leading apostrophe makes a spreadsheet show text. Our reader takes it off again."""
    if not isinstance(cell, str):
        return cell
    # A bare carriage return would be written unquoted, and start a new row.
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) else text
