"""Conditions and clauses in the user's terms: what a model prints, saves and predicts with."""

from dataclasses import dataclass

import numpy as np

from omniga_weka.core.arithmetic import significant
from omniga_weka.core.table import Bools, Floats, Schema


def exact_text(value: float) -> str:
    return repr(value).removesuffix(".0")


def cut_between(below: float, above: float) -> float:
    """The shortest decimal near the middle of a gap between two observed values."""
    middle, reach = below / 2 + above / 2, above / 8 - below / 8
    shortened = (significant(middle, digits) for digits in range(1, 18))
    return next((cut for cut in shortened if abs(cut - middle) <= reach and cut < above), below)


@dataclass(frozen=True)
class Condition:
    """A test on one column: one of `categories`, the number `equals`, or `above < x <= up_to`."""

    column: int
    categories: tuple[int, ...] | None = None
    above: float | None = None
    up_to: float | None = None
    equals: float | None = None

    def matches(self, values: Floats) -> Bools:
        """A missing value never matches."""
        column = values[:, self.column]
        if self.categories is not None:
            return np.isin(column, self.categories)
        if self.equals is not None:
            return np.asarray(column == self.equals)
        above = -np.inf if self.above is None else self.above
        up_to = np.inf if self.up_to is None else self.up_to
        return (column > above) & (column <= up_to)

    def text(self, schema: Schema) -> str:
        column = schema.columns[self.column]
        if self.categories is not None and column.categories is not None:
            names = [column.categories[index] for index in self.categories]
            if len(names) == 1:
                return f"{column.name} = {names[0]}"
            listed = ", ".join(f'"{name}"' if "," in name else name for name in names)
            return f"{column.name} in {{{listed}}}"
        if self.equals is not None:
            return f"{column.name} = {exact_text(self.equals)}"
        if self.up_to is None:
            return f"{column.name} > {exact_text(self.above or 0.0)}"
        lower = "" if self.above is None else f"{exact_text(self.above)} < "
        return f"{lower}{column.name} <= {exact_text(self.up_to)}"


@dataclass(frozen=True)
class Clause:
    """An AND of conditions, with its counts on the training rows that it can be evaluated on."""

    conditions: tuple[Condition, ...]
    matches: float
    hits: float
    targets: float
    log10_p: float

    def holds(self, values: Floats) -> Bools:
        return np.asarray(np.all([test.matches(values) for test in self.conditions], axis=0))

    def text(self, schema: Schema) -> str:
        return " AND ".join(test.text(schema) for test in self.conditions)
