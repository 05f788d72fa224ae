"""From a grid of raw cells to typed columns, the same way for text files and workbooks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka.data.errors import InputError
from omniga_weka.data.identifiers import is_id_name
from omniga_weka.files.labels import respellings, tidy
from omniga_weka.files.layout import TAIL_ROWS, Layout, count_footer_rows, excerpt
from omniga_weka.files.numbers import (
    MISSING,
    AmbiguousDatesError,
    decimal_mark,
    is_missing_number,
    is_number,
    looks_like_date,
    parse_dates,
    parse_number,
)
from omniga_weka.files.source import DataFile

Cells = NDArray[Any]

_FEW_CODES = 10
_MANY_WORDS = 1000


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells from `layout.first_data` down: arrays of numbers, or of texts and numbers.

    `decimal` is the decimal mark if known. `points_are_decimal` settles 1.234 if it is not.
    """

    layout: Layout
    columns: Sequence[Cells]
    unit: str
    decimal: str | None
    points_are_decimal: bool


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return str(cell)


def typed_table(
    grid: Grid, text_columns: Collection[str | int], needed: Collection[str] | None
) -> DataFile:
    notes = list(grid.layout.notes)
    kept = _data_rows(grid, notes)
    columns = [cells[kept] for cells in grid.columns]
    typist = _Typist(grid, kept + grid.layout.first_data + 1, grid.decimal or _mark(columns))
    as_text = grid.layout.positions(text_columns)
    strict = range(len(columns)) if needed is None else grid.layout.positions(needed)
    typed = {}
    for position, (name, cells) in enumerate(zip(grid.layout.names, columns, strict=True)):
        if not name:
            blank = _blank(cells)
            if 2 * blank.sum() > len(cells):
                if not blank.all():
                    notes.append(f"Left out column {position + 1}: no name and few values.")
                continue
            name = f"column {position + 1}"
            while name in grid.layout.names:
                name += "'"
        try:
            values = typist.column(name, cells, position in as_text)
        except InputError:
            if position in strict:
                raise
            if not is_id_name(name):
                notes.append(
                    f"Left out column {name!r}: it is not needed, and its type is unclear."
                )
                continue
            values = typist.column(name, cells, as_text=True)
        if values is not None:
            typed[name] = values
    return DataFile(pd.DataFrame(typed), None, (*notes, *typist.notes))


def _data_rows(grid: Grid, notes: list[str]) -> NDArray[np.intp]:
    """The positions of the rows that are neither blank nor part of a footer."""
    count = len(grid.columns[0])
    blank_rows = np.arange(count)
    # Numbers first: they rule out most rows at least cost.
    for cells in sorted(grid.columns, key=lambda cells: cells.dtype == object):
        if len(blank_rows):
            blank_rows = blank_rows[_blank(cells[blank_rows])]
    kept = np.delete(np.arange(count), blank_rows)
    if not len(kept):
        raise InputError("there are column names, but no rows of data.")
    end = kept[-1] + 1
    start = max(end - TAIL_ROWS, 0)
    columns = (map(cell_text, cells[start:end].tolist()) for cells in grid.columns)
    tail = list(zip(*columns, strict=True))
    end -= count_footer_rows(tail)
    if end <= kept[0]:
        return kept
    notes.extend(
        f"Skipped {grid.unit} {grid.layout.first_data + at + 1}, below the table:"
        f" {excerpt(tail[at - start])}."
        for at in kept[kept >= end]
    )
    return kept[: np.searchsorted(kept, end)]


def _blank(cells: Cells) -> NDArray[np.bool_]:
    if cells.dtype != object:
        return np.asarray(np.isnan(cells))
    return np.array([not cell_text(cell).strip() for cell in cells], dtype=bool)


def _mark(columns: Iterable[Cells]) -> str | None:
    cells = chain.from_iterable(pd.unique(cells) for cells in columns if cells.dtype == object)
    return decimal_mark(cell for cell in cells if isinstance(cell, str))


