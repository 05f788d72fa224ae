"""A search's training/validation splits: one for the paper's protocol, several for cv."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.splits import other_rows
from omniga_weka.core.table import Floats, Ints, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.tasks import Partition
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.settings import Settings


@dataclass(frozen=True, eq=False)
class Fold:
    preparation: Preparation
    shared: Shared[Partition]

    @property
    def split(self) -> Partition:
        return self.shared.value

    @property
    def validation(self) -> Table:
        return self.split.table.take(self.split.validation_rows)


def _class_gaps(split: Partition) -> Floats:
    """How far apart the classes' means are in each scaled column of the training rows."""
    training = split.table.take(split.training_rows)
    contrast = training.is_positive - training.is_positive.mean()
    return np.asarray(np.abs(np.nansum(training.values * contrast[:, np.newaxis], axis=0)))


async def _prepare(
    engine: Engine, table: Table, validation: Ints, settings: Settings, robust: bool
) -> Fold:
    training = other_rows(table, validation)
    rows = table.take(np.concatenate([training, validation]))

    def fold(preparation: Preparation) -> Fold:
        return Fold(preparation, Partition(preparation.table(rows), len(training)).share())

    whole = fold(Preparation.fit(table.take(training), robust, settings.max_categories))
    if len(table.schema.columns) <= settings.max_features:
        return whole
    merits = await engine.gain_ratios(whole.shared)
    # Most merits of a wide table are zero, and the paper's protocol takes those in column order.
    gaps = _class_gaps(whole.split) if robust else np.zeros(len(merits))
    best = np.lexsort((-gaps, -merits))[: settings.max_features]
    return fold(whole.preparation.keeping(np.sort(best)))


async def prepare_folds(
    engine: Engine, table: Table, validations: Sequence[Ints], settings: Settings, robust: bool
) -> list[Fold]:
    return await asyncio.gather(
        *(_prepare(engine, table, rows, settings, robust) for rows in validations)
    )
