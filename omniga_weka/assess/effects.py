"""The shape and direction of the leading features' effects: partial dependence on a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from omniga_weka.assess.importance import Predictor, evenly, predict_all
from omniga_weka.core.table import Column, Floats, Table

ROWS = 60
MOST_FEATURES = 6
_POINTS = 8
_FLAT = 0.01
_SMALL_REVERSAL = 0.15  # Of the curve's range.


@dataclass(frozen=True, eq=False)
class Effect:
    """The mean `probabilities`, a column a label, if every row had each value of `grid`."""

    column: Column
    grid: Floats
    probabilities: Floats

    @property
    def categories(self) -> list[str]:
        names = self.column.categories
        return [names[int(code)] for code in self.grid] if names else []

    def direction(self, label: int) -> str:
        curve = self.probabilities[:, label]
        if (span := np.ptp(curve)) < _FLAT:
            return "nearly flat"
        if self.categories:
            return f"highest for {self.categories[curve.argmax()]}"
        if (np.maximum.accumulate(curve) - curve).max() <= _SMALL_REVERSAL * span:
            return "rises"
        if (curve - np.minimum.accumulate(curve)).max() <= _SMALL_REVERSAL * span:
            return "falls"
        return "rises and falls"


def effects(predict: Predictor, table: Table, leading: Sequence[int], seed: int) -> list[Effect]:
    """Of the first few `leading` columns that vary. Hidden categories have no names to show."""
    columns = table.schema.columns
    grids = [(at, _grid(columns[at], table.values[:, at])) for at in leading]
    grids = [(at, grid) for at, grid in grids if len(grid) > 1 and not columns[at].salt]
    by_class = np.lexsort([RandomState(seed).permutation(len(table)), table.classes])
    sample = table.take(evenly(by_class, ROWS))  # So each class keeps its share.

    def copies() -> Iterator[Floats]:
        for at, grid in grids[:MOST_FEATURES]:
            for value in grid:
                yield np.where(np.arange(len(columns)) == at, value, sample.values)

    means = (
        np.average(each.probabilities, axis=0, weights=sample.weights)
        for each in predict_all(predict, copies())
    )
    return [
        Effect(columns[at], grid, np.array([next(means) for _ in grid]))
        for at, grid in grids[:MOST_FEATURES]
    ]


def _grid(column: Column, cells: Floats) -> Floats:
    """The commonest categories, all of a few numbers, or else quantiles short of the extremes."""
    cells = cells[~np.isnan(cells)]
    values, counts = np.unique(cells, return_counts=True)
    if column.categories or len(values) <= _POINTS:
        return np.sort(values[np.argsort(-counts, kind="stable")[:_POINTS]])
    return np.unique(np.quantile(cells, np.linspace(0.05, 0.95, _POINTS)))