@dataclass
class _Typist:
    """Decides each column's type. It looks at each distinct cell once, however long the file."""

    grid: Grid
    lines: NDArray[np.intp]
    mark: str | None
    notes: list[str] = field(default_factory=list)

    def column(self, name: str, cells: Cells, as_text: bool) -> Cells | None:
        if cells.dtype != object and not as_text:
            return _narrowed(cells)
        codes, distinct = pd.factorize(cells.astype(object), use_na_sentinel=False)
        values = [tidy(cell) if isinstance(cell, str) else cell for cell in distinct.tolist()]
        if not as_text and not _is_wordy(values):
            numbers = self._numbers(name, values, codes)
            if numbers is not None:
                return _narrowed(numbers[codes])
        texts = [value if isinstance(value, str) else cell_text(value) for value in values]
        texts = ["" if text in MISSING else text for text in texts]
        if not as_text:
            try:
                dates = _dates(texts)
            except AmbiguousDatesError:
                self.notes.append(
                    f"Left out column {name!r}: its dates, such as {max(texts)!r}, could be day"
                    " first or month first. To use them, write them as 2024-12-31."
                )
                return None
            if dates is not None:
                return dates[codes]
        return self._labels(name, texts, codes)[codes]

    def _numbers(self, name: str, values: list[Any], codes: Cells) -> Cells | None:
        """The values as numbers, or None if this is a column of text."""
        texts = {
            at: value
            for at, value in enumerate(values)
            if isinstance(value, str) and not is_missing_number(value)
        }
        numbers = np.array([np.nan if isinstance(value, str) else value for value in values], float)
        percent = bool(texts) and all(text.endswith("%") for text in texts.values())
        if percent:
            texts = {at: text[:-1].strip() + "e-2" for at, text in texts.items()}
        parsed = [parse_number(text, self.mark or ".") for text in texts.values()]
        numbers[list(texts)] = np.array(parsed, dtype=float)
        words = [at for at, number in zip(texts, parsed, strict=True) if number is None]
        found = numbers[~np.isnan(numbers)]
        if not len(found):
            return numbers if all(cell_text(value) in MISSING for value in values) else None
        if not words:
            self._refuse_ambiguous(name, texts, codes)
            return numbers
        if len(found) >= len(words):
            self._report_words(self._cell(name, values[words[0]], words[0], codes), found, words)
        return None

    def _report_words(self, cell: str, numbers: Cells, words: Sequence[int]) -> None:
        """Stages (1, 2, 3a) and ticket codes are text. A word among measurements is a fault."""
        whole = (numbers == np.floor(numbers)).all()
        if whole and (len(numbers) <= _FEW_CODES or len(words) > _FEW_CODES):
            self.notes.append(f"Read a column as text: {cell} is not a number.")
        else:
            raise InputError(
                f"{cell} is not a number, unlike the rest of the column. Correct or empty the"
                " cell, or name the column with --nominal if it holds categories."
            )

    def _refuse_ambiguous(self, name: str, texts: dict[int, str], codes: Cells) -> None:
        if self.mark is None:
            for at, text in texts.items():
                if "," in text or ("." in text and not self.grid.points_are_decimal):
                    raise InputError(
                        f"{self._cell(name, text, at, codes)} could be thousands or a decimal"
                        " fraction. Name the decimal mark: --decimal . or --decimal ,"
                    )

    def _labels(self, name: str, texts: list[str], codes: Cells) -> Cells:
        changes = respellings(texts, np.bincount(codes).tolist())
        if changes:
            shown = [f"{stray!r} as {usual!r}" for stray, usual in list(changes.items())[:5]]
            more = f" and {len(changes) - 5} more" if len(changes) > 5 else ""
            self.notes.append(f"In column {name!r}, read {', '.join(shown)}{more}.")
        return np.array([changes.get(text, text) or np.nan for text in texts], dtype=object)

    def _cell(self, name: str, text: str, code: int, codes: Cells) -> str:
        line = self.lines[np.argmax(codes == code)]
        return f"{excerpt([text])} in column {name!r}, {self.grid.unit} {line},"


def _is_wordy(values: list[Any]) -> bool:
    """Spares a million IDs from being tried as numbers, one by one."""
    first = values[:_MANY_WORDS]
    return len(first) == _MANY_WORDS and not any(is_number(cell_text(value)) for value in first)


def _dates(texts: list[str]) -> Cells | None:
    first = next((text for text in texts if not is_missing_number(text)), "")
    if not looks_like_date(first):
        return None
    present = [at for at, text in enumerate(texts) if not is_missing_number(text)]
    parsed = parse_dates([texts[at] for at in present])
    if parsed is None:
        return None
    dates = np.full(len(texts), np.datetime64("NaT"), dtype=parsed.dtype)
    dates[present] = parsed
    return dates


def _narrowed(numbers: Cells) -> Cells:
    """Whole numbers as integers, however they were spelled."""
    is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)
    return numbers.astype(np.int64) if is_whole.all() else numbers
