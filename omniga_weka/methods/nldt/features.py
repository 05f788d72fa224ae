"""Columns as the positive numbers that power laws need: from 1 to 2 on the training rows."""

import math
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from omniga_weka.core.table import Bools, Floats, Table
from omniga_weka.methods.ccea.rules import Condition

# Beyond the training range a power law soon meets its pole at zero, or overflows.
FLOOR, CEILING = 0.25, 4.0
MAX_CATEGORIES = 100
_OUTLIER_RANGES = 20


class Scaled(Struct, frozen=True, tag="scaled"):
    """A numeric column. `fill` stands in for a missing value."""

    column: int
    low: float
    span: Annotated[float, Meta(gt=0)]
    fill: float

    def filled(self, values: Floats) -> Floats:
        cells = values[:, self.column]
        return np.where(np.isnan(cells), self.fill, cells)

    def read(self, values: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            scaled = 1 + (self.filled(values) - self.low) / self.span
        return np.clip(scaled, FLOOR, CEILING)


class Indicator(Struct, frozen=True, tag="indicator"):
    """2 where a column holds `category`, or is missing if that is None, and 1 elsewhere."""

    column: int
    category: int | None

    def read(self, values: Floats) -> Floats:
        cells = values[:, self.column]
        return np.where(
            np.isnan(cells) if self.category is None else cells == self.category, 2.0, 1.0
        )


class Cut(Struct, frozen=True, tag="cut"):
    """2 where a numeric column passes a test in its own units, and 1 elsewhere."""

    test: Condition
    or_missing: bool = False

    @property
    def column(self) -> int:
        return self.test.column

    def passes(self, values: Floats) -> Bools:
        return self.test.matches(values) | (np.isnan(values[:, self.column]) & self.or_missing)

    def read(self, values: Floats) -> Floats:
        return np.where(self.passes(values), 2.0, 1.0)


Feature: TypeAlias = Scaled | Indicator | Cut


def learn_features(table: Table) -> list[Feature]:
    """The features of every column that varies."""
    features: list[Feature] = []
    for column, nominal in enumerate(table.schema.nominal):
        known = ~np.isnan(table.values[:, column])
        levels, level_of = np.unique(table.values[known, column], return_inverse=True)
        if len(levels) > 1:
            weights = np.bincount(level_of, table.weights[known]).astype(np.float64)
            if nominal:
                features.extend(_indicators(column, levels, weights))
            else:
                features.append(_scaled(column, levels, weights))
        if known.any() and not known.all():
            features.append(Indicator(column, None))
    return features


def read_features(features: Sequence[Feature], values: Floats) -> Floats:
    """One row a feature, and one column for each row of `values`."""
    return np.array([feature.read(values) for feature in features]).reshape(
        len(features), len(values)
    )


def _indicators(column: int, levels: Floats, weights: Floats) -> Iterator[Indicator]:
    commonest_first = levels[np.argsort(-weights, kind="stable")]
    kept = commonest_first[1:] if len(levels) == 2 else commonest_first[:MAX_CATEGORIES]
    return (Indicator(column, int(level)) for level in kept)


def _scaled(column: int, levels: Floats, weights: Floats) -> Scaled:
    low, high = _bounds(levels.tolist())
    span = min(high - low, sys.float_info.max)
    # Five digits of the span keep the printed scaling short, and it is the scaling in use.
    decimals = 4 - Decimal(span).adjusted()
    cumulative = np.cumsum(weights)
    median = float(levels[np.searchsorted(cumulative, cumulative[-1] / 2)])
    return Scaled(column, *(_rounded(number, decimals) for number in (low, span, median)))


def _bounds(levels: list[float]) -> tuple[float, float]:
    """The least and greatest value, but for wild ones that would squash all others to a point."""
    trim = math.ceil(len(levels) / 20)
    inner = levels[trim:-trim]
    if len(inner) > 2:
        reach = _OUTLIER_RANGES * (inner[-1] - inner[0])
        levels = [level for level in levels if inner[0] - reach <= level <= inner[-1] + reach]
    return levels[0], levels[-1]


def _rounded(number: float, decimals: int) -> float:
    # Rounding up next to the largest double would overflow.
    return round(number, decimals) if abs(number) < 1e308 else number
