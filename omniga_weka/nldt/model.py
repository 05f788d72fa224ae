"""A trained tree, and its form in a model file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from omniga_weka.data.model import ModelData, Prediction
from omniga_weka.data.table import Floats, Schema
from omniga_weka.nldt.features import Feature, Indicator, Scaled, read_features
from omniga_weka.nldt.rule import MAX_EXPONENT, Rule
from omniga_weka.nldt.text import describe_tree
from omniga_weka.nldt.tree import Leaf, Node, Split, leaf_numbers, leaves_of, rules_of


@dataclass(frozen=True)
class RuleSearch:
    """The search at one node: the impurity and the exponents of each generation's best rule."""

    rows: float
    impurities: tuple[float, ...]
    exponents: tuple[int, ...]


@dataclass(frozen=True)
class NLDTModel:
    """The rules refer to `features` by position. `searches` go depth first, before pruning."""

    schema: Schema
    features: tuple[Feature, ...]
    root: Node
    searches: tuple[RuleSearch, ...]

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

    def describe(self) -> str:
        return describe_tree(self.schema, self.features, self.root)

    def to_data(self) -> ModelData:
        features = [asdict(feature) for feature in self.features]
        searches = [asdict(search) for search in self.searches]
        tree = _node_to_data(self.root)
        return ModelData({"features": features, "tree": tree, "searches": searches})

    @classmethod
    def from_data(cls, schema: Schema, data: ModelData) -> Self:
        features = tuple(_feature_from_data(item, schema) for item in data.manifest["features"])
        root = _node_from_data(data.manifest["tree"], len(features), len(schema.labels))
        searches = tuple(map(_search_from_data, data.manifest.get("searches", ())))
        return cls(schema, features, root, searches)


def _renumber(node: Node, used: list[int]) -> Node:
    if isinstance(node, Leaf):
        return node
    terms = tuple(
        tuple((used.index(feature), exponent) for feature, exponent in term)
        for term in node.rule.terms
    )
    rule = replace(node.rule, terms=terms)
    return Split(rule, _renumber(node.left, used), _renumber(node.right, used))


def _node_to_data(node: Node) -> dict[str, Any]:
    if isinstance(node, Leaf):
        return {"totals": list(node.totals), "rare_label": node.rare_label}
    return {
        "terms": [[list(factor) for factor in term] for term in node.rule.terms],
        "weights": list(node.rule.weights),
        "centre": node.rule.centre,
        "threshold": node.rule.threshold,
        "left": _node_to_data(node.left),
        "right": _node_to_data(node.right),
    }


def _node_from_data(item: dict[str, Any], feature_count: int, label_count: int) -> Node:
    if "totals" in item:
        totals = tuple(map(float, item["totals"]))
        _require(len(totals) == label_count and min(totals) >= 0, "leaf")
        rare_label = item.get("rare_label")
        _require(rare_label is None or rare_label in range(label_count), "label")
        return Leaf(totals, rare_label)
    terms = tuple(tuple((int(i), int(power)) for i, power in term) for term in item["terms"])
    for feature, exponent in chain(*terms):
        _require(0 <= feature < feature_count and abs(exponent) <= MAX_EXPONENT, "power law")
    weights = tuple(map(float, item["weights"]))
    _require(len(weights) == len(terms), "rule")
    centre = None if item["centre"] is None else float(item["centre"])
    sides = (_node_from_data(item[side], feature_count, label_count) for side in ("left", "right"))
    return Split(Rule(terms, weights, centre, float(item["threshold"])), *sides)


def _feature_from_data(item: dict[str, Any], schema: Schema) -> Feature:
    column = int(item["column"])
    _require(0 <= column < len(schema.columns), "column")
    if "category" not in item:
        _require(item["span"] > 0, "scaling")
        return Scaled(column, float(item["low"]), float(item["span"]), float(item["fill"]))
    if item["category"] is None:
        return Indicator(column, None)
    category = int(item["category"])
    _require(0 <= category < len(schema.columns[column].categories or ()), "category")
    return Indicator(column, category)


def _search_from_data(item: dict[str, Any]) -> RuleSearch:
    impurities = tuple(map(float, item["impurities"]))
    exponents = tuple(map(int, item["exponents"]))
    _require(len(impurities) == len(exponents) > 0, "search")
    return RuleSearch(float(item["rows"]), impurities, exponents)


def _require(valid: bool, part: str) -> None:
    if not valid:
        raise ValueError(f"the tree has an impossible {part}")
