"""The trees that answer one two-class problem, and the ways of combining them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.table import Bools, Column, Floats, Schema
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Node, Outcome, route, signed_score, stored_scorer


def vote(outcomes: Sequence[Outcome]) -> tuple[Floats, Bools]:
    """The share of positive votes, and the majority. A tie follows the first tree."""
    share = np.mean([outcome.positive for outcome in outcomes], axis=0)
    return share, np.where(share == 0.5, outcomes[0].positive, share > 0.5)


def stacked_features(schema: Schema, outcomes: Sequence[Outcome]) -> tuple[Schema, Floats]:
    """What the paper's third prediction gives its forest: three features from each tree."""
    features = {}
    for number, outcome in enumerate(outcomes, 1):
        features[Column(f"score_{number}")] = signed_score(outcome.probability)
        features[Column(f"threshold_{number}")] = outcome.threshold
        features[Column(f"label_{number}")] = outcome.positive.astype(float)
    stacked = Schema(tuple(features), "class", schema.labels, schema.positive)
    return stacked, np.column_stack(list(features.values()))


def _power_of_eighths(base: Floats, eighths: int) -> Floats:
    root, power = np.sqrt(np.sqrt(np.sqrt(base))), np.ones_like(base)
    for _ in range(abs(eighths)):
        power = power * root
    return power if eighths >= 0 else 1 / power


@dataclass(frozen=True)
class PlattScaling:
    """The odds become 2^(shift/8) * odds^(slope/8), after a pull from 0 and 1."""

    floor: float
    slope: int
    shift: int

    def apply(self, probability: Floats) -> Floats:
        odds = (probability + self.floor) / (1 - probability + self.floor)
        odds = _power_of_eighths(odds, self.slope) * _power_of_eighths(np.full(1, 2.0), self.shift)
        return odds / (1 + odds)


@dataclass(frozen=True)
class Member:
    """One tree of the search, as it grew on each fold."""

    trees: tuple[Node, ...]
    weight: int = 1


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`scheme` is "tree", "vote" or "forest" (the paper's three predictions), or "blend".

    Only files of format 1 hold a blend of this kind, which averages its trees over the folds.
    """

    scheme: str
    preparations: tuple[Preparation, ...]
    members: tuple[Member, ...]
    forest: Node | None = None
    calibration: PlattScaling | None = None
    threshold: float = 0.5

    def nodes(self) -> list[Node]:
        roots = [tree for member in self.members for tree in member.trees]
        return [node for root in filter(None, [*roots, self.forest]) for _, node in root.walk()]

    def predict(self, nodes: StoredNodes, schema: Schema, values: Floats) -> tuple[Floats, Bools]:
        """The positive class's probability, and whether it is chosen. Runs in a worker."""
        by_fold = [self._outcomes(nodes, schema, values, i) for i in range(len(self.preparations))]
        first = by_fold[0]
        if self.calibration:
            probabilities = [outcome.probability for fold in by_fold for outcome in fold]
            weights = [member.weight for member in self.members] * len(by_fold)
            total = sum(w * each for w, each in zip(weights, probabilities, strict=True))
            probability = self.calibration.apply(np.asarray(total / sum(weights)))
            return probability, probability >= self.threshold
        if self.forest:
            scores = nodes.score(self.forest.model, *stacked_features(schema, first))
            return scores[:, schema.positive], scores[:, schema.positive] >= self.threshold
        return vote(first) if self.scheme == "vote" else (first[0].probability, first[0].positive)

    def _outcomes(
        self, nodes: StoredNodes, schema: Schema, values: Floats, fold: int
    ) -> list[Outcome]:
        preparation = self.preparations[fold]
        seen = (preparation.schema(schema), preparation.apply(schema, values))
        scorer, rows = stored_scorer(nodes.score, *seen), np.arange(len(values))
        return [route(member.trees[fold], *seen, rows, scorer) for member in self.members]
