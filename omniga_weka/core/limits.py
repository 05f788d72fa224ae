"""Sizes past which input is refused at once, rather than left to exhaust the machine."""

from omniga_weka.core.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000
MAX_CHARACTERS = 2_000_000_000
MAX_ARFF_LINES = 3 * MAX_ROWS  # With comments and blank ones.
MAX_LINE_CHARACTERS = 16_000_000
MAX_CLASSES = 200
MAX_MODEL_BYTES = 2 * 2**30
MAX_MANIFEST_BYTES = 256 * 2**20


def check_size(rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the data has at least {count:,} {unit}, and the limit is {limit:,}")
