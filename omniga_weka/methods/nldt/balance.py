"""More weight for rare classes, which Gini impurity and pruning by accuracy would give up."""

import numpy as np

from omniga_weka.core.table import Floats
from omniga_weka.methods.nldt.rows import NodeRows
from omniga_weka.methods.nldt.tree import Leaf, Node, Split

_WIDEST_RATIO = 2
_ROWS_PER_BOOST = 5  # A handful of rows cannot speak for hundreds.


def class_factors(totals: Floats) -> Floats:
    """Factors on the weights that lift each class towards half the weight of the largest."""
    wanted = totals.max() / (_WIDEST_RATIO * np.where(totals > 0, totals, np.inf))
    boosts = np.maximum(1, np.minimum(wanted, totals / _ROWS_PER_BOOST))
    if boosts.max() == 1:
        return np.ones(len(totals))
    # Boosted rows are no new evidence. Scaled so, chance still removes about Gini / weight.
    shares = boosts * totals / np.sum(boosts * totals)
    noise = shares * (1 - shares) * (1 - shares)
    return np.asarray(boosts * noise.sum() / np.sum(noise * boosts))


def with_true_totals(node: Node, rows: NodeRows) -> Node:
    """The tree with its labels as they are, and its leaves counted from the unboosted rows."""
    if isinstance(node, Leaf):
        counted = Leaf(tuple(rows.totals.tolist()))
        return counted if counted.label == node.label else Leaf(counted.totals, node.label)
    holds = node.rule.holds(rows.scaled)
    left = with_true_totals(node.left, rows.take(holds))
    return Split(node.rule, left, with_true_totals(node.right, rows.take(~holds)))
