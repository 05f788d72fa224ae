"""The readable protocol: the same search, for one small tree of logistic models of a few terms."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from omniga_weka.core.arithmetic import log, significant
from omniga_weka.core.calibration import of_truth
from omniga_weka.core.chance import beats_chance
from omniga_weka.core.errors import InputError, WekaError
from omniga_weka.core.table import Floats, Schema
from omniga_weka.core.thresholds import tune_thresholds
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import call
from omniga_weka.methods.omniga.blending import standard_error
from omniga_weka.methods.omniga.crossing import CrossValidated
from omniga_weka.methods.omniga.genome import Encoding, Genome, Plan
from omniga_weka.methods.omniga.growth import Rules, Unfit
from omniga_weka.methods.omniga.inputs.terms import Term
from omniga_weka.methods.omniga.protocol import Conclusion
from omniga_weka.methods.omniga.scorecard import (
    Card,
    Line,
    ReadableModel,
    Scorecard,
    reference_class,
)
from omniga_weka.methods.omniga.search import Search, Trial, merit
from omniga_weka.methods.omniga.tree import Node, Outcome
from omniga_weka.weka.storage import Snapshot

# In nats, beyond a term's: a split doubles what there is to read, and to overfit.
_SPLIT_PRICE = 6.0
_DIGITS = 3


def term_count(plan: Plan) -> int:
    if any(plan.children):
        return 1 + sum(term_count(child) for child in plan.children if child)
    return plan.recipe.constructed if plan.recipe else 0


def _leaf(plan: Plan, count: int) -> Plan:
    recipe = plan.recipe and replace(plan.recipe, shape="terms", constructed=count, draw=0)
    return replace(plan, recipe=recipe, threshold=0.0, finds_regimes=False, children=(None, None))


@dataclass(frozen=True)
class ReadableEncoding(Encoding):
    """One node, or a split into two, within the number of terms. A root's own fit finds the cut."""

    def decode(self, genome: Genome, position: int = 0) -> Plan:
        assert self.recipe
        plan, most = super().decode(genome, position), self.recipe.max_terms
        first, second = plan.children
        if not (plan.finds_regimes and first and second):
            return _leaf(plan, min(most, term_count(replace(plan, children=()))))
        own = min(term_count(first), most - 1 - min(term_count(second), (most - 1) // 2))
        children = (_leaf(first, own), _leaf(second, min(term_count(second), most - 1 - own)))
        # Terms that mimic the regimes would hide the cut, so the root sees plain columns.
        linear = replace(self.recipe, shape="numbers", axes=1)
        return replace(plan, recipe=linear, children=children)


class ReadableProtocol(CrossValidated[Scorecard]):
    @staticmethod
    def model(
        schema: Schema,
        answers: Sequence[Scorecard],
        snapshots: Mapping[str, Snapshot],
        search: dict[str, Any],
    ) -> ReadableModel:
        return ReadableModel(schema, search | {"holds_rows": False}, answers[0])

    async def prepare(self) -> None:
        settings, most = self.context.settings, self.context.settings.max_terms
        if any(
            each.classname != "weka.classifiers.functions.Logistic" for each in settings.learners
        ):
            raise InputError("The readable protocol can print no learner but Weka's Logistic.")
        rules = Rules(settings.min_rows, free_thresholds=True, whole_splits=True)
        counts = {"constructed": range(most + 1), "columns": [settings.max_features]}
        learners = tuple(replace(each, inputs=counts) for each in settings.learners)
        encoding = self._set_up(rules, keep_models=True, kind=ReadableEncoding)
        encoding = replace(encoding, learners=learners, depth=min(2, settings.depth))

        def node(count: int, *addons: str) -> dict[str, Any]:
            return {"learner": learners[0].name, "constructed": count, "addons": addons}

        # A split pays where effects are strong. If those are shrunk, a near-copy seems to help.
        light = {"ridge": min(learners[0].parameters.get("ridge", [0]))}
        halves = dict.fromkeys([(most - 1) // 2, min(2, (most - 1) // 2)])
        trees = [[node(count)] for count in dict.fromkeys([most, 1, 0, *range(most, 0, -1)])]
        trees[3:3] = [[node(0, "regimes"), *[node(half) | light] * 2] for half in halves]
        course = (self._breeder(encoding), self._fitness, settings.generations)
        first = self._first_generation(encoding, trees)
        self.searches = [Search(self.problem, encoding, first, *course, self.context.on_trial)]

    async def conclude(self) -> Conclusion[Scorecard]:
        held, archive = self.problem.held_out, self.searches[0].archive
        best = self._fullest_as_good(max(archive, key=merit), archive)
        assert best.outcome
        known = (held.classes, held.weights, held.groups)
        if not beats_chance(best.outcome.distribution, *known, selected=True):
            best = max(
                (each for each in archive if term_count(each.plan) < 2), key=merit, default=best
            )
        assert best.outcome
        self._keep_out_of_fold(best.outcome.distribution)
        try:
            folds = [self._all_rows, *self.problem.folds]
            root, *others = await asyncio.gather(
                *(self.problem.final_tree(best.plan, f) for f in folds)
            )
        except Unfit as refusal:
            raise WekaError(f"Weka refused the chosen tree. {refusal}") from None
        thresholds = tune_thresholds(held, best.outcome.distribution, self.context.metric)
        scorecard = Scorecard(root.cut, tuple(map(self._card, _leaves(root))), thresholds)
        schema = self.table.schema
        picked = Counter({term.text(schema): 0 for term in scorecard.terms})
        picked.update(text for tree in others for text in {t.text(schema): 0 for t in _terms(tree)})
        ranked = dict(sorted(picked.items(), key=lambda item: -item[1]))
        facts = {"loss_by_terms": self._loss_by_terms(archive), "picked": ranked}
        return scorecard, self._facts("scorecard") | facts

    def _fullest_as_good(self, best: Trial, trials: Sequence[Trial]) -> Trial:
        """A short model or a split often leads by luck, and a fit to all rows bears more terms.

        So the fullest single node that trails by under two standard errors wins.
        """
        assert best.outcome
        groups, lowest = self.problem.held_out.groups, self._losses(best.outcome)

        def is_as_good(trial: Trial) -> bool:
            assert trial.outcome
            gaps = self._losses(trial.outcome) - lowest
            return best.fitness - trial.fitness <= 2 * standard_error(gaps, groups)

        singles = [each for each in trials if each.plan.size == 1]
        rivals = filter(is_as_good, singles)
        return max(rivals, key=lambda each: (term_count(each.plan), each.fitness), default=best)

    def _losses(self, outcome: Outcome) -> Floats:
        held = self.problem.held_out
        return -log(of_truth(outcome.distribution, held.classes) + 0.1 / len(held)) * held.weights

    def _loss(self, outcome: Outcome) -> float:
        return float(self._losses(outcome).sum())

    def _fitness(self, plan: Plan, outcome: Outcome) -> float:
        price = self.context.settings.term_price * term_count(plan)
        price += _SPLIT_PRICE * any(plan.children)
        return -(self._loss(outcome) + price) / len(self.problem.held_out)

    def _loss_by_terms(self, trials: Sequence[Trial]) -> list[float | None]:
        losses: list[list[float]] = [[] for _ in range(self.context.settings.max_terms + 1)]
        for trial in trials:
            if trial.outcome:
                loss = self._loss(trial.outcome) / len(self.problem.held_out)
                losses[term_count(trial.plan)].append(round(loss, 5))
        return [min(each, default=None) for each in losses]

    def _card(self, node: Node) -> Card:
        """Weka's coefficients, read off its scores of a middling row and of a step in each term."""
        inputs, schema = node.inputs, self.table.schema
        assert inputs
        seen, _ = inputs.apply(schema, self.table.values[:0])
        steps = np.vstack([np.zeros(len(seen.columns)), np.eye(len(seen.columns))])
        nodes = StoredNodes({node.model: self.problem.snapshots[node.model].blob})
        logs = log(call(StoredNodes.score, nodes.share(), node.model, seen, steps) + 1e-300)
        start, *stepped = logs - logs[:, [reference_class(schema)]]
        middle, lines, scaling = start.copy(), [], inputs.preparation
        for at, term in enumerate(inputs.source.terms):
            slopes = (stepped[at] - middle) / scaling.spreads[at]
            points = tuple(significant(slope, _DIGITS) for slope in slopes)
            lines.append(Line(term, float(scaling.centres[at]), points))
            start -= scaling.centres[at] * np.array(points)
        return Card(tuple((start.round(2) + 0.0).tolist()), tuple(lines))


def _leaves(root: Node) -> list[Node]:
    return [child for child in root.children if child] or [root]


def _terms(root: Node) -> list[Term]:
    used = [term for leaf in _leaves(root) if leaf.inputs for term in leaf.inputs.source.terms]
    return [root.cut, *used] if root.cut else used
