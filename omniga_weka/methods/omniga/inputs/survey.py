"""What a node's training rows show of their columns. Nodes on the same rows share one survey."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from omniga_weka.core.arithmetic import product
from omniga_weka.core.table import Floats, Ints, Table
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs.features import (
    CATEGORY,
    MISSING,
    NUMBER,
    UNBOUNDED,
    Coding,
    Source,
)
from omniga_weka.methods.omniga.preparation import Preparation

T = TypeVar("T")

_RANKING_CELLS = 4_000_000
_LEAST_VARIANCE = 0.1  # Of a rare mark, which would otherwise be blown up.


class Survey:
    def __init__(self, table: Table, max_categories: int | None) -> None:
        self.table, self.max_categories = table, max_categories
        self.preparation = Preparation.fit(table, True, max_categories)
        self.scaled = self.preparation.apply(table.schema, table.values)
        self.nominal = table.schema.nominal
        self.targets = np.eye(len(table.schema.labels))[table.classes]
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = make()
        made: T = self._known[key]
        return made

    def of(self, source: Source) -> "Survey":
        """The survey of the same rows as `source` gives them."""
        if len(source.columns) == len(self.nominal) and not source.terms:
            return self

        def make() -> Survey:
            schema, values = source.schema(self.table.schema), source.apply(self.table.values)
            return Survey(replace(self.table, schema=schema, values=values), self.max_categories)

        return self.once((source.columns.tobytes(), source.terms), make)

    def best_columns(self, count: int) -> Ints:
        every = np.arange(len(self.nominal))
        return every if count >= len(every) else np.sort(self.ranking[:count])

    @cached_property
    def ranking(self) -> Ints:
        """The columns, from the one that tells the classes apart most beyond chance."""
        coding = self.coding(pieces=2)
        rows = sample_rows(self.table.classes, max(500, _RANKING_CELLS // max(1, len(coding))))
        merits = self.merits(coding.apply(self.scaled[rows]), rows)
        total, count = (np.bincount(coding.columns, x, len(self.nominal)) for x in (merits, None))
        beyond_chance = np.where(count, (total - count) / np.sqrt(np.maximum(count, 1)), -np.inf)
        return np.argsort(-beyond_chance, kind="stable")

    def merits(self, features: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """The variance between classes over that expected by chance."""
        weights = self.table.weights[rows, np.newaxis]
        members = self.targets[rows] * weights
        centred = features - np.sum(features * weights, axis=0) / weights.sum()
        sums = product(members.T, centred)
        between = np.sum(sums * sums / (members.sum(axis=0)[:, np.newaxis] + 1e-9), axis=0)
        variance = np.sum(centred * centred * weights, axis=0) / weights.sum() + 1e-9
        return np.asarray(between / variance / (members.shape[1] - 1))

    def coding(self, pieces: int = 1) -> Coding:
        """Numbers, whole or in pieces between quantiles, then categories, then missing marks."""
        return self.once(pieces, lambda: self._coding(pieces))

    def standard(self, coding: Coding) -> tuple[Floats, Floats]:
        """The features, with factors that give each column a variance of 1 in all."""
        features = coding.apply(self.scaled)
        widths = np.where(coding.high < UNBOUNDED, coding.high - coding.low, 1)
        variances = features.var(axis=0) / (widths * widths)
        sources = 2 * coding.columns + (coding.kinds == MISSING)
        least = np.where(coding.high < UNBOUNDED, _LEAST_VARIANCE, 1e-9)
        spreads = np.sqrt(np.maximum(np.bincount(sources, variances)[sources], least))
        return features, 1 / (spreads * widths)

    def _coding(self, pieces: int) -> Coding:
        numbers = np.flatnonzero(~self.nominal & (self.preparation.spreads > 0))
        low, high = np.full(len(numbers), -UNBOUNDED), np.full(len(numbers), UNBOUNDED)
        if pieces > 1:
            ordered = np.sort(np.nan_to_num(self.scaled[:, numbers]), axis=0)
            edges = ordered[np.arange(pieces + 1) * (len(ordered) - 1) // pieces].T.round(3)
            wide = edges[:, 1:] > edges[:, :-1]
            numbers, low, high = (
                numbers[np.nonzero(wide)[0]],
                edges[:, :-1][wide],
                edges[:, 1:][wide],
            )
        groups = [(NUMBER, numbers, low, high)]
        for column in np.flatnonzero(self.nominal):
            counts = np.bincount(self.scaled[:, column].astype(int))
            codes = np.flatnonzero((counts > 1) & (counts < len(self.table))).astype(float)
            codes = codes[1:] if len(codes) == np.count_nonzero(counts) == 2 else codes
            groups.append((CATEGORY, np.full(len(codes), column), codes, codes + 1))
        gaps = np.isnan(self.scaled).sum(axis=0)
        marked = np.flatnonzero((gaps > 1) & (gaps < len(self.table)))
        groups.append((MISSING, marked, np.zeros(len(marked)), np.ones(len(marked))))
        kinds, columns, lows, highs = zip(*groups, strict=True)
        repeated = np.repeat(kinds, list(map(len, columns)))
        return Coding(
            repeated, np.concatenate(columns), np.concatenate(lows), np.concatenate(highs)
        )
