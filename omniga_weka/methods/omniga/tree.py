"""A trained omnivariate tree, and how rows pass through it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from omniga_weka.core.table import Bools, Floats, Ints, Schema
from omniga_weka.engine.tasks import Inherited, WekaLearner
from omniga_weka.methods.omniga.inputs.features import Inputs
from omniga_weka.methods.omniga.inputs.terms import Clause


def signed_score(probability: Floats) -> Floats:
    """The larger of the two probabilities: positive for class 1, negative for class 2."""
    return np.where(probability >= 0.5, probability, probability - 1)


def on_positive_side(probability: Floats, threshold: float) -> Bools:
    """The paper's Algorithm 1."""
    return np.where(probability >= 0.5, probability >= threshold, probability - 1 > threshold)


@dataclass(frozen=True)
class Node:
    """Rows go to the first child if they pass `cut` or, without one, are on the positive side.

    `model` names the Weka model. With `parent_threshold` it takes the DL add-on's two features.
    With `inputs`, the model sees what those make of its columns.
    """

    model: str
    learner: WekaLearner
    rows: int
    positives: int
    row_limit: int | None
    smote_percent: float
    parent_threshold: float | None
    threshold: float
    cut: Clause | None
    children: tuple["Node | None", ...] = (None, None)
    inputs: Inputs | None = None

    def goes_first(self, probability: Floats, values: Floats, rows: Ints) -> Bools:
        if self.cut:
            return self.cut.of(values)[rows] > 0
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
    """For each row, from the last node that it met: probabilities, side and threshold.

    `probability` is the positive class's column of `distribution`.
    """

    distribution: Floats
    probability: Floats
    positive: Bools
    threshold: Floats

    @classmethod
    def join(cls, parts: Sequence["Outcome"]) -> Self:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))


# Gives a node's probabilities of each class for some rows.
Scorer: TypeAlias = Callable[[Node, Ints, Inherited | None], Floats]


def route(root: Node, schema: Schema, values: Floats, rows: Ints, scorer: Scorer) -> Outcome:
    distribution = np.empty((len(rows), len(schema.labels)))
    sides, thresholds = np.empty(len(rows), dtype=bool), np.empty(len(rows))

    def descend(node: Node, places: Ints, from_parent: Floats) -> None:
        distribution[places] = scorer(node, rows[places], node.inherited(from_parent))
        probability = distribution[places, schema.positive]
        sides[places] = on_positive_side(probability, node.threshold)
        thresholds[places] = node.threshold
        first = node.goes_first(probability, values, rows[places])
        for child, side in zip(node.children, (first, ~first), strict=True):
            if child and side.any():
                descend(child, places[side], probability[side])

    descend(root, np.arange(len(rows)), np.empty(0))
    return Outcome(distribution, distribution[:, schema.positive], sides, thresholds)


def stored_scorer(
    score: Callable[[str, Schema, Floats], Floats], schema: Schema, values: Floats
) -> Scorer:
    """`score` runs a Weka model by its name. Trees often share their root, which runs once."""
    of_all_rows: dict[str, Floats] = {}

    def scorer(node: Node, reached: Ints, inherited: Inherited | None) -> Floats:
        is_root = not inherited and len(reached) == len(values)
        if is_root and node.model in of_all_rows:
            return of_all_rows[node.model]
        seen = (schema, values if is_root else values[reached])
        seen = inherited.extend(*seen) if inherited else seen
        scores = score(node.model, *(node.inputs.apply(*seen) if node.inputs else seen))
        return of_all_rows.setdefault(node.model, scores) if is_root else scores

    return scorer
