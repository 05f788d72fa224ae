"""Permutation importance, at a cost that is bounded however long or wide the table is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeAlias

import numpy as np
from numpy.random import RandomState

from omniga_weka.assess.figures import assess
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Floats, Ints, Table

Predictor: TypeAlias = Callable[[Floats], Prediction]

REPEATS = 3
MOST_FEATURES = 20
SCREENING_ROWS = 30
_ROWS_TO_SCORE = 9000
_BLOCKS = 80
_CELLS_PER_BATCH = 2**23


@dataclass(frozen=True)
class Importance:
    """The fall in AUC when one feature is shuffled: its mean and standard deviation."""

    column: int
    name: str
    mean: float
    deviation: float


@dataclass(frozen=True)
class Ranking:
    """`rows` were shuffled each time. `features` come most important first."""

    rows: int
    features: list[Importance]


def predict_all(predict: Predictor, tables: Iterable[Floats]) -> Iterator[Prediction]:
    """A prediction for each of many tables of like size, from few calls to the model."""
    remaining = iter(tables)
    for first in remaining:
        batch = [first, *islice(remaining, _CELLS_PER_BATCH // first.size)]
        whole, ends = predict(np.vstack(batch)), np.cumsum(list(map(len, batch)))[:-1]
        yield from map(
            Prediction, np.split(whole.probabilities, ends), np.split(whole.classes, ends)
        )


def evenly(rows: Ints, most: int) -> Ints:
    """At most so many of `rows`, spread evenly along them."""
    count = min(most, len(rows))
    return rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count)]


def permutation_importance(predict: Predictor, table: Table, seed: int) -> Ranking:
    random = RandomState(seed)
    screened = _sample(table, SCREENING_ROWS, random).values
    columns = influential(predict, screened, MOST_FEATURES, random)
    limit = _ROWS_TO_SCORE // (REPEATS * (len(columns) + 1))
    # Each repeat draws its own rows, so that between them they see more of a long table.
    samples = [_sample(table, limit, random) for _ in range(REPEATS)]
    blocks = list(columns[:, np.newaxis])
    copies = chain.from_iterable(_shuffled(each.values, blocks, random) for each in samples)
    predictions, positive = predict_all(predict, copies), table.schema.positive
    aucs = np.array(
        [
            assess(sample.classes, prediction, sample.weights, positive, ["auc"])["auc"]
            for sample in samples
            for prediction in islice(predictions, len(blocks) + 1)
        ]
    ).reshape(REPEATS, -1)
    features = [
        Importance(at, table.schema.columns[at].name, float(fall.mean()), float(fall.std(ddof=1)))
        for at, fall in zip(columns.tolist(), (aucs[:, :1] - aucs[:, 1:]).T, strict=True)
    ]
    return Ranking(len(samples[0]), sorted(features, key=lambda each: -each.mean))


def _sample(table: Table, limit: int, random: RandomState) -> Table:
    """Like numbers of each class, so that a rare one stays, weighted back to their shares."""
    if len(table) <= limit:
        return table
    order, labels = random.permutation(len(table)), np.unique(table.classes)
    kept = [order[table.classes[order] == label][: -(-limit // len(labels))] for label in labels]
    sample = table.take(np.sort(np.concatenate(kept)))
    whole, part = (np.bincount(each.classes, each.weights) for each in (table, sample))
    return replace(sample, weights=sample.weights * whole[sample.classes] / part[sample.classes])


def influential(predict: Predictor, values: Floats, most: int, random: RandomState) -> Ints:
    """Shuffle blocks of columns and keep those that move the probabilities most, until few remain.

    Unlike a correlation, this finds the features that matter only together.
    """
    columns = np.arange(values.shape[1])
    while len(columns) > most:
        blocks = np.array_split(columns, min(max(_BLOCKS, 4 * most), len(columns)))
        plain, *moved = predict_all(predict, _shuffled(values, blocks, random))
        moves = np.array([np.abs(x.probabilities - plain.probabilities).mean() for x in moved])
        best = np.argsort(-moves, kind="stable")[:most]
        columns = np.array([c for at in np.sort(best) if moves[at] for c in blocks[at]], np.int64)
    return columns


def _shuffled(values: Floats, blocks: Sequence[Ints], random: RandomState) -> Iterator[Floats]:
    """The rows as they are, and then with each block of columns shuffled in turn."""
    yield values
    for block in blocks:
        copy = values.copy()
        copy[:, block] = values[np.ix_(random.permutation(len(values)), block)]
        yield copy
