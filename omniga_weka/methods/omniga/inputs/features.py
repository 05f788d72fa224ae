"""A node's inputs as they were fitted: all that is needed to make them from new rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from omniga_weka.core.arithmetic import product
from omniga_weka.core.table import Column, Floats, Ints, Schema
from omniga_weka.methods.omniga.inputs.terms import Term
from omniga_weka.methods.omniga.preparation import Preparation

NUMBER, CATEGORY, MISSING = range(3)
UNBOUNDED = 1e6
_CELLS_AT_ONCE = 2**17  # They stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class Coding:
    """Features of single scaled columns, sorted by their `kinds`.

    A NUMBER is cut to the range from `low` to `high`, with 0 for a gap. A CATEGORY is 1 where the
    column holds the code `low`, and MISSING is 1 where it holds nothing.
    """

    kinds: Ints
    columns: Ints
    low: Floats
    high: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    @property
    def has_pieces(self) -> bool:
        return bool(np.any((self.kinds == NUMBER) & (self.high < UNBOUNDED)))

    def take(self, kept: Ints) -> Self:
        return type(self)(self.kinds[kept], self.columns[kept], self.low[kept], self.high[kept])

    def of_columns(self, columns: Ints) -> Self:
        return self.take(np.flatnonzero(np.isin(self.columns, columns)))

    def apply(self, scaled: Floats) -> Floats:
        cells = np.take(scaled, self.columns, axis=1)
        first, last = np.searchsorted(self.kinds, [CATEGORY, MISSING])
        numbers = cells[:, :first]
        numbers[np.isnan(numbers)] = 0
        np.clip(numbers, self.low[:first], self.high[:first], out=numbers)
        cells[:, first:last] = cells[:, first:last] == self.low[first:last]
        cells[:, last:] = np.isnan(cells[:, last:])
        return cells

    def names(self, schema: Schema) -> list[str]:
        def name(kind: int, at: int, low: float, high: float) -> str:
            column = schema.columns[at]
            if kind == MISSING:
                return f"{column.name} is missing"
            if column.categories:
                return f"{column.name} = {column.categories[int(low)]}"
            return column.name + f" from {low:g} to {high:g}" * bool(high < UNBOUNDED)

        return list(map(name, self.kinds, self.columns, self.low, self.high))


@dataclass(frozen=True, eq=False)
class Layer:
    """Weighted sums of features, each then bent: a hinge is cut off at 0, and a wave repeats."""

    weights: Floats
    offsets: Floats
    bend: Literal["axis", "hinge", "wave"] = "axis"

    def sums(self, features: Floats) -> Floats:
        sums = product(features, self.weights)
        sums += self.offsets
        return sums

    def apply(self, features: Floats) -> Floats:
        sums = self.sums(features)
        if self.bend == "wave":  # Two parabolas, which are within 6% of a sine.
            sums -= np.rint(sums)
            sums *= 0.5 - np.abs(sums)
        return np.maximum(sums, 0, out=sums) if self.bend == "hinge" else sums


@dataclass(frozen=True, eq=False)
class Part:
    """Some of the numbers that a node sees."""

    coding: Coding
    layers: tuple[Layer, ...] = ()

    def apply(self, scaled: Floats) -> Floats:
        widest = max(1, len(self.coding), *(len(layer.offsets) for layer in self.layers))
        step, blocks = max(64, _CELLS_AT_ONCE // widest), []
        for start in range(0, max(1, len(scaled)), step):
            features = self.coding.apply(scaled[start : start + step])
            for layer in self.layers:
                features = layer.apply(features)
            blocks.append(features)
        return np.vstack(blocks)

    def names(self, schema: Schema) -> list[str]:
        if not self.layers:
            return self.coding.names(schema)
        return [f"{self.layers[-1].bend} {at + 1}" for at in range(len(self.layers[-1].offsets))]


@dataclass(frozen=True, eq=False)
class Source:
    """Some of a table's columns, then terms that are constructed from any of them."""

    columns: Ints
    terms: tuple[Term, ...] = ()

    def schema(self, whole: Schema) -> Schema:
        kept = [whole.columns[at] for at in self.columns]
        return replace(whole, columns=(*kept, *(Column(each.text(whole)) for each in self.terms)))

    def apply(self, values: Floats) -> Floats:
        return np.column_stack([values[:, self.columns], *(term.of(values) for term in self.terms)])


@dataclass(frozen=True, eq=False)
class Inputs:
    """The node sees the `nominal` columns of its prepared source as they are, then the parts."""

    source: Source
    preparation: Preparation
    nominal: Ints
    parts: tuple[Part, ...]

    def apply(self, whole: Schema, values: Floats) -> tuple[Schema, Floats]:
        own = self.source.schema(whole)
        schema, scaled = self.preparation.schema(own), self.source.apply(values)
        scaled = self.preparation.apply(own, scaled)
        columns = [schema.columns[at] for at in self.nominal]
        columns += [Column(name) for part in self.parts for name in part.names(schema)]
        seen = np.hstack([scaled[:, self.nominal], *(part.apply(scaled) for part in self.parts)])
        if not columns:  # Weka needs a column, and learns the classes' shares from a constant.
            columns, seen = [Column("constant")], np.zeros((len(values), 1))
        return replace(whole, columns=_distinct(columns, whole.target)), seen


def _distinct(columns: Sequence[Column], target: str) -> tuple[Column, ...]:
    named = {target: Column(target)}
    for column in columns:
        while column.name in named:
            column = replace(column, name=f"{column.name}_")
        named[column.name] = column
    return tuple(named.values())[1:]
