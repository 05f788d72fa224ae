"""From cells as written to numbers: training settles a Notation, and scoring starts from it."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from omniga_weka.core.coding.numbers import day_orders, looks_like_date, parse_dates
from omniga_weka.core.coding.written import Source, Written
from omniga_weka.core.errors import InputError
from omniga_weka.core.layout import Notation
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Bools, Floats

_Value = TypeVar("_Value")


class WordError(InputError):
    """A word stands where a number should."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def read_column(column: Written, notation: Notation) -> NDArray[Any]:
    """Each row's number or date. A cell that can be read in only one way is read in that way."""
    if notation.dates:
        dates = parse_dates(column.texts, bool(notation.day_first))
        if (wrong := np.isnat(dates) & np.array(list(map(bool, column.texts)))).any():
            raise InputError(f"{column.name_cell(wrong)} is not a date. Write it as 2024-12-31.")
        return np.asarray(dates[column.codes])
    if column.words.any():
        raise _word_error(column, column.words)
    numbers = column.readings[notation.decimal or "."]
    numbers = np.where(np.isnan(numbers), np.fmax(*column.readings.values()), numbers)
    scaled = _hundredths(column, numbers, notation)
    # Dividing by 100 would miss the nearest double.
    numbers[scaled] = [float(Decimal(repr(each)).scaleb(-2)) for each in numbers[scaled].tolist()]
    return np.asarray(numbers[column.codes])


def settle_numbers(column: Written, source: Source) -> Notation:
    """The notation of a column that no model knows yet."""
    if len(column.marks) > 1:
        raise _word_error(column, min(map(column.shows, ".,"), key=np.sum))
    mark = _only(column.marks)
    if mark is None and column.ambiguous.any() and not column.words.any():
        mark = source.decimal or _file_mark(column, source) or _refuse_mark(column)
    return Notation(mark, percent=bool((column.percent & column.is_numeric).any()))


def settle_dates(column: Written, trained: bool | None = None) -> Notation | None:
    """The order that the dates show, or else the `trained` one. None if that leaves it open."""
    orders = [day_orders(text) for text in column.texts]
    shown = {first for order in orders if len(order) == 1 for first in order}
    day_first = _only(shown) if shown else trained
    if day_first is None and {True, False} in orders:
        return None
    return Notation(dates=True, day_first=day_first)


def holds_dates(column: Written) -> bool:
    return any(column.texts) and all(map(looks_like_date, filter(None, column.texts)))


def shown_marks(columns: Iterable[Written]) -> dict[str, str]:
    marks = {column.name: _only(column.marks) for column in columns if column.mostly_numbers}
    return {name: mark for name, mark in marks.items() if mark}


def read_as_trained(
    columns: Iterable[Written],
    trained: Mapping[str, Notation],
    source: Source,
    needed: Collection[str],
) -> dict[str, NDArray[Any]]:
    """New rows of a model's numeric columns. `trained` has every one, by its name in the rows.

    One that cannot be read is refused if it is `needed`, and otherwise left out.
    """
    before = {name: each.decimal for name, each in trained.items() if each.decimal}
    usual = _only(before.values())
    changed = {mark for name, mark in source.marks.items() if before.get(name, mark) != mark}
    unchanged = any(before.get(name) == mark for name, mark in source.marks.items())

    def read(column: Written, notation: Notation) -> NDArray[Any]:
        if notation.dates or (notation.bounds is None and holds_dates(column)):
            notation = settle_dates(column, notation.day_first) or _refuse_order(column)
        elif column.ambiguous.any():
            expected = {notation.decimal or usual}
            if changed:
                expected = expected | changed if unchanged else {*changed}
            mark = _only(column.marks) or source.decimal
            notation = replace(notation, decimal=mark or _mark(column, notation, expected, source))
        return read_column(column, notation)

    values = {}
    for column in columns:
        with suppress(*() if column.name in needed else [InputError]):
            values[column.name] = read(column, trained[column.name])
    return values


def _mark(column: Written, trained: Notation, expected: set[str | None], source: Source) -> str:
    """For cells such as 1,234, in a column that does not show its decimal mark."""
    if trained.bounds is None:  # A model of format 1, whose files are read by their own majority.
        marks = list(source.marks.values())
        majority = max(".,", key=marks.count) if marks else None
        return majority or _file_mark(column, source) or _refuse_mark(column)
    mark = _only(expected) if any(expected) else _file_mark(column, source)
    # The two readings are a thousandfold apart, so often only one is of the size that training saw.
    low, high = trained.bounds
    least, most = max(low, -high, 0) / 10, max(-low, high) * 10
    scale = 100 if trained.percent else 1
    sizes = {each: np.abs(column.readings[each][column.ambiguous]) / scale for each in ".,"}
    fitting = [each for each, size in sizes.items() if ((least <= size) & (size <= most)).all()]
    if len(fitting) == 1 and fitting != [mark]:
        value = column.readings[fitting[0]][column.ambiguous][0]
        warn(f"read {column.name_cell(column.ambiguous)} as {value:g}, the size that training saw")
        return fitting[0]
    return mark or _refuse_mark(column)


def _file_mark(column: Written, source: Source) -> str | None:
    """What the other columns and the separator say of cells such as 1,234 and 1.234."""
    marks = set(source.marks.values())
    if any("," in column.texts[at] for at in np.flatnonzero(column.ambiguous)):
        return _only(marks)
    if source.separator in (",", None):
        # No regional setting wrote these cells. Forms such as REDCap's let each field have its own
        # mark, and text in a workbook was typed or pasted, so a comma elsewhere is no proof.
        return None if marks == {","} else "."
    return _only(marks) if marks or source.separator == ";" else "."


def _hundredths(column: Written, numbers: Floats, notation: Notation) -> Bools:
    """The cells that count in percent."""
    signed = column.percent & column.is_numeric
    largest = max(map(abs, notation.bounds)) if notation.bounds else 0
    size = np.abs(numbers)
    if not notation.percent:
        fractions = notation.bounds is None or (largest <= 1 and (size[signed] > 1).any())
        if signed.any() and not fractions:
            raise InputError(
                f"{column.name_cell(signed)} is in percent, and training's values were not. Write"
                " the column as it was in training."
            )
        return signed
    bare = ~signed & (size > 0)
    if (size[bare] > max(1, 2 * largest)).any():
        return np.asarray(signed | bare)
    # A cell that is already a number, as in a workbook, holds 12% as 0.12.
    if (unclear := bare & np.array([isinstance(cell, str) for cell in column.cells])).any():
        raise InputError(
            f"{column.name_cell(unclear)} could be a percentage or a fraction, in a column that is"
            " in percent. Write it with its % sign."
        )
    return signed


def _only(values: Iterable[_Value]) -> _Value | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _word_error(column: Written, among: Bools) -> WordError:
    return WordError(
        f"{column.name_cell(among)} is not a number, unlike the rest of the column. Correct or"
        " empty the cell, name it with --missing if it is a code for no value, or train with"
        " --nominal if the column holds categories.",
        column.row(among),
    )


def _refuse_mark(column: Written) -> str:
    raise InputError(
        f"{column.name_cell(column.ambiguous)} could be thousands or a decimal fraction. Name the"
        " decimal mark: --decimal . or --decimal , (in Python, read_data's decimal)"
    )


def _refuse_order(column: Written) -> Notation:
    unclear = np.array([len(day_orders(text)) == 2 for text in column.texts])
    raise InputError(
        f"{column.name_cell(unclear)} could be day first or month first. Write it as 2024-12-31."
    )
