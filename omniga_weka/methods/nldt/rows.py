"""The rows that reach a node, and the Gini impurity of ways to split them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from omniga_weka.core.table import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class NodeRows:
    """`scaled` has one row a feature. `least_side` is the weight each side of a split needs."""

    scaled: Floats
    classes: Ints
    weights: Floats
    label_count: int
    least_side: float

    @property
    def totals(self) -> Floats:
        """The weight of each class."""
        return np.bincount(self.classes, self.weights, self.label_count).astype(np.float64)

    @property
    def class_weights(self) -> Floats:
        """One row for each class that is present, holding the weights of its members."""
        return np.asarray((np.unique(self.classes)[:, None] == self.classes) * self.weights)

    def take(self, chosen: Ints | Bools, weights: Floats | None = None) -> "NodeRows":
        return NodeRows(
            np.ascontiguousarray(self.scaled[:, chosen]),
            self.classes[chosen],
            self.weights[chosen] if weights is None else weights,
            self.label_count,
            self.least_side,
        )

    def sample(self, size: int, rng: np.random.Generator) -> "NodeRows":
        """At most about `size` rows, equally many a class, that keep each class's weight."""
        if len(self.classes) <= size:
            return self
        labels = np.unique(self.classes)
        share = max(1, size // len(labels))
        weights = self.weights.copy()
        for label in labels:
            members = np.flatnonzero(self.classes == label)
            if len(members) > share:
                drawn = draw_by_weight(weights[members], rng.random(share))
                unit = weights[members].sum() / share
                weights[members] = unit * np.bincount(drawn, minlength=len(members))
        return self.take(weights > 0, weights[weights > 0])


def draw_by_weight(weights: Floats, uniform: Floats) -> Ints:
    """An index for each uniform number, with chances in proportion to `weights`."""
    cumulative = np.cumsum(weights)
    return np.asarray(np.searchsorted(cumulative, uniform * cumulative[-1]))


def gini(totals: Floats) -> float:
    return float(1 - np.square(totals / totals.sum()).sum())


def split_impurity(left: NDArray[Any], totals: Floats, least_side: float) -> Floats:
    """The paper's F_L for many splits; `left[k]` is the weight of class k that each sends left.

    A split with a side under `least_side` scores 1, which is worse than any other.
    """
    left = left.astype(np.float64, order="C")
    right = totals.reshape(-1, *[1] * (left.ndim - 1)) - left
    purity = np.zeros(left.shape[1:])
    allowed = np.ones(left.shape[1:], dtype=bool)
    for side in (left, right):
        size = side.sum(axis=0)
        allowed &= size >= least_side
        purity += np.square(side).sum(axis=0) / np.maximum(size, least_side)
    return np.asarray(np.where(allowed, 1 - purity / totals.sum(), 1.0))
