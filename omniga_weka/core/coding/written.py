"""Cells as they were written, and what their file tells about them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka.core.coding.numbers import is_missing_number, is_number, parse_number
from omniga_weka.core.names import spell, tidy
from omniga_weka.core.table import Bools, Floats

_MANY_WORDS = 1000


@dataclass(frozen=True)
class Source:
    """`decimal` and `missing` are the user's options. `marks` are those that columns show."""

    decimal: str | None = None
    missing: tuple[str, ...] = ()
    separator: str | None = None
    marks: Mapping[str, str] = field(default_factory=dict)


def is_code(numbers: NDArray[Any], missing: Collection[str]) -> Bools:
    """Where the numbers equal a code for a missing value, so that -99 covers -99.0."""
    codes = [comma if point is None else point for point, comma in map(_both_ways, missing)]
    return np.isin(numbers, [code for code in codes if code is not None])


class Written:
    """A column of texts and numbers. Each distinct cell is looked at once, however long it is.

    `cells[codes]` is the column, with NaN for the `missing` codes. Its index numbers the `unit`s.
    """

    def __init__(self, column: pd.Series, unit: str, missing: Collection[str] = ()) -> None:
        self.name, self._rows, self._unit = str(column.name), column.index, unit
        self._missing = missing
        self.codes, distinct = pd.factorize(column.to_numpy(dtype=object), use_na_sentinel=False)
        cells = map(_text_or_number, distinct.tolist())
        self.cells = [np.nan if cell in missing else cell for cell in cells]

    @cached_property
    def texts(self) -> list[str]:
        """The cells where a number or a date is expected, with "" for what is then missing."""
        texts = (cell if isinstance(cell, str) else spell(cell) for cell in self.cells)
        return ["" if is_missing_number(text) else text for text in texts]

    @cached_property
    def readings(self) -> dict[str, Floats]:
        """Each cell's number under either decimal mark, or NaN. A percent sign is ignored."""
        pairs = np.array([_both_ways(cell) for cell in self.cells], dtype=np.float64).reshape(-1, 2)
        if self._missing:
            coded = is_code(np.fmin(*pairs.T), self._missing)
            pairs[coded] = np.nan
            self.texts = ["" if no else text for text, no in zip(self.texts, coded, strict=True)]
        return {".": pairs[:, 0], ",": pairs[:, 1]}

    @cached_property
    def is_numeric(self) -> Bools:
        return np.asarray(~np.isnan(self.readings["."]) | ~np.isnan(self.readings[","]))

    @cached_property
    def words(self) -> Bools:
        return np.asarray(~self.is_numeric & np.array(list(map(bool, self.texts)), dtype=bool))

    @cached_property
    def ambiguous(self) -> Bools:
        """1,234 reads both ways, where 1,5 and 0.125 do not."""
        point, comma = self.readings.values()
        return np.asarray((point < comma) | (point > comma))

    @cached_property
    def percent(self) -> Bools:
        return np.array([text.endswith("%") for text in self.texts], dtype=bool)

    def shows(self, mark: str) -> Bools:
        """The cells that are numbers only with this decimal mark."""
        return np.asarray(self.is_numeric & np.isnan(self.readings["," if mark == "." else "."]))

    @cached_property
    def marks(self) -> set[str]:
        return {mark for mark in ".," if self.shows(mark).any()}

    @cached_property
    def mostly_numbers(self) -> bool:
        first = self.cells[:_MANY_WORDS]
        # This spares a million IDs from being tried as numbers, one by one.
        if len(first) == _MANY_WORDS and not any(is_number(spell(cell)) for cell in first):
            return False
        numbers, words = self.is_numeric, self.words
        by_rows = numbers[self.codes].sum() > 4 * words[self.codes].sum()
        return bool(by_rows or numbers.sum() >= max(words.sum(), 1))

    def row(self, among: Bools) -> int:
        return int(self._rows[int(np.argmax(among[self.codes]))])

    def name_cell(self, among: Bools) -> str:
        """The first of these cells, as the subject of a message."""
        text = spell(self.cells[int(np.argmax(among))])
        shown = text if len(text) <= 60 else text[:57] + "..."
        return f"{shown!r} in column {self.name!r}, {self._unit} {self.row(among)},"


def _text_or_number(cell: Any) -> str | float:
    if isinstance(cell, str):
        return tidy(cell)
    with suppress(TypeError, ValueError):
        return cell if isinstance(cell, int) else np.nan if pd.isna(cell) else float(cell)
    return str(cell)


def _both_ways(cell: str | float) -> tuple[float | None, float | None]:
    if not isinstance(cell, str):
        return cell, cell
    text = cell.removesuffix("%").rstrip()
    point = parse_number(text, ".")
    return point, parse_number(text, ",") if "." in text or "," in text else point
