"""The tree, and the way of rows through it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from omniga_weka.core.table import Floats, Ints
from omniga_weka.methods.nldt.rule import Rule


class Leaf(Struct, frozen=True, tag="leaf"):
    """`totals` is each class's training weight. A `rare_label` wins although it is outnumbered."""

    totals: tuple[Annotated[float, Meta(ge=0)], ...]
    rare_label: int | None = None

    @property
    def label(self) -> int:
        return self.totals.index(max(self.totals)) if self.rare_label is None else self.rare_label

    @property
    def probabilities(self) -> Floats:
        """Class shares after one more row is spread over all classes, so that none is 0."""
        totals = np.array(self.totals)
        return np.asarray((totals + 1 / len(totals)) / (totals.sum() + 1))


class Split(Struct, frozen=True, tag="split"):
    """Rows go `left` where the rule holds."""

    rule: Rule
    left: "Node"
    right: "Node"


Node: TypeAlias = Leaf | Split


@dataclass(frozen=True)
class RuleSearch:
    """The search at one node: the impurity and the exponents of each generation's best rule."""

    rows: float
    impurities: tuple[float, ...]
    exponents: tuple[int, ...]


def rules_of(node: Node) -> Iterator[Rule]:
    if isinstance(node, Split):
        yield node.rule
        yield from rules_of(node.left)
        yield from rules_of(node.right)


def leaves_of(node: Node) -> list[Leaf]:
    return [node] if isinstance(node, Leaf) else leaves_of(node.left) + leaves_of(node.right)


def leaf_numbers(node: Node, scaled: Floats) -> Ints:
    """For each column of `scaled`, the place in `leaves_of` of the leaf that it reaches."""
    numbers = np.zeros(scaled.shape[1], dtype=np.int64)
    if isinstance(node, Split):
        holds = node.rule.holds(scaled)
        numbers[holds] = leaf_numbers(node.left, scaled[:, holds])
        numbers[~holds] = leaf_numbers(node.right, scaled[:, ~holds]) + len(leaves_of(node.left))
    return numbers
