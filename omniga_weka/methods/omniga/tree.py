"""A trained omnivariate tree, and how rows pass through it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.engine.tasks import Inherited, WekaLearner


def signed_score(probability: Floats) -> Floats:
    """The larger of the two probabilities: positive for class 1, negative for class 2."""
    return np.where(probability >= 0.5, probability, probability - 1)


def on_positive_side(probability: Floats, threshold: float) -> Bools:
    """The paper's Algorithm 1."""
    return np.where(probability >= 0.5, probability >= threshold, probability - 1 > threshold)


@dataclass(frozen=True)
class Cut:
    """A test of one feature. A missing value fails it."""

    column: int
    value: float
    nominal: bool

    def passes(self, cells: Floats) -> Bools:
        return np.asarray(cells == self.value if self.nominal else cells <= self.value)


@dataclass(frozen=True)
class Node:
    """Rows go to the first child if they pass `cut` or, without one, are on the positive side.

    `model` names the Weka model. With `parent_threshold` it takes the DL add-on's two features.
    """

    model: str
    learner: WekaLearner
    rows: int
    positives: int
    row_limit: int | None
    smote_percent: float
    parent_threshold: float | None
    threshold: float
    cut: Cut | None
    children: tuple["Node | None", ...] = (None, None)

    def goes_first(self, probability: Floats, values: Floats, rows: Ints) -> Bools:
        if self.cut:
            return self.cut.passes(values[rows, self.cut.column])
        return on_positive_side(probability, self.threshold)

    def inherited(self, from_parent: Floats) -> Inherited | None:
        if self.parent_threshold is None:
            return None
        return Inherited(signed_score(from_parent), self.parent_threshold)

    def walk(self, name: str = "node") -> Iterator[tuple[str, "Node"]]:
        """Every node, named as its parent with -1 or -2 added."""
        yield name, self
        for number, child in enumerate(self.children, 1):
            yield from child.walk(f"{name}-{number}") if child else ()


@dataclass(frozen=True, eq=False)
class Outcome:
    """For each row, from the last node that it met: probability, side and threshold."""

    probability: Floats
    positive: Bools
    threshold: Floats

    @classmethod
    def join(cls, parts: Sequence["Outcome"]) -> Self:
        return cls(
            np.concatenate([part.probability for part in parts]),
            np.concatenate([part.positive for part in parts]),
            np.concatenate([part.threshold for part in parts]),
        )


# Gives a node's probability of the positive class for some rows.
Scorer: TypeAlias = Callable[[Node, Ints, Inherited | None], Floats]


def route(root: Node, values: Floats, rows: Ints, scorer: Scorer) -> Outcome:
    outcome = Outcome(np.empty(len(rows)), np.empty(len(rows), dtype=bool), np.empty(len(rows)))

    def descend(node: Node, places: Ints, from_parent: Floats) -> None:
        probability = scorer(node, rows[places], node.inherited(from_parent))
        outcome.probability[places] = probability
        outcome.positive[places] = on_positive_side(probability, node.threshold)
        outcome.threshold[places] = node.threshold
        first = node.goes_first(probability, values, rows[places])
        for child, side in zip(node.children, (first, ~first), strict=True):
            if child and side.any():
                descend(child, places[side], probability[side])

    descend(root, np.arange(len(rows)), np.empty(0))
    return outcome
