"""Trains the tree that a plan describes on one split, node by node."""

import asyncio
import json
from dataclasses import dataclass, field, replace

import numpy as np

from omniga_weka.core.records import from_plain
from omniga_weka.core.table import Floats, Ints
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.tasks import Inherited, NodeTask, Partition
from omniga_weka.methods.omniga.genome import THRESHOLD_LIMIT, Plan
from omniga_weka.methods.omniga.inputs.features import Inputs
from omniga_weka.methods.omniga.inputs.terms import Clause
from omniga_weka.methods.omniga.regimes import find_cut
from omniga_weka.methods.omniga.tree import Node, Outcome, route, signed_score
from omniga_weka.weka.storage import Snapshot

_PURE_RATIO = 500
_SMOTE_RATIO = 5


class Unfit(Exception):
    """One of the tree's nodes cannot be trained."""


def paper_min_rows(training_count: int) -> float:
    return 100 if training_count > 2000 else 0.05 * training_count


def should_stop(rows: int, positives: int, min_rows: float) -> bool:
    """The paper's rules of impurity and size. Its third rule, depth, is the string's length."""
    minority, majority = sorted((positives, rows - positives))
    return rows < min_rows or minority * _PURE_RATIO <= majority


def smote_percent(rows: int, positives: int) -> float:
    """The paper's equation 3, or 0 where SMOTE does not apply. One row has no neighbour."""
    minority, majority = sorted((positives, rows - positives))
    applies = minority > 1 and majority > _SMOTE_RATIO * minority
    return (majority / minority - 1) * 50 if applies else 0.0


@dataclass(frozen=True)
class Rules:
    """Where the protocols grow trees differently.

    With `free_thresholds`, a gene's threshold picks a quantile of the node's training scores.
    With `whole_splits`, a node with children needs a cut, and no child is too small.
    """

    min_rows: int = 0
    free_thresholds: bool = False
    whole_splits: bool = False


@dataclass(frozen=True, eq=False)
class _Parent:
    probability: Floats
    threshold: float


@dataclass(eq=False)
class Growth:
    """One tree on one split. Unless `whole`, it skips what no validation row reaches."""

    engine: Engine
    shared: Shared[Partition]
    rules: Rules
    whole: bool
    keep_models: bool
    priority: int = 0
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    cuts: dict[str, Clause | None] = field(default_factory=dict)
    _probabilities: dict[str, Floats] = field(default_factory=dict)

    async def grow(self, plan: Plan) -> Node:
        split = self.shared.value
        return await self._node(plan, split.training_rows, split.validation_rows, None)

    def outcome(self, root: Node, rows: Ints) -> Outcome:
        table, known = self.shared.value.table, self._probabilities
        return route(
            root, table.schema, table.values, rows, lambda node, at, _: known[node.model][at]
        )

    @property
    def _min_rows(self) -> float:
        return max(self.rules.min_rows, paper_min_rows(self.shared.value.training_count))

    def _positives(self, rows: Ints) -> int:
        table = self.shared.value.table
        return int(np.count_nonzero(table.classes[rows] == table.schema.positive))

    def _imbalance(self, rows: Ints) -> tuple[int, int]:
        """Of several classes, SMOTE adds to the smallest, so the ratio is that to the largest."""
        table = self.shared.value.table
        if len(table.schema.labels) == 2:
            return len(rows), self._positives(rows)
        counts = np.bincount(table.classes[rows])
        fewest = int(counts[counts > 0].min())
        return fewest + int(counts.max()), fewest

    def _stops(self, rows: Ints) -> bool:
        commonest = int(np.bincount(self.shared.value.table.classes[rows], minlength=1).max())
        return not self.rules.whole_splits and should_stop(len(rows), commonest, self._min_rows)

    async def _node(self, plan: Plan, rows: Ints, reached: Ints, parent: _Parent | None) -> Node:
        node, probability = await self._train(plan, rows, parent)
        if not any(plan.children):
            return node
        if self.rules.whole_splits and node.cut is None:
            raise Unfit("No cut divides the rows.")
        values = self.shared.value.table.values
        first = node.goes_first(probability[rows], values, rows)
        reached_first = node.goes_first(probability[reached], values, reached)
        here = _Parent(probability, node.threshold)
        children = await asyncio.gather(
            self._child(plan.children[0], rows[first], reached[reached_first], here),
            self._child(plan.children[1], rows[~first], reached[~reached_first], here),
        )
        return replace(node, children=tuple(children))

    async def _child(
        self, plan: Plan | None, rows: Ints, reached: Ints, parent: _Parent
    ) -> Node | None:
        if plan is None or self._stops(rows):
            return None
        if len(reached):
            return await self._node(plan, rows, reached, parent)
        if not self.whole:
            return None
        try:
            return await self._node(plan, rows, reached, parent)
        except Unfit:
            return None  # Fitness must not depend on whether this subtree was tried.

    async def _train(self, plan: Plan, rows: Ints, parent: _Parent | None) -> tuple[Node, Floats]:
        split = self.shared.value
        schema = split.table.schema
        scored = np.concatenate([rows, split.validation_rows])
        inherited = None
        if parent and plan.inherits:
            # A learner that a constant column cannot affect is one task for all thresholds.
            constant = 0.0 if plan.ignores_constants and self.engine.reuse else parent.threshold
            inherited = Inherited(signed_score(parent.probability[scored]), constant)
        limit = max(100, plan.max_cells // len(schema.columns)) if plan.max_cells else len(rows)
        limit = plan.recipe.row_limit(schema, plan.max_cells) if plan.recipe else limit
        task = NodeTask(
            plan.learner,
            rows,
            smote_percent(*self._imbalance(rows)) if plan.smote else 0.0,
            inherited,
            limit if limit < len(rows) else None,
            plan.recipe,
            scores_rows=any(plan.children) or not plan.recipe,
        )
        name, fit = await self.engine.fit(self.shared, task, self.keep_models, self.priority)
        if fit.refusal:
            raise Unfit(fit.refusal)
        scores = np.full((len(split.table), len(schema.labels)), np.nan)
        scores[scored if task.scores_rows else split.validation_rows] = fit.scores
        self._probabilities[name], probability = scores, scores[:, schema.positive]
        if fit.snapshot:
            self.snapshots[name] = fit.snapshot
        if plan.finds_regimes and name not in self.cuts:
            self.cuts[name] = find_cut(split.table.take(rows), scores[rows], self._min_rows)
        node = Node(
            model=name,
            learner=plan.learner,
            rows=len(rows),
            positives=self._positives(rows),
            row_limit=task.row_limit,
            smote_percent=task.smote_percent,
            parent_threshold=inherited.threshold if inherited else None,
            threshold=self._threshold(plan, probability[rows]),
            cut=self.cuts[name] if plan.finds_regimes else None,
            inputs=from_plain(json.loads(fit.inputs), Inputs) if fit.inputs else None,
        )
        return node, probability

    def _threshold(self, plan: Plan, probability: Floats) -> float:
        if not self.rules.free_thresholds:
            return plan.threshold
        if plan.finds_regimes or not any(plan.children):
            return 0.0
        quantile = 0.5 + 0.45 * plan.threshold / THRESHOLD_LIMIT
        return float(np.sort(signed_score(probability))[int(quantile * len(probability))])
