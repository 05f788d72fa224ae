"""A table's cells before they have types, and which of its rows are data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka.core.coding.written import Written
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import name_lines
from omniga_weka.io.header import TAIL_ROWS, Header, Row, count_footer_rows, excerpt
from omniga_weka.io.options import ReadOptions

Cells = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells from `header.first_data` down: arrays of numbers, or of texts and numbers.

    In a text file, the arrays of floats were plainly written with the decimal `mark`.
    """

    header: Header
    columns: Sequence[Cells]
    unit: str
    separator: str | None = None
    mark: str | None = None


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return str(cell)


def is_blank(cells: Cells) -> NDArray[np.bool_]:
    if cells.dtype != object:
        return np.asarray(np.isnan(cells))
    return np.array([not cell_text(cell).strip() for cell in cells], dtype=bool)


def data_rows(grid: Grid, options: ReadOptions, notes: list[str]) -> NDArray[np.intp]:
    """The positions of the rows that are neither blank nor part of a footer."""
    count, first_line = len(grid.columns[0]), grid.header.first_data + 1
    blank = np.arange(count)
    # Numbers first: they rule out most rows at least cost.
    for cells in sorted(grid.columns, key=lambda cells: cells.dtype == object):
        if len(blank):
            blank = blank[is_blank(cells[blank])]
    kept = np.delete(np.arange(count), blank)
    if not len(kept):
        raise InputError("there are column names, but no rows of data.")
    start = max(kept[-1] + 1 - TAIL_ROWS, 0)
    columns = (map(cell_text, cells[start : kept[-1] + 1].tolist()) for cells in grid.columns)
    tail = list(zip(*columns, strict=True))
    footer = kept[kept > kept[-1] - count_footer_rows(tail)]
    if len(footer) == len(kept):
        footer = footer[:0]
    for at in footer[::-1]:
        row = tail[at - start]
        if options.knows(grid.header.names, row) or _only_named_like_a_total(
            grid, row, kept[kept < footer[0]], after_gap=footer[0] - 1 in blank
        ):
            footer = footer[footer > at]
            break
    kept = kept[: len(kept) - len(footer)]
    # Predictions are joined to their file by position, so for them every line counts.
    empty = blank if options.schema else blank[blank < kept[-1]]
    if lines := [line for line in (empty + first_line).tolist() if line not in options.skip_lines]:
        notes.append(f"Skipped {name_lines(grid.unit, lines)}: empty.")
    notes.extend(
        f"Skipped {grid.unit} {first_line + at}, below the table: {excerpt(tail[at - start])}."
        for at in footer
    )
    return kept


def _only_named_like_a_total(grid: Grid, row: Row, above: Cells, after_gap: bool) -> bool:
    """`SD` is also stable disease: a full row is data unless its numbers sum up those above."""
    columns = zip(row, grid.columns, grid.header.names, strict=True)
    cells = [(cell, column) for cell, column, name in columns if name]
    if after_gap or len(cells) < 2 or not all(cell.strip() for cell, _ in cells):
        return False
    if len(set(cells[0][1][above].tolist())) == len(above) >= TAIL_ROWS:
        return False  # The word stands below IDs, not categories.
    agreeing = []
    for cell, column in cells[1:TAIL_ROWS]:
        written = Written(pd.Series([*column[above], cell], dtype=object), grid.unit)
        *numbers, last = np.fmin(*written.readings.values())[written.codes]
        found = pd.Series(numbers, dtype=float).agg(["sum", "mean", "median", "std"])
        agreeing.append(bool(np.isclose(found, last, rtol=0.005).any()))
    return len(above) < 2 or 2 * sum(agreeing) <= len(agreeing)
