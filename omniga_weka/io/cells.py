"""From a grid of raw cells to typed columns, the same way for text files and workbooks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka.core.coding.categories import is_missing, is_missing_code
from omniga_weka.core.coding.identifiers import is_id_name
from omniga_weka.core.coding.notation import (
    WordError,
    holds_dates,
    read_as_trained,
    read_column,
    settle_dates,
    settle_numbers,
    shown_marks,
)
from omniga_weka.core.coding.numbers import MISSING, is_missing_number, is_number
from omniga_weka.core.coding.origin import Origin
from omniga_weka.core.coding.written import Source, Written, is_code
from omniga_weka.core.errors import InputError
from omniga_weka.core.layout import Notation
from omniga_weka.core.names import spell
from omniga_weka.io.labels import respellings
from omniga_weka.io.options import ReadOptions
from omniga_weka.io.rows import Cells, Grid, cell_text, data_rows, is_blank
from omniga_weka.io.source import DataFile

_FEW_CODES = 10


def typed_table(grid: Grid, options: ReadOptions) -> DataFile:
    notes = list(grid.header.notes)
    kept = data_rows(grid, options, notes)
    lines = pd.Index(kept + grid.header.first_data + 1)
    columns = _named(grid, kept, notes)
    names = list(columns)
    kinds = options.kinds(names, grid.header.names)
    written = {
        name: Written(pd.Series(cells, lines, object, name), grid.unit, options.missing)
        for name, cells in columns.items()
        if cells.dtype == object or name in kinds.as_text
    }
    fractional = [name for name in names if name not in written and columns[name].dtype.kind == "f"]
    plain = dict.fromkeys(fractional, grid.mark) if grid.mark else {}
    numeric = [name for name in written if name in kinds.notations or name not in kinds.as_text]
    marks = plain | shown_marks(written[name] for name in numeric)
    guess = _Guesses(Source(options.decimal, options.missing, grid.separator, marks), notes)
    guess.notations = {**{name: Notation(mark) for name, mark in plain.items()}, **kinds.notations}

    typed: dict[str, Cells] = {}
    try:
        trained = [written[name] for name in written if name in kinds.notations]
        known = read_as_trained(trained, kinds.notations, guess.source, kinds.needed)
        for name, cells in columns.items():
            if name not in written:
                coded = is_code(cells, options.missing)
                typed[name] = _narrowed(np.where(coded, np.nan, cells) if coded.any() else cells)
            elif name in known:
                typed[name] = known[name]
            elif name in kinds.notations:
                notes.append(f"Ignored column {name!r}: it is not as in training, and is not used.")
                typed[name] = np.full(len(cells), np.nan)
            elif name in kinds.spelled:
                typed[name] = _spelled(written[name], options.missing)
            elif name in kinds.categories:
                is_class = name in kinds.labels
                typed[name] = guess.labels(written[name], kinds.categories[name], is_class)
            elif (values := guess.column(written[name], name in kinds.needed)) is not None:
                typed[name] = values
    except WordError as error:
        raise _with_cause(error, grid) from None

    frame = pd.DataFrame(typed)
    texts = frozenset(name for name, values in typed.items() if values.dtype == object)
    guessed = set() if kinds.by_model else set(names) - (texts - guess.altered)
    cells_of = {name: cells for name, cells in columns.items() if name in guessed}
    values_of = {name: values for name, values in typed.items() if name in guessed}
    origin = Origin(guess.source, guess.notations, texts, cells_of, values_of, kinds.by_model)
    return DataFile(origin.attach(frame), None, tuple(notes))


def _named(grid: Grid, kept: NDArray[np.intp], notes: list[str]) -> dict[str, Cells]:
    columns = {}
    for position, (name, whole) in enumerate(zip(grid.header.names, grid.columns, strict=True)):
        cells = whole[kept]
        if not name:
            blank = is_blank(cells)
            if 2 * blank.sum() > len(cells):
                if not blank.all():
                    notes.append(f"Left out column {position + 1}: no name and few values.")
                continue
            name = f"column {position + 1}"
            while name in grid.header.names:
                name += "'"
        columns[name] = cells
    return columns


def _with_cause(error: WordError, grid: Grid) -> InputError:
    """A whole line of words among numbers is no slip of the pen."""
    row = [cell_text(cells[error.row - grid.header.first_data - 1]) for cells in grid.columns]
    if len(row) < 4 or any(is_number(cell) or not cell for cell in row):
        return error
    return InputError(
        f"{error} All of that {grid.unit} is words. If it is no data, add --skip-lines {error.row};"
        " if the samples are in columns, transpose the table."
    )


def _texts(column: Written) -> list[str]:
    return [cell_text(cell) for cell in column.cells]


def _spelled(column: Written, missing: Sequence[str]) -> Cells:
    texts = _texts(column)
    cells = [np.nan if x in ("", "?") or is_missing_code(x, missing) else x for x in texts]
    return np.array(cells, dtype=object)[column.codes]


@dataclass
class _Guesses:
    """Types the columns that no model knows. `altered` are those whose text it changed."""

    source: Source
    notes: list[str]
    notations: dict[str, Notation] = field(default_factory=dict)
    altered: set[str] = field(default_factory=set)

    def column(self, column: Written, needed: bool) -> Cells | None:
        try:
            return self._column(column)
        except InputError:
            if needed:
                raise
        if is_id_name(column.name):
            return _spelled(column, self.source.missing)
        self.notes.append(
            f"Left out column {column.name!r}: it is not needed, and its type is unclear."
        )
        return None

    def _column(self, column: Written) -> Cells | None:
        if column.mostly_numbers and not self._are_codes(column):
            notation = self.notations[column.name] = settle_numbers(column, self.source)
            values = read_column(column, notation)
            self._note_thousands(column, notation)
            return _narrowed(values)
        if all(text in MISSING for text in _texts(column)):
            return np.full(len(column.codes), np.nan)
        if not holds_dates(column):
            return self.labels(column)
        if (dates := settle_dates(column)) is None:
            self.notes.append(
                f"Left out column {column.name!r}: its dates, such as {max(column.texts)!r}, could"
                " be day first or month first. To use them, write them as 2024-12-31."
            )
            return None
        try:
            values = read_column(column, dates)
        except InputError:  # Codes such as 45-67-89 only look like dates.
            return self.labels(column)
        self.notations[column.name] = dates
        return values

    def _are_codes(self, column: Written) -> bool:
        """Stages (1, 2, 3a) and ticket codes are text. A word among measurements is a fault."""
        numbers, words = np.fmin(*column.readings.values())[column.is_numeric], column.words.sum()
        if not words or (numbers != np.floor(numbers)).any():
            return False
        # As text, a column whose rows hardly share a value would be left out as an ID.
        rows = (column.is_numeric | column.words)[column.codes].sum()
        unshared = len(numbers) + words >= max(_FEW_CODES, 0.9 * rows)
        if (words <= _FEW_CODES < len(numbers)) or (unshared and not is_id_name(column.name)):
            return False
        self.notes.append(
            f"Read a column as text: {column.name_cell(column.words)} is not a number. If it is a"
            " code for no value, name it with --missing."
        )
        return True

    def _note_thousands(self, column: Written, notation: Notation) -> None:
        """Where nothing but the other columns says that 1.234 is 1234."""
        mark = None if self.source.decimal else notation.decimal
        if mark and column.ambiguous[column.is_numeric].all():
            value = column.readings[mark][column.ambiguous][0]
            if abs(value) >= 1000:
                self.notes.append(
                    f"Read {column.name_cell(column.ambiguous)} as {spell(value)}: the other"
                    f" columns' decimal mark is {mark!r}. --decimal overrules that."
                )

    def labels(self, column: Written, known: Sequence[str] = (), is_class: bool = False) -> Cells:
        """Text, with one spelling for each label. A model's `known` ones are never touched."""
        exact, given = set(known), _texts(column)
        texts = ["" if x not in exact and is_missing(x, self.source.missing) else x for x in given]
        present = list(filter(None, column.texts)) if is_class else []
        if present and all(map(is_number, known or present)):
            texts = ["" if x not in exact and is_missing_number(x) else x for x in texts]
        changes = {} if known else respellings(texts, np.bincount(column.codes).tolist())
        if changes:
            shown = [f"{stray!r} as {usual!r}" for stray, usual in list(changes.items())[:5]]
            more = f" and {len(changes) - 5} more" if len(changes) > 5 else ""
            self.notes.append(f"In column {column.name!r}, read {', '.join(shown)}{more}.")
        if changes or texts != given:
            self.altered.add(column.name)
        return np.array([changes.get(x, x) or np.nan for x in texts], dtype=object)[column.codes]


def _narrowed(numbers: Cells) -> Cells:
    """Whole numbers as integers, however they were spelled."""
    is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)
    return numbers.astype(np.int64) if is_whole.all() else numbers
