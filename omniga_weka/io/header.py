"""Where the table sits among the titles, units and totals that people put around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np

from omniga_weka.core.coding.numbers import MISSING, is_missing_number, is_number
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import match, name_lines, tidy
from omniga_weka.io.options import ReadOptions

Row = Sequence[str]

HEAD_ROWS = 100
TAIL_ROWS = 20
_MOST_COLUMNS_STUDIED = 200
_MOST_HEADER_LINES = 5
_LONG_TITLE = 12
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|mean|average|median|sd|std\.? ?dev):?",
    re.IGNORECASE,
)
_MEASUREMENT = re.compile(r"[<>≤≥]|\d[.,]\d|\s\d+$")


@dataclass(frozen=True)
class Header:
    """Positions count rows from 0. Without a header, `names` are made up."""

    names: tuple[str, ...]
    first_data: int
    notes: tuple[str, ...]


def find_header(head: Sequence[Row], unit: str, options: ReadOptions) -> Header:
    """Finds the column names in a table's first rows. `unit` is "line" or "row"."""
    given = {at: row for at, row in enumerate(head) if any(cell.strip() for cell in row)}
    if not given:
        raise InputError("the file is empty.")
    if any(row[0].startswith(("!Series_", "!series_matrix")) for row in given.values()):
        raise InputError(
            "a GEO series matrix has its samples in columns. Transpose it, so that each row is a"
            " sample, and add a column for the class."
        )
    rows: dict[int, Row] = {
        at: ["NA" if cell.strip() in options.missing else cell for cell in row]
        for at, row in given.items()
    }
    shape = _Shape(list(rows.values()))
    named = _model_header(given, options)
    header = _header_position(rows, shape) if named is None else named
    below = [at for at in rows if at > header]
    data = [rows[at] for at in below]
    notes = [
        f"Skipped {unit} {at + 1}, above the column names: {excerpt(given[at])}."
        for at in rows
        if at < header
    ]
    if named is None and (names := _numbered(rows[header], data, shape, options)):
        notes.append(f"{unit.title()} {header + 1} holds data, not names: numbered the columns.")
        return Header(tuple(names), header, tuple(notes))
    names = [tidy(name) for name in given[header]]
    further = [at + 1 for at in below[: shape.count_header_lines(data)]]
    if any(options.knows(names, rows[line - 1]) for line in further):
        further = []
    if len(further) == 1 and _holds_labels(_cells(data[0], shape.numeric)):
        raise InputError(
            f"{unit} {further[0]} looks like the classes of samples in columns. Transpose the"
            f" table, so that each row is a sample, or add --skip-lines {further[0]}"
        )
    if len(further) == 1 and shape.has_words_for_numbers(data[0]):
        notes.append(f"Skipped {unit} {further[0]}, which holds units: {excerpt(data[0])}.")
        header = below[0]
    elif further:
        raise InputError(
            f"further header lines follow the names ({name_lines(unit, further)}), starting"
            f" {excerpt(data[0])}. Add --skip-lines {','.join(map(str, further))}"
        )
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}. Give each its own name.")
    return Header(tuple(names), header + 1, tuple(notes))


def _holds_labels(cells: Row) -> bool:
    """A few plain words that repeat across many columns, which units seldom are."""
    words = set(cells)
    return 1 < len(words) <= len(cells) / 4 and all(x.isalpha() and len(x) > 3 for x in words)


def _model_header(rows: dict[int, Row], options: ReadOptions) -> int | None:
    """The first row that names the features that a model uses, or one just below with more."""
    if not (options.layout and options.layout.named):
        return None
    known, wanted = options.layout.names, list(options.needed or ())

    def count(at: int) -> int:
        names = list(map(tidy, rows.get(at, ())))
        if len(names) < len(wanted) or None in match(wanted, names):
            return 0
        return len(set(match(known, names)) - {None})

    first = next(filter(count, rows), None)
    return None if first is None else max(range(first, first + _MOST_HEADER_LINES), key=count)


def _numbered(first: Row, data: Sequence[Row], shape: "_Shape", options: ReadOptions) -> list[str]:
    """Names for the columns if `first` is data, and otherwise none."""
    columns = enumerate(zip_longest(first, *data, fillvalue=""), start=1)
    names = [f"column {number}" if _filled(cells) else "" for number, cells in columns]
    del names[len(first) :]
    if options.schema and options.layout and options.layout.numbered:
        # A column may be empty in these few rows, and the class may be absent from any place.
        trained = list(options.layout.names)
        filled = [name or f"column {at}" for at, name in enumerate(names[: len(trained) + 1], 1)]
        given = trained if len(names) == len(trained) else [*filled, *names[len(filled) :]]
        if (
            given == trained
            and given[-1] not in options.layout.left_out
            and all(
                options.knows([options.schema.target], row[-1:])
                and not options.knows(given[-1:], row[-1:])
                for row in (first, *data)
            )
        ):
            raise InputError(
                "the file has no names, and a column too few: the class stands where training had"
                f" {given[-1]!r}. Give the columns as in training."
            )
        if any(map(is_number, first)) or options.knows(given, first):
            return given
    is_data = shape.is_data(first, data) if data else all(map(is_number, first))
    return names if is_data else []


