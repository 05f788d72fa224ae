"""Features constructed from a row's own values, in the user's units. NaN stands for unknown."""

from collections.abc import Iterable
from typing import ClassVar, TypeAlias

import numpy as np
from msgspec import Struct

from omniga_weka.core.table import Floats, Schema
from omniga_weka.methods.ccea.rules import Condition, exact_text
from omniga_weka.methods.nldt.rule import power_law


def _shifted(name: str, centre: float) -> str:
    return f"({name} {'-+'[centre < 0]} {exact_text(abs(centre))})" if centre else name


class _Term(Struct, frozen=True):
    is_yes_or_no: ClassVar[bool] = False


class Capped(_Term, frozen=True, tag="capped"):
    """A column, raised to `low` or lowered to `high` where those are given."""

    column: int
    low: float | None = None
    high: float | None = None

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def of(self, values: Floats) -> Floats:
        low = -np.inf if self.low is None else self.low
        return np.asarray(np.clip(values[:, self.column], low, self.high))

    def text(self, schema: Schema) -> str:
        text = schema.columns[self.column].name
        for function, bound in (("max", self.low), ("min", self.high)):
            text = text if bound is None else f"{function}({text}, {exact_text(bound)})"
        return text


class PowerLaw(_Term, frozen=True, tag="power law"):
    """NLDT's term, of two columns less their `centres`: a product, or with -1 a ratio."""

    columns: tuple[int, int]
    exponent: int
    centres: tuple[float, float] = (0.0, 0.0)

    def of(self, values: Floats) -> Floats:
        pair = np.array(
            [values[:, at] - by for at, by in zip(self.columns, self.centres, strict=True)]
        )
        with np.errstate(all="ignore"):
            result = power_law(((0, 1), (1, self.exponent)), pair)
        result[np.isinf(result)] = np.nan
        return result

    def text(self, schema: Schema) -> str:
        names = (schema.columns[at].name for at in self.columns)
        return (" / " if self.exponent < 0 else " * ").join(map(_shifted, names, self.centres))


class Sum(_Term, frozen=True, tag="sum"):
    """The first column, plus `factor` times the second."""

    columns: tuple[int, int]
    factor: float

    def of(self, values: Floats) -> Floats:
        return np.asarray(values[:, self.columns[0]] + self.factor * values[:, self.columns[1]])

    def text(self, schema: Schema) -> str:
        first, second = (schema.columns[at].name for at in self.columns)
        times = "" if abs(self.factor) == 1 else f"{exact_text(abs(self.factor))} * "
        return f"{first} {'+-'[self.factor < 0]} {times}{second}"


class Clause(_Term, frozen=True, tag="clause"):
    """1 where all of CCEA's conditions hold, and else 0. A missing value meets none."""

    is_yes_or_no: ClassVar[bool] = True
    conditions: tuple[Condition, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(each.column for each in self.conditions)

    def of(self, values: Floats) -> Floats:
        return np.asarray(np.all([each.matches(values) for each in self.conditions], 0), float)

    def text(self, schema: Schema) -> str:
        return " and ".join(each.text(schema) for each in self.conditions)


class Missing(_Term, frozen=True, tag="missing"):
    is_yes_or_no: ClassVar[bool] = True
    column: int

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def of(self, values: Floats) -> Floats:
        return np.isnan(values[:, self.column]).astype(float)

    def text(self, schema: Schema) -> str:
        return f"{schema.columns[self.column].name} is missing"


Term: TypeAlias = Capped | PowerLaw | Sum | Clause | Missing


def values_of(terms: Iterable[Term], values: Floats) -> Floats:
    """A term a line."""
    by_column = np.asfortranarray(values)
    return np.array([term.of(by_column) for term in terms])
