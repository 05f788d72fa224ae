"""The split rule: a weighted sum of power laws, against a threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from omniga_weka.core.table import Bools, Floats

MAX_TERMS = 3
MAX_EXPONENT = 3

# A power law, as (feature, non-zero exponent) pairs in order of feature.
Term: TypeAlias = tuple[tuple[int, int], ...]


def power_law(term: Term, scaled: Floats) -> Floats:
    """The term's value on each row. `pow` is avoided, as its last bit depends on the machine."""
    product = np.ones(scaled.shape[1])
    for feature, exponent in term:
        apply = np.multiply if exponent > 0 else np.divide
        for _ in range(abs(exponent)):
            apply(product, scaled[feature], out=product)
    return product


def count_exponents(terms: Sequence[Term]) -> int:
    """The paper's complexity, F_U."""
    return sum(map(len, terms))


@dataclass(frozen=True)
class Rule:
    """Holds where `sum <= threshold` or, with the modulus, `|sum - centre| <= threshold`."""

    terms: tuple[Term, ...]
    weights: tuple[float, ...]
    centre: float | None
    threshold: float

    @property
    def only_feature(self) -> int | None:
        used = {feature for term in self.terms for feature, _ in term}
        return used.pop() if len(used) == 1 else None

    def left_side(self, scaled: Floats) -> Floats:
        total = np.zeros(scaled.shape[1])
        with np.errstate(all="ignore"):
            for weight, term in zip(self.weights, self.terms, strict=True):
                total += weight * power_law(term, scaled)
        return total if self.centre is None else np.abs(total - self.centre)

    def holds(self, scaled: Floats) -> Bools:
        return self.left_side(scaled) <= self.threshold
