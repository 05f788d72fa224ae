"""One sheet of an Excel or OpenDocument workbook as a grid of cells."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import check_size
from omniga_weka.core.names import listing, match
from omniga_weka.io.header import HEAD_ROWS, find_header
from omniga_weka.io.options import ReadOptions
from omniga_weka.io.rows import Cells, Grid, cell_text

_WITH_MERGED_CELLS = (".xlsx", ".xlsm", ".xls")


def read_workbook(path: Path, sheet: str | int | None, options: ReadOptions) -> Grid:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as book:
            names = _visible(book) if sheet is None else [_named(book.sheet_names, str(sheet))]
            merged = path.suffix.lower() in _WITH_MERGED_CELLS
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merged) for name in names]
            others = len(book.sheet_names) > 1
    except CalamineError as error:
        raise InputError(f"the file does not open as a workbook ({error}).") from None
    chosen = _only_table(sheets)
    check_size(chosen.total_height, chosen.total_width)
    rows: list[list[Any]] = chosen.to_python(skip_empty_area=False)
    rows = [[""] * len(row) if at in options.skip_lines else row for at, row in enumerate(rows, 1)]
    head = [[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    header = find_header(head, "row", options)
    if others and sheet is None:
        note = f"Read sheet {chosen.name!r}, the only one that holds a table."
        header = replace(header, notes=(note, *header.notes))
    # A cell merged down a column shows its value in each of those rows, but stores it once.
    for (top, left), (bottom, right) in chosen.merged_cell_ranges or ():
        if left == right < len(header.names) and top >= header.first_data:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    cells = np.array(rows, dtype=object)[header.first_data :]
    return Grid(header, [_plain(column) for column in cells.T], "row")


def _visible(book: CalamineWorkbook) -> list[str]:
    return [tab.name for tab in book.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]


def _named(names: list[str], wanted: str) -> str:
    [position] = match([wanted], names)
    if position is None and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        position = int(wanted) - 1
    if position is None:
        raise InputError(f"--sheet {wanted!r} is not one of {listing(names)}.")
    return names[position]


def _only_table(sheets: list[CalamineSheet]) -> CalamineSheet:
    filled = [sheet for sheet in sheets if sheet.height > 0]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise InputError("the sheet is empty.")
    if len(tables) > 1:
        names = listing(sheet.name for sheet in tables)
        raise InputError(f"sheets {names} each hold a table. Choose one with --sheet.")
    return tables[0]


def _plain(cells: Cells) -> Cells:
    """Numbers, or texts and numbers. Booleans and dates become text, as in a CSV export."""
    kinds = set(map(type, cells))
    if kinds <= {float, int}:
        return cells.astype(np.float64)
    if kinds <= {float, int, str}:
        return cells
    texts = (str(x).upper() if isinstance(x, bool) else x for x in cells)
    return np.array([x if isinstance(x, float | int) else str(x) for x in texts], dtype=object)
