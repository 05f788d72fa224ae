"""The table of a cohort by class, with which a clinical paper begins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.table import Column, Floats, Table

MOST_FEATURES = 30
FEWEST_ROWS = 5  # A summary of fewer would all but quote them.
_MOST_CATEGORIES = 8


@dataclass(frozen=True)
class Line:
    """`cells` are for all rows and then for each class. A `detail` belongs to the line above."""

    name: str
    cells: Sequence[str]
    detail: bool = False


@dataclass(frozen=True)
class Cohort:
    counts: list[int]
    lines: list[Line]
    features: int
    incomplete_rows: int


def describe_cohort(table: Table, leading: Sequence[int] = ()) -> Cohort:
    """Rows count once, whatever their weight. A wide table keeps its `leading` features."""
    columns, labels = table.schema.columns, range(len(table.schema.labels))
    shown = sorted(list(dict.fromkeys([*leading, *range(len(columns))]))[:MOST_FEATURES])
    parts = [np.full(len(table), True), *(table.classes == label for label in labels)]
    lines = [
        line
        for at in shown
        for line in _lines(columns[at], [table.values[part, at] for part in parts])
    ]
    incomplete = int(np.isnan(table.values).any(axis=1).sum())
    return Cohort([int(part.sum()) for part in parts], lines, len(shown), incomplete)


def _lines(column: Column, parts: list[Floats]) -> Iterator[Line]:
    known = [part[~np.isnan(part)] for part in parts]
    if column.categories is not None:
        yield Line(column.name, [""] * len(parts))
        counts = np.bincount(known[0].astype(np.int64))
        commonest = np.argsort(-counts, kind="stable")[: 0 if column.salt else _MOST_CATEGORIES]
        named = [code for code in sorted(commonest) if counts[code]]
        for code in named:
            yield Line(column.categories[code], [_share(x == code) for x in known], detail=True)
        if len(named) < np.count_nonzero(counts):
            rest = f"{np.count_nonzero(counts) - len(named)} {'other ' * bool(named)}values"
            yield Line(rest, [_share(~np.isin(x, named)) for x in known], detail=True)
    elif np.unique(known[0]).tolist() == [0, 1]:
        yield Line(f"{column.name} = 1", [_share(x == 1) for x in known])
    else:
        yield Line(column.name, list(map(_quartiles, known)))
    if len(known[0]) < len(parts[0]):
        yield Line("missing", [_share(np.isnan(part)) for part in parts], detail=True)


def _share(among: np.ndarray) -> str:
    return f"{among.sum():,} ({among.mean():.0%})" if len(among) >= FEWEST_ROWS else "n/a"


def _quartiles(values: Floats) -> str:
    if len(values) < FEWEST_ROWS:
        return "n/a"
    low, median, high = (
        f"{x:,.0f}" if 100 <= abs(x) < 1e9 else f"{x:.3g}"
        for x in np.quantile(values, [0.25, 0.5, 0.75])
    )
    return f"{median} ({low} to {high})"
