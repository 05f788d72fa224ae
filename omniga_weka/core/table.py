"""Training data in Weka's own coding: one matrix of doubles, and what its columns mean."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Column:
    """A feature: numeric, or nominal with `categories` in the user's spelling and order.

    With a `salt`, the categories are digests that stand for the spellings.
    """

    name: str
    categories: tuple[str, ...] | None = None
    salt: str | None = field(default=None, repr=False)  # The repr keys the node cache.


@dataclass(frozen=True)
class Schema:
    """The features and the class. `positive` is an index into `labels`."""

    columns: tuple[Column, ...]
    target: str
    labels: tuple[str, ...]
    positive: int

    @property
    def nominal(self) -> Bools:
        return np.array([column.categories is not None for column in self.columns], dtype=bool)

    def two_class_schemas(self) -> list["Schema"]:
        """The schema itself if it has two labels, else one for each label against the rest."""
        if len(self.labels) == 2:
            return [self]
        return [replace(self, labels=(f"not {label}", label), positive=1) for label in self.labels]


@dataclass(frozen=True, eq=False)
class Table:
    """Labelled rows.

    `values` holds a number, a category's index, or NaN for missing. `classes` indexes
    `schema.labels`. Rows that share a number in `groups` stay on one side of every split.
    """

    schema: Schema
    values: Floats
    classes: Ints
    weights: Floats
    groups: Ints | None = None

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def is_positive(self) -> Bools:
        return np.asarray(self.classes == self.schema.positive)

    def take(self, rows: Ints) -> "Table":
        groups = None if self.groups is None else self.groups[rows]
        return Table(self.schema, self.values[rows], self.classes[rows], self.weights[rows], groups)

    def with_mean_weight_one(self) -> "Table":
        """Weka reads a weight as a count of rows, so their scale would act as a setting."""
        return replace(self, weights=self.weights / self.weights.mean()) if len(self) else self

    def two_class_tables(self) -> list["Table"]:
        if len(self.schema.labels) == 2:
            return [self]
        return [
            replace(self, schema=schema, classes=(self.classes == label).astype(np.int64))
            for label, schema in enumerate(self.schema.two_class_schemas())
        ]
