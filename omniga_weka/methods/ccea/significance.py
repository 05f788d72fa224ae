"""The permutation test, which says how good a clause the same search finds by chance."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from omniga_weka.core.errors import InputError
from omniga_weka.core.table import Ints, Table


@dataclass(frozen=True)
class PermutationTest:
    """The best log10 P, over all classes, of each search on shuffled labels."""

    chance_best: tuple[float, ...]
    level: float

    def p_value(self, log10_p: float) -> float:
        as_good = sum(best <= log10_p for best in self.chance_best)
        return (1 + as_good) / (1 + len(self.chance_best))

    def is_significant(self, log10_p: float) -> bool:
        return self.p_value(log10_p) <= self.level

    @property
    def threshold(self) -> float:
        """A clause is significant if its log10 P is below this."""
        return min(best for best in self.chance_best if not self.is_significant(best))


def check_exchangeable(table: Table) -> None:
    if np.ptp(table.weights) > 0:
        raise InputError(
            "the permutation test needs rows of equal weight: set permutations to 0, "
            "or, if the weights are counts, repeat the rows instead"
        )


def shuffled_classes(table: Table, rng: Generator) -> Ints:
    """Shuffle among whole groups if each has one label, and otherwise within each group."""
    if table.groups is None:
        return rng.permutation(table.classes)
    _, firsts, groups = np.unique(table.groups, return_index=True, return_inverse=True)
    labels = table.classes[firsts]
    if np.array_equal(labels[groups], table.classes):
        return rng.permutation(labels)[groups]
    shuffled = np.empty_like(table.classes)
    shuffled[np.argsort(groups, kind="stable")] = table.classes[
        np.lexsort((rng.random(len(table)), groups))
    ]
    return shuffled
