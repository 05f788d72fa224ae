"""Rules on one numeric column, restated in that column's own units."""

import numpy as np

from omniga_weka.core.table import Bools, Floats
from omniga_weka.methods.ccea.rules import Condition, cut_between
from omniga_weka.methods.nldt.features import Cut, Feature, Scaled, read_features
from omniga_weka.methods.nldt.rule import Rule
from omniga_weka.methods.nldt.tree import Leaf, Node, Split


def with_plain_cuts(
    root: Node, features: list[Feature], values: Floats
) -> tuple[Node, list[Feature]]:
    """A tree that sends each training row to the same leaf, and `features` with its cuts added."""
    scaled, features = read_features(features, values), list(features)

    def restated(node: Node, rows: Bools) -> Node:
        if isinstance(node, Leaf):
            return node
        holds = node.rule.holds(scaled)
        left, right = restated(node.left, rows & holds), restated(node.right, rows & ~holds)
        only = node.rule.only_feature
        feature = None if only is None else features[only]
        cut = _cut(feature, values, holds, rows) if isinstance(feature, Scaled) else None
        if cut is None:
            return Split(node.rule, left, right)
        features.append(cut)
        fails = Rule((((len(features) - 1, 1),),), (1.0,), None, 1.5)
        agrees = cut.passes(values[rows])[0] == holds[rows][0]
        return Split(fails, right, left) if agrees else Split(fails, left, right)

    return restated(root, np.ones(len(values), dtype=bool)), features


def _cut(feature: Scaled, values: Floats, holds: Bools, rows: Bools) -> Cut | None:
    """None unless one or two cut points part the node's rows as the rule does."""
    column, cells = feature.column, values[:, feature.column]
    levels, first = np.unique(feature.filled(values)[rows], return_index=True)
    gaps = np.flatnonzero(np.diff(holds[rows][first]))
    points = [cut_between(float(levels[gap]), float(levels[gap + 1])) for gap in gaps]
    if len(points) == 2:
        band = Condition(column, above=points[0], up_to=points[1])
        return Cut(band, or_missing=points[0] < feature.fill <= points[1])
    if len(points) != 1:
        return None
    # The test names the side without the missing values, and so need not mention them.
    upper = feature.fill <= points[0]
    side = Condition(column, above=points[0]) if upper else Condition(column, up_to=points[0])
    seen = np.unique(cells[~np.isnan(cells)])
    if len(seen) == 2 and seen[0] <= points[0] < seen[1]:
        side = Condition(column, equals=float(seen[int(upper)]))
    return Cut(side)
