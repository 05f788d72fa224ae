"""One two-class problem, and how well a planned tree does on its validation rows."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from omniga_weka.core.scores import binary_score
from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.engine.engine import Engine
from omniga_weka.methods.omniga.folds import Fold
from omniga_weka.methods.omniga.genome import Plan
from omniga_weka.methods.omniga.growth import Growth, Rules, Unfit
from omniga_weka.methods.omniga.tree import Node, Outcome
from omniga_weka.weka.storage import Snapshot

BRIER = "brier"
_RACING_FOLDS = 2


def standard_error(values: Floats, groups: Ints | None) -> float:
    """Of the mean. A group's rows are one piece of evidence, and a lone piece shows nothing."""
    strays = values - values.mean()
    if groups is not None:
        strays = np.bincount(np.unique(groups, return_inverse=True)[1], strays)
    return float(np.sqrt(np.sum(strays * strays)) / len(values)) if len(strays) > 1 else np.inf


@dataclass(frozen=True, eq=False)
class Trial:
    """`outcome` covers the validation rows of every fold in turn.

    It is None for a tree that lost its race, whose fitness is an estimate, or that is unfit.
    """

    plan: Plan
    fitness: float
    outcome: Outcome | None


@dataclass(eq=False)
class Problem:
    """`objective` is a metric's name, or BRIER. With `keep_models`, every tree is ready to save."""

    engine: Engine
    folds: Sequence[Fold]
    rules: Rules
    objective: str
    keep_models: bool
    snapshots: dict[str, Snapshot] = field(default_factory=dict)

    @cached_property
    def truth(self) -> Bools:
        return np.concatenate([fold.validation.is_positive for fold in self.folds])

    @cached_property
    def weights(self) -> Floats:
        return np.concatenate([fold.validation.weights for fold in self.folds])

    @cached_property
    def groups(self) -> Ints | None:
        known = [each for fold in self.folds if (each := fold.validation.groups) is not None]
        return np.concatenate(known) if known else None

    def score(self, probability: Floats, positive: Bools) -> float:
        if self.objective == BRIER:
            return -float(np.average(self._squared_errors(probability), weights=self.weights))
        return binary_score(self.objective, self.truth, positive, probability, self.weights)

    def growth(self, fold: Fold, whole: bool = True, priority: int = 0) -> Growth:
        whole = whole or self.keep_models or not self.engine.reuse
        return Growth(self.engine, fold.shared, self.rules, whole, self.keep_models, priority)

    async def attempt(self, plan: Plan, leader: Trial | None, priority: int) -> Trial:
        """Try a tree fold by fold, and give up once it clearly trails the leader."""
        raced = min(_RACING_FOLDS, len(self.folds) - 1) if leader else 0
        outcomes: list[Outcome] = []
        try:
            for fold in self.folds[:raced]:
                outcomes.append(await self._validate(plan, fold, priority))
                if leader and (gap := self._clear_gap(Outcome.join(outcomes), leader)):
                    return Trial(plan, leader.fitness - gap, None)
            rest = (self._validate(plan, fold, priority) for fold in self.folds[raced:])
            outcome = Outcome.join(outcomes + await asyncio.gather(*rest))
        except Unfit:
            return Trial(plan, -np.inf, None)
        return Trial(plan, self.score(outcome.probability, outcome.positive), outcome)

    async def final_trees(self, plan: Plan) -> tuple[Node, ...]:
        """The whole tree on each fold. Its Weka models are added to `snapshots`."""
        growths = [self.growth(fold) for fold in self.folds]
        for growth in growths:
            growth.keep_models, growth.snapshots = True, self.snapshots
        return tuple(await asyncio.gather(*(growth.grow(plan) for growth in growths)))

    async def _validate(self, plan: Plan, fold: Fold, priority: int) -> Outcome:
        growth = self.growth(fold, whole=False, priority=priority)
        return growth.outcome(await growth.grow(plan), fold.split.validation_rows)

    def _squared_errors(self, probability: Floats) -> Floats:
        errors = probability - self.truth[: len(probability)]
        return errors * errors

    def _clear_gap(self, so_far: Outcome, leader: Trial) -> float:
        """How far the Brier score trails the leader's, if by over a standard error, or else 0."""
        assert leader.outcome
        count = len(so_far.probability)
        gaps = self._squared_errors(so_far.probability)
        gaps -= self._squared_errors(leader.outcome.probability[:count])
        gaps *= self.weights[:count] / self.weights[:count].mean()
        error = standard_error(gaps, None if self.groups is None else self.groups[:count])
        return float(gaps.mean()) if gaps.mean() > error else 0.0
