"""Column selection and scaling, fitted on a split's training rows and on nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from omniga_weka.core.table import Column, Floats, Ints, Schema, Table

_LINEAR_RANGE = 3.0
_LARGEST = 1e6  # New data may lie far outside the training range, and Logistic overflows.


def _rein_in(z: Floats) -> Floats:
    """Linear in the middle, a fourth root beyond. Unlike log, sqrt is the same on every machine."""
    far = np.abs(z) > _LINEAR_RANGE
    root = np.sqrt(np.sqrt(np.abs(z[far]) / _LINEAR_RANGE))
    z[far] = np.copysign(_LINEAR_RANGE * (4 * root - 3), z[far])
    return z


def _middle_and_reach(values: Floats, share: float) -> tuple[Floats, Floats]:
    """Midpoint and half the width of each column's range, less `share` of the rows at each end."""
    ordered = np.sort(values, axis=0)
    last = np.maximum(np.count_nonzero(~np.isnan(values), axis=0) - 1, 0)
    trimmed = (last * share).astype(int)
    low, high = np.nan_to_num(np.take_along_axis(ordered, np.stack([trimmed, last - trimmed]), 0))
    return low / 2 + high / 2, high / 2 - low / 2


@dataclass(frozen=True, eq=False)
class Preparation:
    """Keeps `columns`, and maps a number x to (x - centre) / spread, or to 0 if it never varied.

    `common` gives the categories kept of each nominal column that had too many, or had missing
    values. The rest, and missing, become one more category, since being missing can tell a lot.
    """

    columns: Ints
    centres: Floats
    spreads: Floats
    robust: bool
    common: Mapping[int, list[int]]

    @classmethod
    def fit(cls, training: Table, robust: bool, max_categories: int | None) -> Self:
        """Scale to [-1, 1] or, if robust, so that the quartiles are there."""
        values, nominal = training.values, training.schema.nominal
        centres, spreads = _middle_and_reach(values, 0.25 if robust else 0)
        if robust:
            mean_distance = np.nansum(np.abs(values - centres) / len(values), axis=0)
            spreads = np.where(spreads > 0, spreads, mean_distance)
        centres[nominal], spreads[nominal] = 0, 1
        common = {}
        for index in np.flatnonzero(nominal).tolist():
            count = len(training.schema.columns[index].categories or ())
            known = values[~np.isnan(values[:, index]), index].astype(int)
            if max_categories and (count > max_categories or len(known) < len(values)):
                frequent = np.argsort(-np.bincount(known, minlength=count), kind="stable")
                common[index] = sorted(frequent[: max_categories - 1].tolist())
        return cls(np.arange(len(nominal)), centres, spreads, robust, common)

    def keeping(self, kept: Ints) -> Self:
        return replace(
            self, columns=self.columns[kept], centres=self.centres[kept], spreads=self.spreads[kept]
        )

    def schema(self, original: Schema) -> Schema:
        return replace(original, columns=tuple(self._column(original, i) for i in self.columns))

    def apply(self, original: Schema, values: Floats) -> Floats:
        kept = values[:, self.columns]
        scaled = self._scale(kept)
        for position in np.flatnonzero(original.nominal[self.columns]):
            codes = kept[:, position]
            if (common := self.common.get(int(self.columns[position]))) is not None:
                codes = np.where(
                    np.isin(codes, common), np.searchsorted(common, codes), len(common)
                )
            scaled[:, position] = codes
        return scaled

    def table(self, original: Table) -> Table:
        """The rows as a node sees them."""
        values = self.apply(original.schema, original.values)
        return replace(original, schema=self.schema(original.schema), values=values)

    def scaled(self, position: int, number: float) -> float:
        """One number of a kept numeric column, as `apply` gives it."""
        kept = self.keeping(np.array([position]))
        return float(kept._scale(np.array([[number]]))[0, 0])

    def original_units(self, position: int, scaled: float) -> float:
        if self.robust and abs(scaled) > _LINEAR_RANGE:
            scaled = np.sign(scaled) * _LINEAR_RANGE * ((abs(scaled) / _LINEAR_RANGE + 3) / 4) ** 4
        return float(self.centres[position] + scaled * self.spreads[position])

    def _scale(self, kept: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (kept - self.centres) / np.where(self.spreads > 0, self.spreads, np.inf) + 0.0
        return np.clip(_rein_in(scaled) if self.robust else scaled, -_LARGEST, _LARGEST)

    def _column(self, original: Schema, index: int) -> Column:
        column = original.columns[index]
        if index not in self.common or column.categories is None:
            return column
        kept = tuple(column.categories[code] for code in self.common[index])
        other = "(other or missing)"
        while other in kept:
            other += "_"
        return Column(column.name, (*kept, other))
