from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from omniga_weka import InputError, read_data

ROWS = [
    ["id", "level", "taken", "smoker", "site", "outcome"],
    ["007", 0.1, date(2024, 1, 2), True, "hill", 1],
    ["008", "2,5", date(2024, 2, 1), False, "hill", 0],
    ["009", "#N/A", None, True, " harbour", 1],
    ["010", 1.234, date(2024, 3, 4), True, "harbour", 0],
]
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010"],
        "level": [0.1, 2.5, np.nan, 1.234],
        "taken": np.array(["2024-01-02", "2024-02-01", "NaT", "2024-03-04"], "datetime64[ms]"),
        "smoker": ["TRUE", "FALSE", "TRUE", "TRUE"],
        "site": ["hill", "hill", "harbour", "harbour"],
        "outcome": ["1", "0", "1", "0"],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(sheets, merge=None, **options):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            if merge:
                sheet.merge_cells(merge)
        book.save(tmp_path / "data.XLSX")
        return read_data(tmp_path / "data.XLSX", text_columns=["id", -1], **options)

    return read


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": ROWS},
        {"data": [["Cohort"], [], *ROWS[:3], [], *ROWS[3:], ["Total", 3.834]]},
        {"data": [[], *([None, *row] for row in ROWS)]},
        {"notes": [["Typed up in May"], ["Checked"]], "data": ROWS, "empty": []},
    ],
)
def test_a_workbook_gives_typed_columns(read, sheets):
    pd.testing.assert_frame_equal(read(sheets).frame, EXPECTED, check_exact=True)


def test_a_cell_merged_down_a_column_fills_its_rows(read):
    pd.testing.assert_frame_equal(read({"data": ROWS}, merge="E2:E3").frame, EXPECTED)


def test_two_tables_need_the_sheet_option(read):
    sheets = {"pilot": ROWS[:3], "main": ROWS}
    with pytest.raises(InputError, match=r"'pilot', 'main'.*--sheet"):
        read(sheets)
    assert len(read(sheets, sheet="Main").frame) == len(read(sheets, sheet=2).frame) == 4
    with pytest.raises(InputError, match="--sheet 'third' is not one of"):
        read(sheets, sheet="third")


def test_a_word_among_numbers_is_named_with_its_row(read):
    with pytest.raises(InputError, match="'high' in column 'level', row 6"):
        read({"data": [*ROWS, ["011", "high", None, True, "hill", 1]]})


def test_a_damaged_or_empty_workbook_is_refused(read, tmp_path):
    with pytest.raises(InputError, match="empty"):
        read({"data": []})
    (tmp_path / "data.xlsx").write_text("id,level\n")
    with pytest.raises(InputError, match="does not open as a workbook"):
        read_data(tmp_path / "data.xlsx")
