"""The training rows as bit sets, from which any test's matches follow without reading a value.

A feature's values are numbered as levels. A test is one integer: its feature in the high bits and,
in the low 40, a mask of levels (nominal) or the range's first and last level (numeric).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from omniga_weka.core.table import Bools, Floats, Ints, Table
from omniga_weka.methods.ccea.counting import Bits, pack
from omniga_weka.methods.ccea.layers import NO_GENE
from omniga_weka.methods.ccea.rules import Condition, cut_between

_CHOICE_BITS = 40
_END_BITS = _CHOICE_BITS // 2
_INDEX_BYTES = 128 << 20
_FEWEST_LEVELS = 32


def make_tests(features: Ints, choices: Ints) -> Ints:
    return features << _CHOICE_BITS | choices


def feature_of(tests: Ints) -> Ints:
    return tests >> _CHOICE_BITS


def choice_of(tests: Ints) -> Ints:
    return tests & ((1 << _CHOICE_BITS) - 1)


def make_ranges(first: Ints, last: Ints) -> Ints:
    return first << _END_BITS | last


def ends_of(tests: Ints) -> tuple[Ints, Ints]:
    return choice_of(tests) >> _END_BITS, tests & ((1 << _END_BITS) - 1)


@dataclass(frozen=True, eq=False)
class _Feature:
    """The least and the greatest of a column's values in each level."""

    column: int
    nominal: bool
    least: Floats
    greatest: Floats

    def levels(self, values: Floats) -> Ints:
        """Each row's level, or -1 if it has none."""
        column = values[:, self.column]
        inside = (column >= self.least[0]) & (column <= self.greatest[-1])
        return np.where(inside, np.searchsorted(self.greatest, column), -1)

    def cut_under(self, level: int) -> float | None:
        """None at either extreme, so that a range also takes in values beyond those seen."""
        if level in (0, len(self.least)):
            return None
        return cut_between(float(self.greatest[level - 1]), float(self.least[level]))


def _features(table: Table) -> Iterator[_Feature]:
    affordable = _INDEX_BYTES * 8 // max(table.values.size, 1)
    most_levels = min(max(affordable, _FEWEST_LEVELS), 1 << _END_BITS)
    for column, nominal in enumerate(table.schema.nominal):
        known = np.sort(table.values[~np.isnan(table.values[:, column]), column])
        seen = np.unique(known)
        if len(seen) < 2:
            continue
        if nominal:
            # Categories that outnumber a mask's bits are shared out among several features.
            for part in np.array_split(seen, math.ceil(len(seen) / _CHOICE_BITS)):
                yield _Feature(column, True, part, part)
        elif len(seen) <= most_levels:
            yield _Feature(column, False, seen, seen)
        else:
            # Quantiles of the distinct values, so that a heap of zeros uses up only one level.
            starts = np.arange(most_levels + 1) * len(seen) // most_levels
            yield _Feature(column, False, seen[starts[:-1]], seen[starts[1:] - 1])


@dataclass(frozen=True, eq=False)
class Index:
    """`under[offsets[f] + k]` holds the rows whose level of feature f is below k."""

    features: tuple[_Feature, ...]
    nominal: Bools
    sizes: Ints
    levels: NDArray[np.int32]
    offsets: Ints
    under: Bits
    known: Bits
    complete: bool

    @classmethod
    def of(cls, table: Table) -> Self:
        features = tuple(_features(table))
        sizes = np.array([len(feature.least) for feature in features], dtype=np.int64)
        offsets = np.cumsum(sizes + 1) - (sizes + 1)
        present = ~np.isnan(table.values).T[[feature.column for feature in features]]
        known = pack(np.vstack([present, np.ones(len(table), dtype=bool)]))
        levels = np.empty((len(features), len(table)), dtype=np.int32)
        under = np.zeros((int(np.sum(sizes + 1)), known.shape[1]), dtype=np.uint64)
        for number, feature in enumerate(features):
            levels[number] = feature.levels(table.values)
            rows = np.flatnonzero(levels[number] >= 0)
            block = under[offsets[number] : offsets[number] + sizes[number] + 1]
            bits = np.uint64(1) << (rows % 64).astype(np.uint64)
            np.add.at(block, (levels[number, rows] + 1, rows // 64), bits)
            np.bitwise_or.accumulate(block, out=block)
        nominal = np.array([feature.nominal for feature in features], dtype=bool)
        return cls(features, nominal, sizes, levels, offsets, under, known, bool(present.all()))

    @property
    def words(self) -> int:
        return int(self.known.shape[1])

    def passing(self, tests: Ints) -> Bits:
        """The rows that pass each test, in an array of any shape. All rows pass `NO_GENE`."""
        distinct, places = np.unique(np.append(tests, NO_GENE), return_inverse=True)
        real = distinct[:-1]
        offsets, nominal = self.offsets[feature_of(real)], self.nominal[feature_of(real)]
        first, last = ends_of(real)
        bits = self.under[offsets + np.where(nominal, 0, last + 1)]
        bits ^= self.under[offsets + np.where(nominal, 0, first)]
        masks = np.where(nominal, choice_of(real), 0)
        for level in range(int(masks.max(initial=0)).bit_length()):
            chosen = np.flatnonzero(masks >> level & 1)
            at = offsets[chosen] + level
            bits[chosen] |= self.under[at + 1] ^ self.under[at]
        return np.vstack([bits, self.known[-1]])[places[:-1].reshape(tests.shape)]

    def matching(self, clauses: Ints) -> Bits:
        return np.asarray(np.bitwise_and.reduce(self.passing(clauses.T), axis=0))

    def evaluable(self, clauses: Ints) -> Bits:
        """The rows that have all of each clause's values. One set serves all if none is missing."""
        if self.complete:
            return self.known[-1:]
        features = np.minimum(feature_of(clauses.T), len(self.features))
        return np.asarray(np.bitwise_and.reduce(self.known[features], axis=0))

    def conditions(self, clause: Ints) -> tuple[Condition, ...]:
        tests = clause[clause != NO_GENE]
        found = []
        for number, mask, first, last in zip(
            feature_of(tests), choice_of(tests), *ends_of(tests), strict=True
        ):
            feature = self.features[number]
            if feature.nominal:
                chosen = feature.least[mask >> np.arange(len(feature.least)) & 1 == 1]
                found.append(Condition(feature.column, tuple(map(int, chosen))))
            elif len(feature.least) == 2 and first == last:
                found.append(Condition(feature.column, equals=float(feature.least[first])))
            else:
                cuts = feature.cut_under(first), feature.cut_under(last + 1)
                found.append(Condition(feature.column, None, *cuts))
        return tuple(found)
