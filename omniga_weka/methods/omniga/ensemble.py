"""The trees that answer one two-class problem, and the ways of combining them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from omniga_weka.core.calibration import Calibration
from omniga_weka.core.table import Bools, Column, Floats, Ints, Schema
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.tasks import Inherited
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Node, Outcome, route, signed_score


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


def blend(probabilities: Sequence[Floats], weights: Sequence[int]) -> Floats:
    total = sum(weight * each for weight, each in zip(weights, probabilities, strict=True))
    return np.asarray(total / sum(weights))


@dataclass(frozen=True)
class Member:
    """One string of the search, as the tree that it grew on each fold."""

    trees: tuple[Node, ...]
    weight: int = 1


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`scheme` is "tree", "vote" or "forest" (the paper's three predictions), or "blend" (cv)."""

    scheme: str
    preparations: tuple[Preparation, ...]
    members: tuple[Member, ...]
    forest: Node | None = None
    calibration: Calibration | None = None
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
            probability = self.calibration.apply(blend(probabilities, weights))
            return probability, probability >= self.threshold
        if self.forest:
            scores = nodes.score(self.forest.model, *stacked_features(schema, first))
            return scores[:, schema.positive], scores[:, schema.positive] >= self.threshold
        return vote(first) if self.scheme == "vote" else (first[0].probability, first[0].positive)

    def _outcomes(
        self, nodes: StoredNodes, schema: Schema, values: Floats, fold: int
    ) -> list[Outcome]:
        preparation = self.preparations[fold]
        prepared = preparation.apply(schema, values)
        rows, prepared_schema = np.arange(len(values)), preparation.schema(schema)

        @cache  # Trees often share their root.
        def of_all_rows(model: str) -> Floats:
            return nodes.score(model, prepared_schema, prepared)[:, schema.positive]

        def scorer(node: Node, reached: Ints, inherited: Inherited | None) -> Floats:
            if not inherited and len(reached) == len(rows):
                return of_all_rows(node.model)
            seen = (prepared_schema, prepared[reached])
            scores = nodes.score(node.model, *(inherited.extend(*seen) if inherited else seen))
            return scores[:, schema.positive]

        return [route(member.trees[fold], prepared, rows, scorer) for member in self.members]
