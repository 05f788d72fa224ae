"""Reading a data file of any supported format."""

import os
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from omniga_weka.core.errors import InputError
from omniga_weka.core.fitted import Fitted
from omniga_weka.core.names import listing, match, spell
from omniga_weka.core.notices import warn
from omniga_weka.io.arff import arff_within_limits, read_arff
from omniga_weka.io.cells import typed_table
from omniga_weka.io.delimited import delimited_within_limits, read_delimited
from omniga_weka.io.options import ReadOptions
from omniga_weka.io.source import Blocks, DataFile, read_utf8
from omniga_weka.io.workbook import read_workbook

__all__ = ["DataFile", "read_data", "read_table"]

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Trained(Protocol):
    classes_: Any

    @property
    def fitted_(self) -> Fitted: ...


def read_data(
    path: str | os.PathLike[str],
    *,
    model: Trained | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    missing: Collection[str | float] = (),
    skip_lines: Collection[int] = (),
    text_columns: Collection[str | int] = (),
    label_columns: Collection[str | int] = (),
    needed: Collection[str] | None = None,
) -> DataFile:
    """Read an ARFF, CSV, TSV or workbook file. Text formats may be gzipped.

    Parameters
    ----------
    path : str or path
    model : fitted classifier, optional
        Read the model's columns as it read them in training, instead of guessing.
    encoding : str
        Of a text file. It is never guessed.
    sheet : str or int, optional
        A sheet's name, or its number from 1. By default, the only sheet that holds a table.
    separator : str, optional
        One character, "tab" or "space". By default the tab, semicolon, bar or comma that fits.
    decimal : {".", ","}, optional
        The mark in cells such as 1,234, where their column does not show it.
    missing : collection of str or numbers
        Further codes for a missing value, in any column. A model remembers them.
    skip_lines : collection of int
        Lines or rows to ignore, counted from 1.
    text_columns : collection of str or int
        Columns to keep as spelled, such as IDs like 007, by name or position (-1 is the last).
        An ARFF file keeps its declared types.
    label_columns : collection of str or int
        Columns of text, however they look, in which missing values and stray spellings are
        still recognised. The commands read the class and the group so.
    needed : collection of str, optional
        The columns that you will use. A stray word among the numbers of any other is then no
        error: that column is left out with a note or, if it is named like an ID, read as text.

    Returns
    -------
    DataFile
        `frame`, `weights` (None unless an ARFF file has some) and `notes` on what was skipped.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , but is {decimal!r}.")
    if not all(line >= 1 for line in skip_lines):
        raise InputError("--skip-lines counts lines from 1.")
    schema, layout = (None, None) if model is None else (model.fitted_.schema, model.fitted_.layout)
    if model is not None and model.fitted_.layout.named:
        needed = [column.name for column in model.fitted_.asked().columns]
    codes = [spell(code).strip() for code in _several(missing)]
    options = ReadOptions(
        decimal,
        tuple(dict.fromkeys([*(layout.missing if layout else ()), *codes])),
        frozenset(skip_lines),
        _several(text_columns),
        _several(label_columns),
        needed,
        schema,
        layout,
    )
    file = Path(path).expanduser()

    def within_limits(blocks: Blocks) -> Blocks:
        first = next(blocks, b"")
        if _is_arff(file, first):
            return arff_within_limits(chain([first], blocks))
        return delimited_within_limits(chain([first], blocks), separator, options)

    try:
        if file.suffix.lower() in _WORKBOOKS:
            return typed_table(read_workbook(file, sheet, options), options)
        utf8 = read_utf8(file, encoding, within_limits)
        if _is_arff(file, utf8):
            return read_arff(utf8, options)
        return typed_table(read_delimited(utf8, separator, options), options)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {(error.strerror or str(error)).lower()}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_table(
    path: str | os.PathLike[str], target: str | None = None, **options: Any
) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """Read a file as features and labels, ready for `fit`.

    Parameters
    ----------
    path : str or path
    target : str, optional
        The class column. By default the model's, if `model` is given, and otherwise the last.
    **options
        Those of `read_data`, which also returns an ARFF file's weights.

    Returns
    -------
    X : DataFrame
    y : Series
    """
    if (model := options.get("model")) is not None:
        target = target or (model.fitted_.schema.target if model.fitted_.layout.named else None)
        options.setdefault("label_columns", [target or -1])
    data = read_data(path, **options)
    for note in data.notes:
        warn(f"{path}: {note}")
    if data.weights is not None:
        warn(
            f"{path} has row weights, which X and y do not carry. To use them, pass"
            " sample_weight=read_data(path).weights to fit."
        )
    names = list(data.frame.columns)
    [position] = [-1] if target is None else match([target], names)
    if position is None:
        raise InputError(f"{path} has no column {target!r}. It has {listing(names)}.")
    labels = data.frame[names[position]]
    if model is not None:  # As `predict` gives them, so that `score` can compare.
        found = labels.dropna().unique()
        places = zip(found, match(map(spell, found), list(map(spell, model.classes_))), strict=True)
        labels = labels.map({x: x if at is None else model.classes_[at] for x, at in places})
    return data.frame.drop(columns=names[position]), labels


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | int | float) else list(given)


def _is_arff(file: Path, utf8: bytes) -> bool:
    named = file.name.lower().removesuffix(".gz").endswith(".arff")
    return named or utf8[:10].lower().startswith(b"@relation")
