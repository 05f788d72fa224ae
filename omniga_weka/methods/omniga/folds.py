"""The paper's training and validation rows, scaled and narrowed by the training rows alone."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.splits import other_rows
from omniga_weka.core.table import Ints, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.tasks import Partition
from omniga_weka.methods.omniga.preparation import Preparation


@dataclass(frozen=True, eq=False)
class Fold:
    """If columns were left out, `ranking` has the others from the best."""

    preparation: Preparation
    shared: Shared[Partition]
    ranking: Ints | None = None

    @property
    def split(self) -> Partition:
        return self.shared.value


def partition(table: Table, validation: Ints) -> Partition:
    training = other_rows(table, validation)
    return Partition(table.take(np.concatenate([training, validation])), len(training))


async def _prepare(engine: Engine, table: Table, validation: Ints, max_features: int) -> Fold:
    split = partition(table, validation)

    def fold(preparation: Preparation, ranking: Ints | None = None) -> Fold:
        prepared = Partition(preparation.table(split.table), split.training_count)
        return Fold(preparation, prepared.share(), ranking)

    whole = fold(Preparation.fit(split.table.take(split.training_rows), False, None))
    if len(table.schema.columns) <= max_features:
        return whole
    best = np.argsort(-await engine.gain_ratios(whole.shared), kind="stable")[:max_features]
    return fold(whole.preparation.keeping(np.sort(best)), best)


async def prepare_folds(
    engine: Engine, table: Table, validations: Sequence[Ints], max_features: int
) -> list[Fold]:
    return await asyncio.gather(*(_prepare(engine, table, v, max_features) for v in validations))
