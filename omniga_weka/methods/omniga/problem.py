"""The splits that a search's trees are grown on, and what a tree says of their validation rows."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from omniga_weka.core.table import Floats, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.tasks import Partition
from omniga_weka.methods.omniga.genome import Plan
from omniga_weka.methods.omniga.growth import Growth, Rules, Unfit
from omniga_weka.methods.omniga.inputs.terms import Clause
from omniga_weka.methods.omniga.tree import Node, Outcome
from omniga_weka.weka.storage import Snapshot

_RACING_FOLDS = 2


@dataclass(eq=False)
class Problem:
    """With `keep_models`, every tree that is tried is ready to save."""

    engine: Engine
    folds: Sequence[Shared[Partition]]
    rules: Rules
    keep_models: bool
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    _cuts: dict[str, Clause | None] = field(default_factory=dict)

    @cached_property
    def held_out(self) -> Table:
        """The validation rows of every fold in turn, without their features."""
        parts = [fold.value.validation for fold in self.folds]
        groups = [part.groups for part in parts if part.groups is not None]
        classes = np.concatenate([part.classes for part in parts])
        weights = np.concatenate([part.weights for part in parts])
        featureless = (parts[0].schema, np.empty((len(classes), 0)), classes, weights)
        return Table(*featureless, np.concatenate(groups) if groups else None)

    def growth(self, fold: Shared[Partition], whole: bool = True, priority: int = 0) -> Growth:
        whole = whole or self.keep_models or not self.engine.reuse
        growth = Growth(self.engine, fold, self.rules, whole, self.keep_models, priority)
        growth.cuts = self._cuts
        return growth

    async def validate(
        self, plan: Plan, priority: int, trails: Callable[[Floats], bool] | None = None
    ) -> Outcome | None:
        """None for a tree that is unfit, or whose first folds show that it `trails`."""
        raced = min(_RACING_FOLDS, len(self.folds) - 1) if trails else 0
        outcomes: list[Outcome] = []
        try:
            for fold in self.folds[:raced]:
                outcomes.append(await self._validate(plan, fold, priority))
                if trails and trails(Outcome.join(outcomes).distribution):
                    return None
            rest = (self._validate(plan, fold, priority) for fold in self.folds[raced:])
            return Outcome.join(outcomes + await asyncio.gather(*rest))
        except Unfit:
            return None

    async def final_tree(self, plan: Plan, fold: Shared[Partition]) -> Node:
        """The whole tree. Its Weka models are added to `snapshots`."""
        growth = self.growth(fold)
        growth.keep_models, growth.snapshots = True, self.snapshots
        return await growth.grow(plan)

    async def _validate(self, plan: Plan, fold: Shared[Partition], priority: int) -> Outcome:
        growth = self.growth(fold, whole=False, priority=priority)
        return growth.outcome(await growth.grow(plan), fold.value.validation_rows)
