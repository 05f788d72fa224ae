"""From a table to a pruned tree."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np

from omniga_weka.core.model import Progress
from omniga_weka.core.table import Floats, Table
from omniga_weka.methods.nldt.balance import class_factors, with_true_totals
from omniga_weka.methods.nldt.cuts import with_plain_cuts
from omniga_weka.methods.nldt.features import learn_features, read_features
from omniga_weka.methods.nldt.finish import finish_rule
from omniga_weka.methods.nldt.model import NLDTModel
from omniga_weka.methods.nldt.pruning import prune
from omniga_weka.methods.nldt.rows import NodeRows, gini
from omniga_weka.methods.nldt.rule import count_exponents
from omniga_weka.methods.nldt.settings import Settings
from omniga_weka.methods.nldt.tree import Leaf, Node, RuleSearch, Split
from omniga_weka.methods.nldt.upper import search_rule

_LEAST_SIDE = 5
_WEIGHT_RANGE = 1e12


def fit_nldt(
    table: Table, settings: Settings, seed: int, workers: int, progress: Progress | None
) -> NLDTModel:
    table = _merge_repeats(table)
    features = learn_features(table)
    label_count = len(table.schema.labels)
    totals = np.bincount(table.classes, table.weights, label_count).astype(np.float64)
    factors = class_factors(totals) if settings.balance else np.ones(label_count)
    weights = table.weights * factors[table.classes]
    rows = NodeRows(
        read_features(features, table.values),
        table.classes,
        weights,
        label_count,
        least_side=min(_LEAST_SIDE, float(weights.sum()) / 8),
    )
    # With a rare class the whole table would pass as pure, so the limits shrink with its share.
    root_impurity = gini(rows.totals)
    strictness = min(1.0, 4 * root_impurity)
    settings = replace(settings, impurity=settings.impurity * strictness)
    depth = settings.depth_for(rows.label_count)
    pool = ThreadPoolExecutor(workers)
    try:
        grower = _Grower(settings, factors, pool, progress, steps=depth * len(table))
        root = grower.grow(rows, depth, np.random.default_rng(seed))
    finally:
        pool.shutdown(cancel_futures=True)
    root = prune(root, rows, settings.prune_tolerance * strictness, settings.parsimony)
    root = with_true_totals(root, replace(rows, weights=table.weights))
    root, features = with_plain_cuts(root, features, table.values)
    return NLDTModel.from_tree(table.schema, features, root, grower.searches)


def _merge_repeats(table: Table) -> Table:
    """Distinct rows in a fixed order: order cannot matter, and a weight of 2 equals a repeat."""
    weights = _as_row_counts(table.weights)
    keys = np.column_stack([np.where(np.isnan(table.values), np.inf, table.values), table.classes])
    _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return replace(table.take(first), weights=np.bincount(group.ravel(), weights).astype(float))


def _as_row_counts(weights: Floats) -> Floats:
    """Whole numbers count repeats. Other weights are relative, and are scaled to a mean of 1."""
    if weights.max() <= _WEIGHT_RANGE and np.array_equal(weights, np.rint(weights)):
        return weights
    relative = np.maximum(weights / weights.max(), 1 / _WEIGHT_RANGE)
    return np.asarray(relative / relative.mean())


@dataclass
class _Grower:
    """Grows depth first. A step of progress is one row passing one level."""

    settings: Settings
    class_factors: Floats
    pool: Executor
    progress: Progress | None
    steps: int
    done: int = 0
    searches: list[RuleSearch] = field(default_factory=list)

    def grow(self, rows: NodeRows, levels: int, rng: np.random.Generator) -> Node:
        rule = None
        if levels and self._can_split(rows):
            leaders = search_rule(rows, self.settings, rng, self.pool)
            impurities = tuple(leader.impurity for leader in leaders)
            exponents = tuple(count_exponents(leader.genome.terms) for leader in leaders)
            true_size = round(float(np.sum(rows.totals / self.class_factors)), 6)
            self.searches.append(RuleSearch(true_size, impurities, exponents))
            rule = finish_rule(leaders[-1].rule, rows)
        self.done += len(rows.classes) * (1 if rule else levels)
        if self.progress:
            self.progress(self.done, self.steps)
        if rule is None:
            return Leaf(tuple(rows.totals.tolist()))
        holds = rule.holds(rows.scaled)
        left_rng, right_rng = rng.spawn(2)
        return Split(
            rule,
            self.grow(rows.take(holds), levels - 1, left_rng),
            self.grow(rows.take(~holds), levels - 1, right_rng),
        )

    def _can_split(self, rows: NodeRows) -> bool:
        return bool(
            gini(rows.totals) > self.settings.impurity
            and rows.weights.sum() >= 2 * rows.least_side
            and np.ptp(rows.scaled, axis=1).any()
        )
