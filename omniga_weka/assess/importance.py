"""Permutation importance, at a cost that is bounded however long or wide the table is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.random import RandomState

from omniga_weka.assess.estimates import assess
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Floats, Ints, Table

Predictor: TypeAlias = Callable[[Floats], Prediction]

REPEATS = 5
MOST_FEATURES = 30
_ROWS_TO_SCORE = 45_000
_MOST_ROWS = 2000
_SCREENING_ROWS = 60
_BLOCKS = 120
_CELLS_PER_BATCH = 2**23


@dataclass(frozen=True)
class Importance:
    """The fall in AUC when one feature is shuffled: its mean and standard deviation."""

    name: str
    mean: float
    deviation: float


@dataclass(frozen=True)
class Ranking:
    """`rows` were shuffled. `features` come most important first."""

    rows: int
    features: list[Importance]


def permutation_importance(predict: Predictor, table: Table, seed: int) -> Ranking:
    random = RandomState(seed)
    columns = _influential(predict, _sample(table, _SCREENING_ROWS, random).values, random)
    limit = min(_MOST_ROWS, _ROWS_TO_SCORE // (REPEATS * max(len(columns), 1)))
    sample = _sample(table, limit, random)

    def auc(prediction: Prediction) -> float:
        return assess(sample.classes, prediction, sample.weights, table.schema.positive)["auc"]

    blocks = [np.array([column]) for column in columns for _ in range(REPEATS)]
    shuffled = [auc(each) for each in _shuffled(predict, sample.values, blocks, random)]
    falls = auc(predict(sample.values)) - np.reshape(shuffled, (-1, REPEATS))
    features = [
        Importance(table.schema.columns[column].name, float(fall.mean()), float(fall.std(ddof=1)))
        for column, fall in zip(columns, falls, strict=True)
    ]
    return Ranking(len(sample), sorted(features, key=lambda each: -each.mean))


def _sample(table: Table, limit: int, random: RandomState) -> Table:
    """Like numbers of each class, so that a rare one stays, weighted back to their shares."""
    if len(table) <= limit:
        return table
    order, labels = random.permutation(len(table)), np.unique(table.classes)
    kept = [order[table.classes[order] == label][: -(-limit // len(labels))] for label in labels]
    sample = table.take(np.sort(np.concatenate(kept)))
    whole, part = (np.bincount(each.classes, each.weights) for each in (table, sample))
    return replace(sample, weights=sample.weights * whole[sample.classes] / part[sample.classes])


def _influential(predict: Predictor, values: Floats, random: RandomState) -> Ints:
    """Shuffle blocks of columns and keep those that move the probabilities most, until few remain.

    Unlike a correlation, this finds the features that matter only together.
    """
    columns, plain = np.arange(values.shape[1]), predict(values).probabilities
    while len(columns) > MOST_FEATURES:
        blocks = np.array_split(columns, min(_BLOCKS, len(columns)))
        predictions = _shuffled(predict, values, blocks, random)
        moves = np.array([np.abs(each.probabilities - plain).mean() for each in predictions])
        best = np.argsort(-moves, kind="stable")[:MOST_FEATURES]
        columns = np.array([c for at in np.sort(best) if moves[at] for c in blocks[at]], np.int64)
    return columns


def _shuffled(
    predict: Predictor, values: Floats, blocks: Sequence[Ints], random: RandomState
) -> Iterator[Prediction]:
    """A prediction for each block of columns shuffled in turn, from few calls to the model."""
    step = max(1, _CELLS_PER_BATCH // values.size)
    for start in range(0, len(blocks), step):
        batch = blocks[start : start + step]
        copies = np.tile(values, (len(batch), 1, 1))
        for copy, block in zip(copies, batch, strict=True):
            copy[:, block] = values[np.ix_(random.permutation(len(values)), block)]
        whole = predict(copies.reshape(-1, values.shape[1]))
        parts = (np.split(each, len(batch)) for each in (whole.probabilities, whole.classes))
        yield from map(Prediction, *parts)