def count_footer_rows(tail: Sequence[Row]) -> int:
    """How many of a table's last rows are blanks, totals or footnotes."""
    filled = [[cell for cell in row if cell.strip()] for row in tail]
    width = max(map(len, filled), default=0)
    first_cells = Counter(cells[0] for cells in filled if cells)
    for count, at in enumerate(reversed(range(len(tail)))):
        if not filled[at]:
            continue
        first, *rest = filled[at]
        is_total = (
            _SUMMARY.fullmatch(first.strip())
            and first_cells[first] == 1
            and all(map(is_number, rest))
        )
        is_prose = len(first.split()) > 2 or first.startswith(("#", "*", "`")) or ": " in first
        after_gap = at > 0 and not filled[at - 1] and not is_number(first)
        if not (is_total or (width > 1 and not rest and (is_prose or after_gap))):
            return count
    return len(tail)


def excerpt(row: Row) -> str:
    text = ", ".join(cell.strip() for cell in row if cell.strip())
    return repr(text if len(text) <= 60 else text[:57] + "...")


class _Shape:
    """Which columns are in use, and which of those hold numbers, judged by the later rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        later = rows[len(rows) // 2 :]
        columns = list(zip_longest(*later, fillvalue=""))
        used = [at for at, cells in enumerate(columns) if 2 * _filled(cells) >= len(later)]
        self.width = len(used)
        half = _MOST_COLUMNS_STUDIED // 2
        studied = sorted({*used[:half], *used[-half:]})
        self.numeric = [at for at in studied if _mostly_numbers(columns[at])]
        self.text = [at for at in studied if at not in self.numeric]

    def has_words_for_numbers(self, row: Row) -> bool:
        cells = _cells(row, self.numeric)
        words = [cell for cell in cells if cell not in MISSING]
        return 2 * len(words) >= len(cells) > 0 and not any(map(is_number, words))

    def count_header_lines(self, rows: Sequence[Row]) -> int:
        """How many of the rows below the names are units, questions or types instead of data."""
        for count in range(min(_MOST_HEADER_LINES, len(rows) - 1), 0, -1):
            (first, *rest), data = rows[:count], rows[count:]
            if count == 1 and not self.numeric and len(data) < TAIL_ROWS:
                break  # One long row among a few is chance.
            if self._describes(first, data) and all(self._is_stray(row, data) for row in rest):
                return count
        return 0

    def _describes(self, row: Row, data: Sequence[Row]) -> bool:
        cells = _cells(row, self.numeric)
        if any(map(is_number, cells)) or any(self._recurs(row, data).values()):
            return False
        if not cells:
            return self._is_wordier(row, data)
        only_dashes = all(map(is_missing_number, cells))
        return (
            self.has_words_for_numbers(row)
            and not any(_MEASUREMENT.search(cell) and len(cell) < _LONG_TITLE for cell in cells)
            and not (only_dashes and any(_cells(row, self.text)))
        )

    def _is_stray(self, row: Row, data: Sequence[Row]) -> bool:
        """Like a header line, or nearly empty but for a word that its column never holds again."""
        recurs = self._recurs(row, data)
        return self._describes(row, data) or (
            bool(self.numeric)
            and not any([*_cells(row, self.numeric), *recurs.values()])
            and any(cell not in MISSING for cell in _cells(row, list(recurs)))
        )

    def _is_wordier(self, row: Row, data: Sequence[Row]) -> bool:
        """In a table of text alone, questions show by being far longer than their answers."""
        lengths = np.array([list(map(len, _cells(each, self.text))) for each in (row, *data)])
        longer = lengths[0] > np.maximum(_LONG_TITLE, 1.5 * lengths[1:].max(axis=0))
        return bool(longer.sum() >= max(2, len(self.text) / 2))

    def is_data(self, row: Row, data: Sequence[Row]) -> bool:
        """Tells a first row of data from names, which may be numbers too: years, wavelengths."""
        cells = _cells(row, self.numeric)
        if not all(is_number(cell) or cell in MISSING for cell in cells):
            return False
        if recurs := self._recurs(row, data).values():
            return any(recurs) if cells else all(recurs)
        if any(cell.isalpha() for cell in _cells(row, self.text)):
            return False
        steps = [(len(a), a) < (len(b), b) for a, b in pairwise(cells)]
        is_series = all(steps) and all(cell.isdigit() for cell in cells)
        return not is_series

    def _recurs(self, row: Row, data: Sequence[Row]) -> dict[int, bool]:
        """For each column of categories, whether `row` holds one of them."""
        columns = {at: [_cells(other, [at])[0] for other in data] for at in self.text}
        return {
            at: _cells(row, [at])[0] in set(cells) - {""}
            for at, cells in columns.items()
            if len(set(cells)) < len(cells)
        }


def _header_position(rows: dict[int, Row], shape: _Shape) -> int:
    """The first row that spans the table, unless a row of names below it is fuller still."""
    spanning = (at for at, row in rows.items() if 2 * _filled(row) > shape.width)
    header = next(spanning, min(rows))
    fullest = 0
    for at, row in rows.items():
        filled = _filled(row)
        is_names = shape.has_words_for_numbers(row) if shape.numeric else at - 1 not in rows
        if at > header and filled > fullest and is_names:
            header = at
        fullest = max(fullest, filled)
    return header


def _cells(row: Row, positions: Sequence[int]) -> list[str]:
    return [row[at].strip() if at < len(row) else "" for at in positions]


def _filled(cells: Row) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _mostly_numbers(cells: Row) -> bool:
    present = [text for text in map(str.strip, cells) if not is_missing_number(text)]
    return 2 * sum(map(is_number, present)) > len(present)
