"""Removing the splits that do little."""

import numpy as np

from omniga_weka.methods.nldt.rows import NodeRows
from omniga_weka.methods.nldt.rule import count_exponents
from omniga_weka.methods.nldt.tree import Leaf, Node, Split, leaves_of, rules_of


def prune(root: Node, rows: NodeRows, tolerance: float, parsimony: float) -> Node:
    """A smaller tree. `tolerance` is the training accuracy that the authors' pruning may cost."""
    if isinstance(root, Leaf):
        return root
    allowance = tolerance * rows.weights.sum()

    def collapse(node: Node) -> Node:
        nonlocal allowance
        if isinstance(node, Leaf):
            return node
        if (gain := _gain(node)) <= allowance:
            allowance -= gain
            return _merged(node)
        return Split(node.rule, collapse(node.left), collapse(node.right))

    left, right = (collapse(_earning(child, parsimony / 2)) for child in (root.left, root.right))
    return _tidy(Split(root.rule, left, right), rows, is_root=True)


def _earning(node: Node, price: float) -> Node:
    """Keep, bottom up, the subtrees that put `price` rows right for each rule and exponent."""
    if isinstance(node, Leaf):
        return node
    node = Split(node.rule, _earning(node.left, price), _earning(node.right, price))
    size = sum(1 + count_exponents(rule.terms) for rule in rules_of(node))
    return node if _gain(node) >= price * size else _merged(node)


def _merged(node: Node) -> Leaf:
    return Leaf(tuple(np.sum([leaf.totals for leaf in leaves_of(node)], axis=0).tolist()))


def _gain(node: Node) -> float:
    """The weight that a subtree classifies correctly, beyond what one leaf would."""
    return sum(max(leaf.totals) for leaf in leaves_of(node)) - max(_merged(node).totals)


def _tidy(node: Node, rows: NodeRows, is_root: bool = False) -> Node:
    """Bypass splits with a small side, count the leaves again, and merge twins of one class."""
    whole = Leaf(tuple(rows.totals.tolist()))
    if isinstance(node, Leaf):
        return whole
    holds = node.rule.holds(rows.scaled)
    left_size, right_size = rows.weights[holds].sum(), rows.weights[~holds].sum()
    if not is_root and min(left_size, right_size) < 2 * rows.least_side:
        return _tidy(node.left if left_size >= right_size else node.right, rows)
    left, right = _tidy(node.left, rows.take(holds)), _tidy(node.right, rows.take(~holds))
    if isinstance(left, Leaf) and isinstance(right, Leaf) and left.label == right.label:
        return whole
    return Split(node.rule, left, right)
