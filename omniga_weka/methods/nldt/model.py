"""A trained tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.table import Floats, Schema
from omniga_weka.core.view import (
    View,
)
from omniga_weka.methods.nldt.features import Feature, read_features
from omniga_weka.methods.nldt.rule import MAX_EXPONENT
from omniga_weka.methods.nldt.tree import (
    Leaf,
    Node,
    RuleSearch,
    Split,
    leaf_numbers,
    leaves_of,
    rules_of,
)
from omniga_weka.methods.nldt.view import history, tree_section


@dataclass(frozen=True)
class NLDTModel(Model):
    """The rules refer to `features` by position. `searches` go depth first, before pruning."""

    features: tuple[Feature, ...]
    root: Node
    searches: tuple[RuleSearch, ...] = ()

    def __post_init__(self) -> None:
        rules, labels = list(rules_of(self.root)), len(self.schema.labels)
        factors = [factor for rule in rules for term in rule.terms for factor in term]
        if not (
            all(0 <= at < len(self.features) and abs(x) <= MAX_EXPONENT for at, x in factors)
            and all(len(rule.terms) == len(rule.weights) for rule in rules)
            and all(0 <= leaf.label < labels == len(leaf.totals) for leaf in leaves_of(self.root))
            and all(0 <= each.column < len(self.schema.columns) for each in self.features)
        ):
            raise ValueError("the tree is impossible")

    @classmethod
    def from_tree(
        cls, schema: Schema, features: Sequence[Feature], root: Node, searches: Sequence[RuleSearch]
    ) -> Self:
        """A model that keeps only the features in use."""
        used = sorted({i for rule in rules_of(root) for term in rule.terms for i, _ in term})
        kept = tuple(features[index] for index in used)
        return cls(schema, kept, _renumber(root, used), tuple(searches))

    def predict(self, values: Floats) -> Prediction:
        leaves = leaves_of(self.root)
        reached = leaf_numbers(self.root, read_features(self.features, values))
        shares = np.array([leaf.probabilities for leaf in leaves])
        return Prediction(shares[reached], np.array([leaf.label for leaf in leaves])[reached])

    def used_columns(self) -> set[int]:
        return {feature.column for feature in self.features}

    def view(self) -> View:
        return View([tree_section(self.schema, self.features, self.root)], history(self.searches))


def _renumber(node: Node, used: list[int]) -> Node:
    if isinstance(node, Leaf):
        return node
    terms = tuple(
        tuple((used.index(feature), exponent) for feature, exponent in term)
        for term in node.rule.terms
    )
    rule = replace(node.rule, terms=terms)
    return Split(rule, _renumber(node.left, used), _renumber(node.right, used))
